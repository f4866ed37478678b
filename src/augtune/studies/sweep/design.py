"""Which settings a sweep trains, and in what order."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, zip_longest

from augtune.core.options.sweep import SweepOptions
from augtune.core.policies import PRESETS, torchvision_policy
from augtune.core.policy import Policy, Step
from augtune.core.transforms import TAN_TRANSFORMS, TRANSFORMS, Transform
from augtune.studies.chosen import chosen_transforms
from augtune.studies.comparison import MOST_REPEATS
from augtune.studies.study import trial_seed

_MOST_SETTINGS = 6
"""Of one transform. More would not change its curve, so further time goes to more seeds."""


@dataclass(frozen=True)
class Cell:
    """One setting from one seed. Without a transform, it is the baseline."""

    transform: str | None
    setting: float
    turn: int


@dataclass(frozen=True)
class Design:
    transforms: tuple[str, ...]
    paper: bool
    repeats: int | None

    @classmethod
    def of(cls, options: SweepOptions) -> "Design":
        transforms = tuple(chosen_transforms(options, TAN_TRANSFORMS))
        return cls(transforms, options.protocol is not None, options.repeats)

    @property
    def seeds(self) -> int:
        """How many cells each unit has."""
        return self.repeats or 1

    def units(self) -> list[list[Cell]]:
        """The baseline, then one setting of every transform, then more of each in turn."""
        if self.paper:
            grid = [(name, each) for name in self.transforms for each in TRANSFORMS[name].grid]
            return [self._unit(name, setting, 0) for name, setting in [(None, 0), *grid]]
        return list(self._by_priority())

    def seed(self, cell: Cell, seed: int) -> int:
        """The paper gives all settings one seed. Otherwise each has its own, so that the luck of
        one seed cannot bend a whole curve."""
        if self.paper or cell.transform is None:
            return trial_seed(seed, cell.turn)
        return trial_seed(seed, cell.turn, round(1000 * cell.setting), *cell.transform.encode())

    def policy(self, settings: Mapping[str, float], name: str = "") -> Policy:
        name = name or ",".join(f"{each}={setting:g}" for each, setting in settings.items())
        if self.paper:
            return torchvision_policy(settings, name)
        # The table has the warps first, so that they are merged into one resampling.
        steps = tuple(Step(each, settings[each]) for each in TRANSFORMS if each in settings)
        return Policy(name=name, steps=steps)

    def policy_of(self, cell: Cell) -> Policy:
        return self.policy({cell.transform: cell.setting}) if cell.transform else PRESETS["none"]

    def _by_priority(self) -> Iterator[list[Cell]]:
        orders = [
            [(name, each) for each in spread_settings(TRANSFORMS[name])] for name in self.transforms
        ]
        cells = [cell for one_each in zip_longest(*orders) for cell in one_each if cell]
        settings, baselines = count(1), 0
        for again in range(1 if self.repeats else MOST_REPEATS):
            for name, setting in cells:
                # Every gain is measured against the baseline, which is why k settings are best
                # served by the square root of k baselines. They also show the training noise.
                so_far = next(settings)
                while baselines < (1 if so_far <= len(self.transforms) else math.sqrt(so_far)):
                    yield self._unit(None, 0, baselines)
                    baselines += 1
                yield self._unit(name, setting, again)

    def _unit(self, transform: str | None, setting: float, again: int) -> list[Cell]:
        turns = range(again * self.seeds, (again + 1) * self.seeds)
        return [Cell(transform, float(setting), turn) for turn in turns]


def spread_settings(transform: Transform) -> list[float]:
    """A usual setting, the strongest, and then always the one that fills the widest gap.

    Gaps are measured between square roots, since curves bend most near zero.
    """
    # A change made to every image adds no variety, and its cliff would distort the curve.
    grid = [each for each in transform.grid if transform.spread != "chance" or each < 1]
    usual = min(grid, key=lambda each: abs(each - transform.setting))
    chosen = list(dict.fromkeys([usual, grid[-1]]))

    def gap(setting: float) -> float:
        return min(abs(math.sqrt(setting) - math.sqrt(each)) for each in (0, *chosen))

    while len(chosen) < min(_MOST_SETTINGS, len(grid)):
        chosen.append(max(grid, key=gap))
    return chosen
