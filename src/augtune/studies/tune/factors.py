"""The transforms that `tune` screens, and the policies that it builds from them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from augtune.core.arrays import Pixels
from augtune.core.options.training import TransformOptions
from augtune.core.policies import PRESETS
from augtune.core.policy import Choice, Fill, Policy, Step
from augtune.core.transforms import TRANSFORMS
from augtune.studies.chosen import chosen_transforms, sample_of, without_effect

RISKY = {"horizontal_flip": 0.5, "vertical_flip": 0.5, "quarter_turn": 0.75, "rotation": 180.0}
"""Ruinous where images have a natural way round, so no trial has two of them."""

_MILD = {
    "crop": 0.4,
    "translate": 0.125,
    "shear_xy": 15.0,
    "brightness": 0.4,
    "contrast": 0.4,
    "saturation": 0.6,
    "hue": 0.2,
    "blur": 1.0,
}

_RELATIVES = {
    "translate": ("width_shift", "height_shift"),
    "shear_xy": ("shear_x", "shear_y"),
    "contrast": ("auto_contrast", "equalize"),
    "hue": ("solarize", "equalize"),
    "blur": ("sharpness",),
}
"""TrivialAugment's operations that destroy the same information as a screened transform."""

_SMALL_ROTATION = 30.0


@dataclass(frozen=True)
class Factors:
    risky: tuple[Step, ...]
    mild: tuple[Step, ...]
    barred: frozenset[str]
    """What the user's --only or --exclude keeps out of every policy."""
    fill: Fill = "reflect"

    @classmethod
    def of(cls, options: TransformOptions) -> "Factors":
        names = chosen_transforms(options, (*RISKY, *_MILD))
        settings = {name: row.setting for name, row in TRANSFORMS.items()} | RISKY | _MILD
        barred = with_relatives(options.exclude) - set(options.only)
        if options.only:
            barred |= set(TRANSFORMS) - set(names)
        return cls(
            tuple(Step(name, settings[name]) for name in names if name in RISKY),
            tuple(Step(name, settings[name]) for name in names if name not in RISKY),
            frozenset(barred),
        )

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.risky + self.mild

    def suited_to(self, pixels: Pixels) -> "Factors":
        """Grey images need no trials on colour; a plain background is continued, not mirrored."""
        sample, idle = sample_of(pixels), without_effect(pixels)
        mild = tuple(step for step in self.mild if step.transform not in idle)
        rim = np.concatenate([sample[:, 0], sample[:, -1], sample[:, :, 0], sample[:, :, -1]], 1)
        plain = np.mean(np.abs(rim - np.median(rim, axis=(0, 1))) < 12) > 0.8
        return replace(
            self,
            mild=mild if mild or self.risky else self.mild,
            fill="edge" if plain else "reflect",
        )

    def policy(self, name: str, parts: Iterable[Step | Choice]) -> Policy:
        """Geometry goes first, so that it is merged into one resampling."""

        def is_later(part: Step | Choice) -> bool:
            return isinstance(part, Choice) or TRANSFORMS[part.transform].primitive != "warp"

        return Policy(name=name, steps=tuple(sorted(parts, key=is_later)), fill=self.fill)

    def random_pick(self, vetoed: Iterable[str], *, any_angle: bool) -> list[Step | Choice]:
        """TrivialAugment's choice of one operation an image, less those that do harm here."""
        policy = PRESETS["trivial_augment"].without(self.barred | with_relatives(vetoed))
        return list((policy if any_angle else policy.capped({"rotation": _SMALL_ROTATION})).steps)


def with_relatives(names: Iterable[str]) -> set[str]:
    return {each for name in names for each in (name, *_RELATIVES.get(name, ()))}
