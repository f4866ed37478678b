"""A trial, and what is left of it once it has run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

from augtune.core.arrays import Floats, Ints
from augtune.core.digest import digest
from augtune.core.policy import Policy
from augtune.core.recipe import Recipe

TRAINING_VERSION = 3
"""Raise this whenever a change to augmentation or training changes what a trial yields,
beyond the rounding that a new release of torch also changes."""

TEST = "test"
VALIDATION = "val"
"""The held-out set on which a recipe that keeps its best checkpoints chooses them."""
FEATURES = "features"
"""Among the predictions of a linear head that keeps its weights: a row for each training image."""

Checkpoint = Literal["kept", "best_train", "averaged"]
"""`kept` is the last one, or the best on validation; `averaged` is `kept` over all views."""


@dataclass(frozen=True)
class Start:
    """What, besides the trial and the data, decides the outcome."""

    weights: str
    hardware: str


@dataclass(frozen=True, eq=False)
class Trial:
    recipe: Recipe
    policy: Policy
    seed: int
    train: Ints
    held_out: Mapping[str, Ints]
    views: tuple[int, ...] = (0,)
    keep_weights: bool = False
    groups: Ints | None = None
    """Of the training images; a linear head needs them to check itself."""

    @property
    def steps(self) -> int:
        return self.recipe.total_steps(len(self.train))

    def key(self, fingerprint: str, start: Start) -> str:
        # Leaving defaults out lets a later version add a field without losing stored trials.
        recipe = self.recipe.model_dump(exclude={"weights"}, exclude_defaults=True)
        return digest(
            (TRAINING_VERSION, fingerprint, start.weights, start.hardware),
            (recipe, self.policy.identity(), self.seed, self.train, dict(self.held_out)),
            (self.views, self.keep_weights),
            *([] if self.groups is None else [self.groups]),
        )


def flat(units: Iterable[Iterable[Trial]]) -> list[Trial]:
    return [trial for unit in units for trial in unit]


@dataclass(frozen=True)
class Outcome:
    predictions: Mapping[str, Floats]
    """Probabilities (images, classes), named `checkpoint/set`."""
    seconds: float
    weights: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    failure: str | None = None
    """Why there are no predictions."""
    hardware: str = ""
    """As in `Start`. The store leaves it out, since it is part of the key."""

    def on(self, held_out: str, checkpoint: Checkpoint = "kept") -> Floats:
        """Where a trial had one view or one checkpoint, the other names all mean that one."""
        return self.predictions.get(
            f"{checkpoint}/{held_out}", self.predictions[f"kept/{held_out}"]
        )
