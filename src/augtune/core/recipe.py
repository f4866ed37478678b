"""How one network is trained, as plain data."""

import math
from typing import Literal, Self

from pydantic import Field

from augtune.core.files import Document
from augtune.core.framing import Resample

PRETRAINED = "pretrained"
RANDOM = "random"
LARGEST_SIZE = 1024


class Recipe(Document):
    kind = "recipe"

    network: str
    """A timm name, or one of the networks of Ottoni et al."""
    weights: str = PRETRAINED
    """`pretrained`, `random` or the path of a weights file."""
    size: int | None = Field(default=None, ge=16, le=LARGEST_SIZE)
    """Side of the network's input; None lets the images and the budget decide."""
    resample: Resample = "bilinear"

    optimizer: Literal["adamw", "adam", "adagrad", "linear_head", "layers_head"] = "adamw"
    """The two heads leave the network as it is, and fit a ridge regression to its last features
    or, where it is a vision transformer, to summaries of many layers."""
    learning_rate: float = Field(default=1e-3, gt=0, allow_inf_nan=False)
    weight_decay: float = Field(default=0.0, ge=0, allow_inf_nan=False)
    schedule: Literal["one_cycle", "constant", "step"] = "one_cycle"
    decay_epochs: int = Field(default=7, ge=1)
    """Epochs after which the `step` schedule divides the rate by ten."""
    label_smoothing: float = Field(default=0.0, ge=0, lt=1)
    frozen: tuple[str, ...] = ()
    """Modules that keep their starting weights and statistics."""

    batch: int = Field(default=16, ge=2)
    epochs: int | None = Field(default=None, ge=1)
    epoch_steps: int | None = Field(default=None, ge=1)
    """Batches in an epoch; None means one pass over the images."""
    steps: int | None = Field(default=None, ge=1)
    """Batches in all. With neither this nor `epochs`, the study chooses."""

    balance_classes: bool = True
    statistics: Literal["running", "frozen", "refreshed"] = "running"
    """BatchNorm's: updated as usual, left as pretrained, or estimated afresh at the end."""
    checkpoints: Literal["last", "best"] = "last"
    """`best` keeps two: the best training accuracy and the best validation accuracy."""

    @property
    def head_only(self) -> bool:
        return self.optimizer in ("linear_head", "layers_head")

    @property
    def has_length(self) -> bool:
        return self.steps is not None or self.epochs is not None

    @property
    def side(self) -> int:
        assert self.size is not None, "the study settles the size before any trial"
        return self.size

    def steps_per_epoch(self, images: int) -> int:
        return self.epoch_steps or math.ceil(images / self.batch)

    def total_steps(self, images: int) -> int:
        return self.steps or (self.epochs or 0) * self.steps_per_epoch(images)

    def changed(self, **fields: object) -> Self:
        return self.model_validate(self.model_dump() | fields)

    def lasting(self, steps: int) -> Self:
        """This recipe for `steps` batches, unless its length is already set."""
        return self if self.has_length else self.changed(steps=steps)
