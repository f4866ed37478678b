"""How the predictions compare with the labels that came with the images."""

from collections import Counter
from functools import cache

import numpy as np

from augtune.core.files import Schema
from augtune.core.model import KnownLabel, Model
from augtune.core.results import ClassScore
from augtune.data.labels import folded
from augtune.data.partitions import numbered
from augtune.data.records import Record
from augtune.prediction.answers import Answers
from augtune.stats.accuracy import share_interval
from augtune.stats.confusion import confusion_matrix
from augtune.stats.sample import Sample, balancing_weights
from augtune.studies.scoring import class_scores


class Accuracy(Schema):
    """Balanced accuracy in percent, over the images whose label is one of the model's classes."""

    accuracy: float
    low: float
    high: float
    images: int
    per_class: tuple[ClassScore, ...]
    confusion: tuple[tuple[int, ...], ...]
    """Rows are given classes and columns predicted ones."""


def check_labels(answers: Answers, model: Model) -> tuple[Accuracy | None, dict[str, int]]:
    """The accuracy, and the number of images of each label that the model never saw."""
    known = model.labels or [KnownLabel(name=name, class_name=name) for name in model.classes]

    @cache
    def class_like(name: str, hierarchy: tuple[str, ...], label_id: str) -> int | None:
        given = KnownLabel(name=name, hierarchy=hierarchy, id=label_id, class_name="")
        closest = max(known, key=lambda label: _likeness(label, given))
        return model.classes.index(closest.class_name) if _likeness(closest, given) else None

    def class_of(record: Record) -> int | None:
        if record.unmapped and record.label in model.classes:
            return model.classes.index(record.label)
        index = class_like(record.label, record.hierarchy, record.label_id)
        return class_of(record.unmapped) if index is None and record.unmapped else index

    unseen, pairs, groups = Counter[str](), [], []
    for index in answers.classified():
        if (record := answers.records[index]).label:
            if (label := class_of(record)) is None:
                unseen[record.label] += 1
            else:
                pairs.append((label, int(answers.labels[index])))
                groups.append(record.group or record.image)
    if not pairs:
        return None, dict(unseen.most_common())
    (labels, predicted), group = np.array(pairs).T, numbered(groups)
    sample = Sample(labels, group, balancing_weights(labels))
    interval = share_interval((labels == predicted).astype(float), sample)
    accuracy = Accuracy(
        accuracy=interval.value,
        low=interval.low,
        high=interval.high,
        images=len(labels),
        per_class=class_scores(model.classes, labels, group, predicted),
        confusion=confusion_matrix(labels, predicted, len(model.classes)).tolist(),
    )
    return accuracy, dict(unseen.most_common())


def _likeness(known: KnownLabel, given: KnownLabel) -> float:
    """0 for another label. A label's short name depends on the others in its file, so its
    hierarchy counts for more; one that lies below a known label belongs to that."""
    lineage, below = ([*map(folded, each.hierarchy or [each.name])] for each in (known, given))
    if below[: len(lineage)] == lineage:
        return 1 + len(lineage) + (known.id == given.id) / 2
    if min(len(lineage), len(below)) == 1:
        return float(folded(given.name) in (folded(known.name), folded(known.class_name)))
    return 0.0
