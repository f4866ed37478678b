"""What the model makes of a batch of cut images."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import torch

from augtune.core.arrays import Floats, Pixels
from augtune.core.reference import Reference
from augtune.data.partitions import numbered
from augtune.data.records import Record
from augtune.learn.classifier import Running
from augtune.prediction.triage import Triage
from augtune.stats.contrast import contrast_profile
from augtune.stats.novelty import Novelty


class Look(NamedTuple):
    """What the model made of one record."""

    record: Record
    probabilities: Floats | None = None
    unfamiliar: bool = False
    trained_on: bool = False
    side: float = 0.0
    """The square root of the area that was cut, before resizing."""
    error: str = ""
    """Why there are no probabilities."""
    stands_for: int = 1
    """After triage, the tiles that `unfamiliar` speaks for; 0 if this one had only a glance."""


class Looker:
    """Fills in blank looks from their pixels. Any thread may call it."""

    def __init__(
        self, running: Running, reference: Reference, device: torch.device, triage: Triage | None
    ) -> None:
        self._running, self._triage = running, triage
        self._novelty = Novelty(reference.features, reference.contrast, reference.groups)
        self._one_at_a_time = nullcontext() if device.type == "cpu" else threading.Lock()

    def look(self, blanks: Sequence[Look], pixels: Pixels) -> list[Look]:
        if self._triage is None:
            return self._in_full(blanks, pixels)
        with self._one_at_a_time:
            glances = self._running.glance(pixels)
        counts = self._triage.stands_for(glances, numbered(each.record.image for each in blanks))
        looks = [
            blank._replace(probabilities=glance, stands_for=count)
            for blank, glance, count in zip(blanks, glances, counts.tolist(), strict=True)
        ]
        chosen = np.flatnonzero(counts)
        in_full = iter(self._in_full([looks[index] for index in chosen], pixels[chosen]))
        return [next(in_full) if look.stands_for else look for look in looks]

    def _in_full(self, looks: Sequence[Look], pixels: Pixels) -> list[Look]:
        with self._one_at_a_time:
            probabilities, features = self._running.classify(pixels)
        unfamiliar, trained_on = self._novelty.judge(features, contrast_profile(pixels))
        answers = zip(looks, probabilities, unfamiliar.tolist(), trained_on.tolist(), strict=True)
        return [
            look._replace(probabilities=shares, unfamiliar=strange, trained_on=known)
            for look, shares, strange, known in answers
        ]
