"""The transforms that a factorial study varies, and the designs that can vary them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from augtune.core.errors import AugtuneError
from augtune.core.options.factorial import FactorialOptions
from augtune.core.policies import OTTONI_FACTORS, PRESETS, keras_policy
from augtune.core.policy import Policy
from augtune.core.transforms import find_transform
from augtune.stats.factorial import Factorial, factorial_design, fewest_runs
from augtune.studies.chosen import chosen_transforms

Settings = Mapping[str, float]

_PUBLISHED = {transform: setting for _, transform, setting in OTTONI_FACTORS}
_MOST_LEVELS = 8
_MOST_RUNS = 2048
_USEFUL_RUNS = 128
"""A budget that affords more is better spent on repeats and longer training."""


@dataclass(frozen=True)
class Factor:
    transform: str
    levels: tuple[float, ...]
    """Ascending, from 0, which is off."""


def choose_factors(options: FactorialOptions) -> list[Factor]:
    given: dict[str, Factor] = {}
    for factor in map(_parse, options.factor):
        if factor.transform in given:
            raise AugtuneError(
                f"--factor names {factor.transform} twice. List all its levels at once, "
                "as in rotation=0,20,40."
            )
        given[factor.transform] = factor
    names = chosen_transforms(options, _PUBLISHED, given)
    return [given.get(name) or _parse(name) for name in names]


def _parse(text: str) -> Factor:
    name, equals, listed = map(str.strip, text.partition("="))
    transform = find_transform(name)
    if not equals:
        return Factor(name, (0, _PUBLISHED.get(name, transform.setting)))
    try:
        settings = [float(word) for word in listed.split(",")]
    except ValueError:
        raise AugtuneError(
            f"--factor takes one transform and its levels, as in rotation=0,20,40, got {text!r}."
        ) from None
    for setting in settings:
        transform.check(setting)
    levels = tuple(sorted({0, *settings}))
    if not 2 <= len(levels) <= _MOST_LEVELS:
        raise AugtuneError(
            f"--factor {name} must have from 1 to {_MOST_LEVELS - 1} levels besides 0, "
            f"got {len(levels) - 1}."
        )
    return Factor(name, levels)


def policy_of(settings: Settings, name: str) -> Policy:
    return keras_policy(settings, name) if any(settings.values()) else PRESETS["none"]


def designs(factors: Sequence[Factor], *, full: bool) -> list[Factorial]:
    """The full design, or else those of resolution IV or better, smallest first."""
    levels = [len(factor.levels) for factor in factors]
    whole = math.prod(levels)
    found: list[Factorial] = []
    for doubling in count():
        runs = min(whole, (whole if full else fewest_runs(levels)) * 2**doubling)
        if runs > (_USEFUL_RUNS if found else _MOST_RUNS):
            break
        design = factorial_design(levels, runs)
        if design.resolution is None or design.resolution >= 4:
            found.append(design)
        if runs == whole:
            break
    if not found:
        kind = "A full design" if full else "A design of resolution IV"
        raise AugtuneError(
            f"{kind} for these {len(factors)} factors needs more than {_MOST_RUNS} runs. "
            "Study fewer transforms or fewer levels."
        )
    return found
