"""Counts and cover, for the survey, each of its sources and each frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from augtune.core.errors import AugtuneError
from augtune.core.files import Schema
from augtune.core.model import Model
from augtune.core.reference import Scored
from augtune.core.spreadsheet import write_csv
from augtune.data.partitions import firsts, numbered
from augtune.data.records import some
from augtune.prediction.answers import Answers
from augtune.stats.cover import CoverEstimator

# With a column named confidence, a table that lies among the images is never read as labels.
SUMMARY_COLUMNS = (
    *("level", "name", "class", "total", "count", "counted_percent"),
    *("cover", "low", "high", "confidence", "review"),
)
_FEWEST_HELD_OUT = 2


class ClassCover(Schema):
    """Percentages of the whole survey."""

    name: str
    counted: float
    cover: float
    low: float
    high: float


@dataclass(frozen=True)
class Survey:
    classes: Sequence[str]
    scored: Scored
    balanced: bool

    @classmethod
    def of(cls, model: Model, scored: Scored | None) -> "Survey":
        """Made before anything is classified, so that a refusal costs no time."""
        classes = model.classes
        counts = np.bincount(scored.labels if scored else [], minlength=len(classes))
        few = [name for name, n in zip(classes, counts, strict=True) if n < _FEWEST_HELD_OUT]
        if scored is None or few:
            raise AugtuneError(
                "--summary corrects for the model's errors, but the run held out too few images "
                f"of {some(few)} to know them. Train again with a larger budget or more images."
            )
        return cls(classes, scored, model.members[0].recipe.balance_classes)

    def write(self, path: Path, answers: Answers) -> list[ClassCover]:
        lines = self._lines(answers)
        overall = list(islice(lines, len(self.classes)))
        write_csv(path, SUMMARY_COLUMNS, chain(overall, lines))
        return [
            ClassCover(name=name, counted=counted, cover=cover, low=low, high=high)
            for _, _, name, _, _, counted, cover, low, high, *_ in overall
        ]

    def _lines(self, answers: Answers) -> Iterator[tuple[Any, ...]]:
        rows = answers.classified()
        records, labels = [answers.records[index] for index in rows], answers.labels[rows]
        confidence = answers.probabilities[rows, labels]
        flagged = np.array([bool(answers.reviews[index]) for index in rows])
        clusters = numbered(r.image if r.region else r.group or r.image for r in records)
        estimator = CoverEstimator(self.scored, answers.probabilities[rows], balanced=self.balanced)

        levels = {"survey": ["all"] * len(rows)}
        sources = [record.export or "images" for record in records]
        if 1 < len(set(sources)) < len({record.image for record in records}):
            levels["source"] = sources
        if any(record.region for record in records):
            levels["frame"] = [record.frame for record in records]
        for level, names in levels.items():
            parts = numbered(names)
            cover = np.stack(estimator.of(parts, clusters), axis=-1).round(2)
            sums = np.zeros((parts.max() + 1, len(self.classes), 3))
            np.add.at(sums, (parts, labels), np.c_[np.ones(len(rows)), confidence, flagged])
            for part, first in enumerate(firsts(parts).tolist()):
                total = int(sums[part, :, 0].sum())
                for index, (count, sure, review) in enumerate(sums[part].tolist()):
                    yield (
                        *(level, names[first], self.classes[index], total, int(count)),
                        *(round(100 * count / total, 2), *cover[part, index].tolist()),
                        *(round(sure / count, 3) if count else "", int(review)),
                    )
