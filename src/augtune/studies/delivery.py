"""The last step of a study: train the final model, and find out how accurate it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from augtune.core.errors import AugtuneError
from augtune.core.policies import PRESETS
from augtune.core.policy import Policy
from augtune.core.recipe import Recipe
from augtune.core.symmetry import views_of
from augtune.studies.assembly import Delivered, assemble
from augtune.studies.comparison import fold_trial
from augtune.studies.folds import Folds
from augtune.studies.lengths import SHORT_STEPS, longest, wanted_steps
from augtune.trials.allowance import WRITING_SECONDS
from augtune.trials.lab import Lab
from augtune.trials.trial import TEST, Trial

_UNTIMED_STEPS = 2400
_IMAGES_TO_SCORE = 200
_MOST_FOR_A_HEAD, _FEWEST_A_CLASS = 2500, 10
"""Fitting one takes time as the cube of its images."""


@dataclass(frozen=True)
class Delivery:
    """The final model is trained on every development image. Copies of it that are trained
    without a fold show how accurate it is, and set its temperature and its blend."""

    lab: Lab
    folds: Folds
    averaged: bool = False
    """Whether predictions are averaged over the flips and turns that the policy has."""
    partner: Recipe | None = None
    """A frozen network to blend with."""

    def trials(self, policy: Policy, steps: int) -> list[Trial]:
        """The final model, then its copy for each fold."""
        return self._final_and_copies(self.lab.recipe.lasting(steps), policy, self.averaged)

    def partner_trials(self) -> list[Trial]:
        return self._final_and_copies(self.partner, PRESETS["none"], False) if self.partner else []

    def steps_within(self, seconds: float, policy: Policy) -> int:
        """The length at which the final model and its fewest copies take at most `seconds` more."""
        most = wanted_steps(self.lab.recipe, len(self.folds.development))
        if not self.lab.allowance.timed:
            return min(most, _UNTIMED_STEPS)
        return longest(lambda steps: self.seconds(policy, steps) <= seconds, most=most)

    def seconds(self, policy: Policy, steps: int, copies: int = 0) -> float:
        """The time to set aside, for `copies` or else for the fewest."""
        if not self.lab.allowance.timed:
            return 0.0
        trials = self.trials(policy, steps)[: 1 + max(copies, self._least_copies)]
        return self.lab.runner.seconds_alone(trials) + WRITING_SECONDS

    @property
    def enough_copies(self) -> int:
        """For a useful interval; with a test set, one is enough to calibrate confidence."""
        folds = self.folds
        wanted = 1 if folds.tested else math.ceil(_IMAGES_TO_SCORE / len(folds.held_out[0]))
        return max(wanted, self._least_copies)

    @property
    def _least_copies(self) -> int:
        return 1 if self.folds.tested else self.folds.covering

    def affordable(self, policy: Policy, steps: int, most_copies: int) -> list[Trial]:
        trials = self.trials(policy, steps)[: 1 + most_copies]
        fitting = (n for n in range(len(trials), 1, -1) if self._affords(trials[:n]))
        least = 1 + self._least_copies * self.lab.allowance.timed
        return trials[: max(least, next(fitting, 1))]

    def deliver(
        self, policy: Policy, *, steps: int | None = None, optimism: float = 0.0, copies: int = 4
    ) -> Delivered:
        """`steps` is the length that time was set aside for; it follows the time that is left."""
        lab = self.lab

        def choose() -> list[int]:
            length = self._length(policy, steps)
            return [length, len(self.affordable(policy, length, copies))]

        length, count = lab.journal.decide("final model", choose)
        trials = self.trials(policy, length)[:count]
        partners = self.partner_trials()
        outcomes = lab.runner.run("Training the final model", [*trials, *partners])
        ran = list(zip([*trials, *partners], outcomes, strict=True))
        if ran[0][1].failure:
            raise AugtuneError(
                "The final model's training diverged. Lower the recipe's learning_rate."
            )
        delivered = assemble(self.folds, ran[:count], ran[count:], optimism)
        if length >= SHORT_STEPS or lab.recipe.has_length:
            return delivered
        short = (
            f"There was time to train the final model for only {length} steps. A larger --budget "
            "will give a better one."
        )
        return replace(delivered, notes=(*delivered.notes, short))

    def _affords(self, trials: Sequence[Trial]) -> bool:
        return self.lab.runner.affords(trials, self.lab.allowance.last_seconds)

    def _length(self, policy: Policy, planned: int | None) -> int:
        allowance = self.lab.allowance
        left = allowance.seconds_left
        if planned is None or self.seconds(policy, planned) > left + allowance.slack:
            return self.steps_within(left, policy)
        if not allowance.timed:
            return planned
        return longest(
            lambda steps: self._affords(self.trials(policy, steps)[: 1 + self.enough_copies]),
            most=wanted_steps(self.lab.recipe, len(self.folds.development)),
            least=planned,
        )

    def _final_and_copies(self, recipe: Recipe, policy: Policy, averaged: bool) -> list[Trial]:
        folds, seed = self.folds, self.lab.seed
        test = {TEST: folds.test} if len(folds.test) else {}
        views = views_of(policy.limits()) if averaged else (0,)
        final = Trial(recipe, policy, seed, folds.development, test, views, keep_weights=True)
        copies = (
            fold_trial(folds, fold, recipe, policy, seed, averaged=averaged)
            for fold in range(len(folds))
        )
        trials = [final, *copies]
        return self._for_a_linear_head(trials) if recipe.head_only else trials

    def _for_a_linear_head(self, trials: Sequence[Trial]) -> list[Trial]:
        dataset = self.folds.dataset
        per_class = max(_FEWEST_A_CLASS, _MOST_FOR_A_HEAD // len(dataset.classes))
        usable = dataset.at_most(per_class, self.folds.development, self.lab.seed)
        trains = (np.intersect1d(trial.train, usable) for trial in trials)
        return [
            replace(trial, train=train, groups=dataset.groups[train])
            for trial, train in zip(trials, trains, strict=True)
        ]
