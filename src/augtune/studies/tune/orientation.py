"""Which flips and turns give images that could have been real. It needs no training."""

import numpy as np

from augtune.stats.orientation import edge_layout, recognisability
from augtune.studies.folds import Folds

_CHANGES = {
    "horizontal_flip": lambda pixels: pixels[:, :, ::-1],
    "vertical_flip": lambda pixels: pixels[:, ::-1],
    "quarter_turn": lambda pixels: np.rot90(pixels, axes=(1, 2)),
}
_IMAGES = 300
_FEWEST_GROUPS = 10
"""In a typical class, since each is judged by itself. With five, one check in ten overlooks the
mirror image of a road sign."""
_ON_AVERAGE, _IN_ANY_CLASS = 0.78, 0.96
"""Chance is 0.5. Lighting or a current raises it a little, and gravity to nearly 1."""


def natural_symmetries(folds: Folds, seed: int) -> list[str]:
    """The flips and turns whose results cannot be told from the real images."""
    dataset = folds.dataset
    count = max(30, _IMAGES // len(dataset.classes))
    chosen = dataset.at_most(count, folds.development, seed)
    pixels, labels, groups = dataset.pixels[chosen], dataset.labels[chosen], dataset.groups[chosen]
    groups_a_class = [len(np.unique(groups[labels == label])) for label in np.unique(labels)]
    if np.median(groups_a_class) < _FEWEST_GROUPS:
        return []  # too few to recognise anything, which must not pass for symmetry
    original = edge_layout(pixels)
    shares = {
        name: recognisability(original, edge_layout(change(pixels)), labels, groups)
        for name, change in _CHANGES.items()
    }
    return [
        name
        for name, share in shares.items()
        if share.mean() < _ON_AVERAGE and share.max() < _IN_ANY_CLASS
    ]
