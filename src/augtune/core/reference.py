"""What a saved model knows of its training data, so that it can tell how far to trust itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from augtune.core.arrays import Floats, Ints
from augtune.core.files import replacing
from augtune.core.model import damaged

REFERENCE_FILE = "reference.safetensors"


@dataclass(frozen=True)
class Scored:
    """Labelled images, with probabilities from a model that was not trained on them."""

    probabilities: Floats
    labels: Ints
    groups: Ints


@dataclass(frozen=True)
class Reference:
    scored: Scored | None
    """None if the study held no image out."""
    contrast: Floats
    """This and the fields below describe one sample of the training images."""
    features: Floats
    """What the last member makes of them: the frozen partner, if there is one."""
    groups: Ints

    def save(self, folder: Path) -> None:
        arrays: Mapping[str, Floats | Ints] = {
            "contrast": self.contrast,
            "groups": self.groups,
            "features": self.features,
            **{f"scored/{k}": v for k, v in (vars(self.scored) if self.scored else {}).items()},
        }
        content = save({k: np.ascontiguousarray(v) for k, v in arrays.items()}, {"format": "1"})
        with replacing(folder / REFERENCE_FILE) as scratch:
            scratch.write_bytes(content)

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            arrays = load_file(folder / REFERENCE_FILE)
        except (OSError, SafetensorError) as error:
            raise damaged(folder / REFERENCE_FILE) from error
        scored = {k.removeprefix("scored/"): arrays.pop(k) for k in list(arrays) if "/" in k}
        return cls(Scored(**scored) if scored else None, **arrays)
