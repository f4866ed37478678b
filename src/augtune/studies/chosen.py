"""The transforms that `--only` and `--exclude` leave to a study, and that suit its images."""

from collections.abc import Collection, Iterable

import numpy as np

from augtune.core.arrays import Pixels
from augtune.core.errors import AugtuneError
from augtune.core.options.training import TransformOptions
from augtune.core.transforms import find_transform

_COLOUR = ("saturation", "hue")


def chosen_transforms(
    options: TransformOptions, usual: Iterable[str], also_named: Collection[str] = ()
) -> list[str]:
    """Those that the user named, or else the `usual` ones, less those excluded."""
    for name in (*options.only, *options.exclude):
        find_transform(name)
    wanted = dict.fromkeys([*options.only, *also_named] or usual)
    if names := [name for name in wanted if name not in options.exclude]:
        return names
    raise AugtuneError("--exclude leaves no transform to study.")


def without_effect(pixels: Pixels) -> tuple[str, ...]:
    """The transforms that would leave these images as they are: those of colour, if all is grey."""
    return _COLOUR if np.ptp(sample_of(pixels), axis=3).max() <= 2 else ()


def sample_of(pixels: Pixels) -> Pixels:
    return pixels[:: len(pixels) // 200 + 1]
