"""From probabilities to a label, and to the reasons that a person should look."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from augtune.core.errors import AugtuneError, unknown
from augtune.core.files import Schema
from augtune.core.model import Model
from augtune.core.reference import Scored
from augtune.data.labels import folded
from augtune.prediction.looking import Look
from augtune.prediction.sampling import USE_REGIONS, crop_side
from augtune.stats.sample import balancing_weights
from augtune.stats.thresholds import images_needed, recall_threshold

UNFAMILIAR = "unlike the training images"
OVERSIZED = "much larger than the training images"
UNSURE = "low confidence"
FOR_RECALL = "named to reach the recall"
UNCLASSIFIED = "not classified"

_OVERSIZED = 4


class Threshold(Schema):
    """A class is named wherever its probability reaches `probability`."""

    name: str
    recall: float
    probability: float
    images: int
    """The held-out images of the class that set it."""
    false_alarms: float
    """The percentage of other held-out images that get this label too."""


class Row(NamedTuple):
    look: Look
    label: int | None
    review: tuple[str, ...]
    more: tuple[object, ...] = ()
    """Cells of further columns."""


@dataclass(frozen=True)
class Rules:
    model: Model
    min_confidence: float
    thresholds: Sequence[Threshold]
    among_regions: bool
    """Whether DATA has regions, so that its whole images cannot be crops."""

    def decide(self, look: Look) -> Row:
        framing, classes = self.model.framing, self.model.classes
        whole = look.record.region is None
        oversized = whole and look.side > _OVERSIZED * crop_side(framing)
        if look.probabilities is None:
            return Row(look, None, (UNCLASSIFIED,))
        if framing.subject != "images" and (oversized or (whole and self.among_regions)):
            error = f"it is a whole frame, and the model knows {framing.subject}. {USE_REGIONS}"
            return Row(Look(look.record, error=error), None, (UNCLASSIFIED,))
        shares = look.probabilities.tolist()
        likeliest = shares.index(max(shares))
        reached = [
            index
            for each in self.thresholds
            if shares[index := classes.index(each.name)] >= each.probability
        ]
        label = max(reached, key=shares.__getitem__, default=likeliest)
        reasons = {
            UNFAMILIAR: look.unfamiliar,
            OVERSIZED: oversized,
            UNSURE: shares[label] < self.min_confidence,
            FOR_RECALL: label != likeliest,
        }
        return Row(look, label, tuple(reason for reason, holds in reasons.items() if holds))


def class_index(name: str, classes: Sequence[str]) -> int:
    spelt = {folded(each): index for index, each in enumerate(classes)}
    if folded(name) not in spelt:
        raise unknown("class", name, classes)
    return spelt[folded(name)]


def threshold_for(wish: str, classes: Sequence[str], scored: Scored | None) -> Threshold:
    """`wish` is as in `--recall crack=0.95`."""
    name, _, number = wish.rpartition("=")
    try:
        recall = float(number)
    except ValueError:
        recall = math.nan
    if not name or not 0 < recall < 1:
        raise AugtuneError(
            "--recall must be a class and a share between 0 and 1, such as "
            f"{classes[0]}=0.95, got {wish!r}."
        )
    index = class_index(name, classes)
    images = int((scored.labels == index).sum()) if scored else 0
    if scored is None or images < images_needed(recall):
        raise AugtuneError(
            f"--recall {wish} needs at least {images_needed(recall):,} held-out images of "
            f"{classes[index]}, but the run scored {images:,}. Ask for less, or train with more "
            "images or a larger budget."
        )
    own, shares = scored.labels == index, scored.probabilities[:, index]
    probability = recall_threshold(shares[own], recall)
    named = (shares >= probability) | (scored.probabilities.argmax(axis=1) == index)
    alarms = np.dot(balancing_weights(scored.labels[~own]), named[~own])
    return Threshold(
        name=classes[index],
        recall=recall,
        probability=probability,
        images=images,
        false_alarms=100 * alarms,
    )
