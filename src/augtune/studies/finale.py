"""The ending that `tune` and `compare` share: compare whole policies, then deliver the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from augtune.core.plan import Stage
from augtune.core.policy import Policy
from augtune.studies.comparison import MOST_REPEATS, Contest, comparison_units
from augtune.studies.delivery import Delivery
from augtune.studies.lengths import SHORT_STEPS, longest
from augtune.studies.study import stage
from augtune.trials.trial import Trial, flat

FINAL_SHARE = 0.25
"""Of the time, set aside for the final model before anything else is planned."""

_UNTIMED_STEPS = 400


@dataclass(frozen=True)
class Finale:
    delivery: Delivery
    final_steps: int
    repeats: int | None
    share_with_copies: float = 0.0
    """Of the time, what the final model may take in order to be scored on more folds."""

    def units(self, policies: Sequence[Policy], steps: int) -> list[list[Trial]]:
        """At the final length, the winner's trials double as the copies that score the model."""
        lab = self.delivery.lab
        averaged = self.delivery.averaged and (steps == self.final_steps or lab.recipe.has_length)
        repeats = self.repeats or MOST_REPEATS
        recipe = lab.recipe.lasting(steps)
        return comparison_units(
            self.delivery.folds, recipe, policies, lab.seed, repeats, averaged=averaged
        )

    def steps_within(self, seconds: float, policies: Sequence[Policy]) -> int:
        """The longest trials with which every fold, and every repeat asked for, still fits."""
        lab = self.delivery.lab
        if not lab.allowance.timed:
            return min(self.final_steps, _UNTIMED_STEPS)
        turns = (self.repeats or 1) * len(self.delivery.folds)

        def fits(turns: int, steps: int) -> bool:
            return lab.runner.seconds(flat(self.units(policies, steps)[:turns])) <= seconds

        least = longest(partial(fits, 1), most=SHORT_STEPS)
        return longest(partial(fits, turns), most=self.final_steps, least=least)

    def compare(self, policies: Sequence[Policy], *, least: int) -> Contest | None:
        """Run at least `least` turns; None if that is 0 and not one is affordable."""
        lab = self.delivery.lab

        def choose() -> list[float]:
            copies = self._copies(policies, lab.allowance.seconds_left)
            kept = self.delivery.seconds(policies[-1], self.final_steps, copies)
            return [self.steps_within(lab.allowance.seconds_left - kept, policies), kept]

        steps, kept = lab.journal.decide("comparison", choose)
        ran = lab.runner.run_while_affordable(
            "Comparing policies",
            self.units(policies, int(steps)),
            least=least,
            keep_seconds=kept,
            keep_trials=self._final_trials(int(steps)),
        )
        return Contest.of(self.delivery.folds, policies, ran) if ran else None

    def plan(
        self, policies: Sequence[Policy], seconds: float, trials: float, *, least: int
    ) -> list[Stage]:
        """The stages, if `seconds` and `trials` are left when they begin."""
        lab = self.delivery.lab
        copies = self._copies(policies, seconds)
        seconds -= self.delivery.seconds(policies[-1], self.final_steps, copies)
        steps = self.steps_within(seconds, policies)
        units = self.units(policies, steps)
        compared = lab.runner.fitting(units, seconds, trials - self._final_trials(steps))
        compared = compared or flat(units[:least])
        final = self.delivery.trials(policies[-1], self.final_steps)
        reused = lab.runner.unused(compared) + len(final) - lab.runner.unused(compared + final)
        final = final[: 1 if reused else int(max(1, min(1 + copies, trials - len(compared))))]
        return [
            stage(lab, name, chosen, f"{chosen[0].steps} steps each")
            for name, chosen in (("Comparison", compared), ("Final model", final))
            if chosen
        ]

    def _copies(self, policies: Sequence[Policy], seconds: float) -> int:
        """How many copies of the final model the comparison leaves room for, within `seconds`."""
        delivery, lab = self.delivery, self.delivery.lab
        if not lab.allowance.timed:
            return 1
        short = flat(self.units(policies, SHORT_STEPS)[: len(delivery.folds)])
        most = min(
            self.share_with_copies * lab.allowance.seconds, seconds - lab.runner.seconds(short)
        )
        cost = partial(delivery.seconds, policies[-1], self.final_steps)
        return max(n for n in range(1, delivery.enough_copies + 1) if n == 1 or cost(n) <= most)

    def _final_trials(self, steps: int) -> int:
        return 1 if steps == self.final_steps or self.delivery.lab.recipe.has_length else 2
