"""Which of the compared policies the final model is trained with."""

import math
from collections.abc import Mapping

from augtune.stats.effects import Estimate
from augtune.stats.shrinkage import posterior
from augtune.studies.comparison import Contest
from augtune.studies.tune.shares import REFERENCES

_PRIOR_GAIN = {"none": -1.5, "tuned_light": -0.5}
"""Over the broad policy, before any comparison."""
_PRIOR_SD = 2.0
_HEAD_START = {"none": 1.5, "tuned_light": 1.0}
"""Weak policies learn sooner: the points by which halving the training flatters them."""
_MOST_HALVINGS = 2


def best_policy(contest: Contest, final_steps: int | None) -> int:
    """`final_steps` is None where the compared trials are as long as the final model's.

    TrivialAugment itself is only a yardstick: the broad policy is the same, less what does harm.
    """
    broad, names = len(REFERENCES), [policy.name for policy in contest.policies]
    if len(names) == broad:
        return 0
    gains = {
        name: gain
        for name, (_, gain) in zip(names, contest.against(broad), strict=True)
        if name not in (REFERENCES[1].name, names[broad])
    }
    shorter = final_steps / contest.ran[0][0].steps if final_steps else 1
    beliefs = {names[broad]: 0.0} | expected_gains(gains, shorter)
    harmless = [row.policy for row in contest.rows(broad) if not row.high < 0]
    return names.index(max((name for name in harmless if name in beliefs), key=beliefs.__getitem__))


def expected_gains(measured: Mapping[str, Estimate], shorter: float) -> dict[str, float]:
    """Gains over the broad policy at the final length, from trials that many times `shorter`."""
    halvings = min(max(math.log2(shorter), 0), _MOST_HALVINGS)

    def expected(name: str, gain: Estimate) -> float:
        flattery = halvings * _HEAD_START.get(name, 0.0)
        return posterior(gain, _PRIOR_GAIN.get(name, 0.0) + flattery, _PRIOR_SD).mean - flattery

    return {name: expected(name, gain) for name, gain in measured.items()}
