"""What to do about each transform, without waiting for a verdict that a small set rarely gives."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from augtune.core.policies import PRESETS
from augtune.core.policy import Policy, Step
from augtune.core.results import Effect
from augtune.stats.effects import Estimate, Verdict, detectable, settled_by, verdicts
from augtune.stats.shrinkage import posterior
from augtune.studies.tune.factors import RISKY, Factors
from augtune.studies.tune.screen import Screened

Use = Literal["add", "leave", "veto"]

_PRIOR_SD = 2.0
"""Mild transforms are worth between none and three points, either way."""
_LIKELY_HARM = -1.0
_MILD_CHANCE = 0.5
"""Half of the images stay as sharp and as coloured as those the model will be shown."""


@dataclass(frozen=True)
class Decision:
    step: Step
    use: Use
    """`veto` also takes the transform out of the random pick; `leave` does not."""
    reason: str


def decide(factors: Factors, natural: Collection[str], screened: Screened | None) -> list[Decision]:
    """`natural` names the flips and turns whose results look like real images."""
    if screened is None:
        return [
            Decision(step, "add" if step.transform in natural else "leave", "")
            for step in factors.steps
        ]
    decisions = []
    for step, found, verdict in zip(
        factors.steps, screened.estimates, verdicts(screened.estimates), strict=True
    ):
        use: Use
        if verdict == "hurts":
            use, reason = "veto", "Left out, because it hurts."
        elif step.transform in RISKY:
            harmed = any(
                each.transform == step.transform and each.high < 0
                for each in screened.class_effects
            )
            use, reason = _risky(step.transform, found, verdict, natural, harmed)
        else:
            use, reason = _mild(found, verdict)
        decisions.append(Decision(step, use, reason))
    return decisions


def _risky(
    name: str, found: Estimate, verdict: Verdict, natural: Collection[str], harms_a_class: bool
) -> tuple[Use, str]:
    if verdict == "helps":
        return "add", "Used, because it helps."
    if name == "rotation":
        if "quarter_turn" in natural and found.high > 0:
            return "leave", "Kept for a few images only: exact flips and turns do the same sharply."
        return "leave", "Limited to small angles, because nothing shows that large ones are safe."
    if name in natural:
        if found.high < 0:
            return "veto", "Left out: the images would allow it, but its estimate is negative."
        return "add", "Used: the changed images cannot be told from real ones, and no harm showed."
    # Mirror images are often harmless even where they can be recognised; upside-down ones are not.
    if name == "horizontal_flip" and found.gain > found.error and not harms_a_class:
        return "add", "Used: a gain is likely, and no class seems to suffer."
    return "veto", "Left out: the changed images may not look like real ones, and no gain showed."


def _mild(found: Estimate, verdict: Verdict) -> tuple[Use, str]:
    belief = posterior(found, 0.0, _PRIOR_SD).mean
    if verdict == "helps":
        return "add", "Added to the candidate policies, because it helps."
    if belief > 0:
        return "add", "Added to the candidate policies, because a gain is likelier than a loss."
    if belief < _LIKELY_HARM:
        return "veto", "Left out, with operations like it, because a loss is likely."
    return "leave", "Not added, because no gain showed; nor ruled out, because no real loss did."


def candidates(factors: Factors, decisions: Sequence[Decision]) -> list[Policy]:
    """The broad policy, which is the default, and then each different alternative to it."""
    added = [each.step for each in decisions if each.use == "add"]
    exact = [step for step in added if step.transform in RISKY]
    mild = [replace(s, probability=_MILD_CHANCE) for s in added if s.transform not in RISKY]
    any_angle = any(step.transform == "quarter_turn" for step in exact)
    vetoed = [each.step.transform for each in decisions if each.use == "veto"]
    pick = factors.random_pick(vetoed, any_angle=any_angle)
    policies = [
        factors.policy("tuned_broad", [*exact, *pick]),
        factors.policy("tuned_strong", [*exact, *mild, *pick]),
        factors.policy("tuned_light", [*exact, *mild]),
    ]
    different = {policy.steps: policy for policy in reversed(policies) if policy.limits()}
    return [policy for policy in policies if different.get(policy.steps) is policy] or [
        PRESETS["none"]
    ]


def effect_rows(decisions: Sequence[Decision], screened: Screened) -> tuple[Effect, ...]:
    tests = len(decisions)
    return tuple(
        Effect(
            transform=decision.step.transform,
            setting=decision.step.setting,
            gain=found.gain,
            low=found.low,
            high=found.high,
            verdict=verdict,
            p=found.p,
            detectable=detectable(found, tests),
            settled_by=settled_by(found, tests) if verdict == "unclear" else None,
            action=decision.reason,
        )
        for decision, found, verdict in zip(
            decisions, screened.estimates, verdicts(screened.estimates), strict=True
        )
    )
