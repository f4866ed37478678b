"""Which tiles deserve the whole model, after a glance at each with its small network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from augtune.core.arrays import Floats, Ints

_SUSPICIOUS = 0.1
"""A glance that gives the sought classes this much settles nothing."""

_ALWAYS_SUSPECT = 0.02
_STRETCH = 50


@dataclass(frozen=True)
class Triage:
    sought: Sequence[int]
    thresholds: Sequence[float] = ()
    """Those of `--recall`. No tile is named on a glance."""

    def stands_for(self, glances: Floats, photos: Ints) -> Ints:
        """For how many tiles each one is looked at in full: 0 if its glance is enough.

        A suspect stands for itself, and one of the others for each stretch of them. That sample
        shows whether a photo is unlike the training images, which a glance cannot.
        """
        suspicion = glances[:, list(self.sought)].sum(axis=1)
        suspicious = suspicion >= min([_SUSPICIOUS, *self.thresholds])
        order, counts = np.argsort(-suspicion), np.zeros(len(photos), int)
        for photo in np.unique(photos):
            tiles = order[photos[order] == photo]
            suspects = max(int(suspicious[tiles].sum()), math.ceil(_ALWAYS_SUSPECT * len(tiles)))
            counts[tiles[:suspects]] = 1
            for start in range(suspects, len(tiles), _STRETCH):
                stretch = tiles[start : start + _STRETCH]
                counts[stretch[len(stretch) // 2]] = len(stretch)
        return counts
