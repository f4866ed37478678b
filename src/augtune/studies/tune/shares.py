"""How `tune` divides its allowance. This is decided once, before any trial."""

from dataclasses import dataclass, replace

from augtune.core.durations import as_budget
from augtune.core.policies import PRESETS
from augtune.studies.delivery import Delivery
from augtune.studies.finale import FINAL_SHARE, Finale
from augtune.studies.lengths import SHORT_STEPS
from augtune.studies.tune.screen import Screen

REFERENCES = (PRESETS["none"], PRESETS["trivial_augment"])
CONTENDERS = (*REFERENCES, *(PRESETS[f"rbc_{n}"] for n in (1, 2, 3)))
"""These stand in for the candidates, which are not known yet."""

_SCREEN_SHARE, _UNTIMED_SCREEN_SHARE = 0.4, 0.6
_PARTNER_SHARE = 0.3
"""Of one worker's time. It adds more accuracy than anything else that time could buy."""
_SHARP_SIDE, _CHEAP_SIDE = 168, 112
"""More patches help a frozen transformer, even where the images have to be enlarged."""
_PARTNER_TRIALS = 60
_FINAL_TRIALS = 2
_MARGIN = 1.3


@dataclass(frozen=True)
class Shares:
    final_steps: int
    partner_side: int
    """0 for no partner."""
    screens: bool
    needed: str
    """The allowance that a screen and a comparison would need."""
    keep_seconds: float = 0.0
    """What the screen leaves for the later steps."""
    keep_trials: int = 0


def with_partner(delivery: Delivery, side: int) -> Delivery:
    partner = delivery.partner.changed(size=side) if delivery.partner and side else None
    return replace(delivery, partner=partner)


def share_out(delivery: Delivery, screen: Screen) -> Shares:
    return (_share_time if delivery.lab.allowance.timed else _share_trials)(delivery, screen)


def _share_trials(delivery: Delivery, screen: Screen) -> Shares:
    trials, least = int(delivery.lab.allowance.trials), 2 * screen.least
    partner = delivery.partner is not None and trials >= _PARTNER_TRIALS
    rest = trials - partner * len(delivery.partner_trials())
    ending = 2 * len(CONTENDERS) + _FINAL_TRIALS
    screening = max(min(2 * screen.round, rest - ending), int(_UNTIMED_SCREEN_SHARE * rest))
    return Shares(
        final_steps=delivery.steps_within(0, REFERENCES[1]),
        partner_side=partner * _sharp_side(delivery),
        screens=rest >= least + _FINAL_TRIALS,
        needed=f"--trials {least + ending}",
        keep_trials=max(_FINAL_TRIALS, rest - screening),
    )


def _share_time(delivery: Delivery, screen: Screen) -> Shares:
    lab, policy = delivery.lab, REFERENCES[1]
    turns = Finale(delivery, SHORT_STEPS, None).units(CONTENDERS, SHORT_STEPS)
    two_turns = lab.runner.seconds([*turns[0], *turns[1]])
    minimum = lab.runner.seconds(screen.first(screen.least)) + two_turns
    steps = delivery.steps_within(FINAL_SHARE * lab.allowance.seconds_left, policy)
    final = delivery.seconds(policy, steps)
    partner, partner_seconds = _choose_partner(delivery, beside=minimum + final)
    wanted = (minimum + min(partner_seconds, minimum)) / (1 - FINAL_SHARE)
    needed = f"--budget {as_budget(lab.allowance.spent + _MARGIN * wanted)}"

    rest = lab.allowance.seconds_left - bool(partner) * partner_seconds
    if minimum + final > rest:
        return Shares(delivery.steps_within(rest, policy), partner, False, needed)
    # A whole round of the screen is worth more than longer trials in the comparison.
    whole_round = min(lab.runner.seconds(screen.first(screen.round)), rest - final - 2 * two_turns)
    screening = max(_SCREEN_SHARE * (rest - final), whole_round)
    return Shares(steps, partner, True, needed, keep_seconds=rest - screening)


def _choose_partner(delivery: Delivery, beside: float) -> tuple[int, float]:
    """Its side, or 0 if it is too dear, and what it takes of the budget.

    The sharp one must not crowd out the `beside` seconds of a study that fits without it.
    """
    if delivery.partner is None:
        return 0, 0.0
    lab = delivery.lab
    left, workers = lab.allowance.seconds_left, lab.pool.workers
    most = _PARTNER_SHARE * left / workers
    spare = min(most, left - beside) if beside < left else most
    for side, limit in ((_sharp_side(delivery), spare), (_CHEAP_SIDE, most)):
        seconds = lab.runner.seconds_alone(with_partner(delivery, side).partner_trials()) / workers
        if seconds <= limit:
            return side, seconds
    return 0, seconds


def _sharp_side(delivery: Delivery) -> int:
    return max(delivery.lab.recipe.side, _SHARP_SIDE)
