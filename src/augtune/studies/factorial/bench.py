"""The trials of each stage: which images, networks and seeds they use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from typing import Self

import numpy as np

from augtune.core.options.factorial import FactorialOptions
from augtune.core.policy import Policy
from augtune.core.recipe import Recipe
from augtune.stats.factorial import Factorial
from augtune.studies.factorial.factors import Factor, Settings, policy_of
from augtune.studies.factorial.networks import choose_networks, settled
from augtune.studies.folds import Folds, cross_validate
from augtune.studies.partition import Partition, make_partition
from augtune.studies.study import trial_seed
from augtune.trials.lab import Lab
from augtune.trials.trial import Trial

_VALIDATION_SHARE, _TEST_SHARE = 50 / 390, 90 / 390
"""Those of the paper's larger data set."""
_PUBLISHED_EPOCHS = {1: 10, 2: 20, 3: 30}


@dataclass(frozen=True)
class Bench:
    """Each method gives the trials of one repeat. `steps` yields to a length that is set."""

    factors: Sequence[Factor]
    networks: Sequence[Recipe]
    partition: Partition
    folds: Folds
    """For stages 1 and 2, whose repeats go round them. A fixed split is a single fold."""
    seed: int
    published_lengths: bool

    @classmethod
    def of(cls, lab: Lab, factors: Sequence[Factor], options: FactorialOptions) -> Self:
        partition = make_partition(
            lab.dataset,
            per_class=options.per_class,
            val_per_class=options.val_per_class,
            seed=lab.seed,
            val_share=_VALIDATION_SHARE,
            test_share=_TEST_SHARE,
        )
        own_split = {"val", "test"} <= set(lab.dataset.splits)
        fixed = options.protocol or options.per_class or options.val_per_class or own_split
        as_published = lab.recipe.epochs in (None, _PUBLISHED_EPOCHS[1]) and not lab.recipe.steps
        return cls(
            factors,
            choose_networks(lab.recipe, options),
            partition,
            _folds(partition, lab.seed, fixed=bool(fixed)),
            lab.seed,
            published_lengths=bool(options.protocol) and as_published and not options.epochs,
        )

    def settings(self, run: Sequence[int]) -> dict[str, float]:
        """What one row of a design stands for."""
        return {f.transform: f.levels[level] for f, level in zip(self.factors, run, strict=True)}

    def screening(self, design: Factorial, steps: int, repeat: int) -> list[Trial]:
        """Stage 1. Seeds follow from the levels, so designs share the runs that they both have."""
        recipe = self._recipe(self.networks[0], 1, steps)
        return [
            self.folds.trial(
                repeat % len(self.folds),
                recipe,
                policy_of(self.settings(run), "screening"),
                trial_seed(self.seed, 1, repeat, *run),
            )
            for run in design.runs.tolist()
        ]

    def confirming(self, kept: Settings, steps: int, repeat: int) -> list[Trial]:
        """Stage 2: every combination of `kept`, network by network."""
        policies = combinations(kept)
        return [
            self.folds.trial(
                repeat % len(self.folds), recipe, policy, trial_seed(self.seed, 2, repeat)
            )
            for recipe in (self._recipe(network, 2, steps) for network in self.networks)
            for policy in policies
        ]

    def testing(
        self, policies: Sequence[Policy], chosen: int, steps: int, repeat: int
    ) -> list[Trial]:
        """Stage 3, network by network. The first repeat of the chosen policy keeps its weights."""
        return [
            replace(
                self.partition.trial(recipe, policy, trial_seed(self.seed, 3, repeat)),
                keep_weights=repeat == 0 and index == chosen,
            )
            for recipe in (self._recipe(network, 3, steps) for network in self.networks)
            for index, policy in enumerate(policies)
        ]

    def _recipe(self, network: Recipe, stage: int, steps: int) -> Recipe:
        if self.published_lengths:
            network = network.changed(epochs=_PUBLISHED_EPOCHS[stage], steps=None)
        return settled(network.lasting(steps), len(self.partition.train[-1]))


def combinations(kept: Settings) -> list[Policy]:
    """Numbered as in the paper: upward in binary from no augmentation, last factor fastest."""
    return [
        policy_of(dict(compress(kept.items(), switches)), f"combination {number}")
        for number, switches in enumerate(product((False, True), repeat=len(kept)), start=1)
    ]


def _folds(partition: Partition, seed: int, *, fixed: bool) -> Folds:
    dataset, train, validation = partition.dataset, partition.train[-1], partition.validation
    both = np.union1d(train, validation)
    if fixed:
        return Folds(dataset, both, partition.test, (train,), (validation,))
    return cross_validate(dataset, both, partition.test, seed)
