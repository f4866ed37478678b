"""A saved model as one module, for prediction and for export."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from augtune.core.arrays import Floats, Pixels
from augtune.core.model import MODEL_FILE, Model, damaged
from augtune.learn.features import recording_features
from augtune.learn.inference import in_batches, inferring, log_probabilities
from augtune.learn.networks import Network, empty_network


class Running(NamedTuple):
    """A classifier in its fastest form, as functions that any thread may call."""

    classify: Callable[[Pixels], tuple[Floats, Floats]]
    """The probabilities, and the features that `core.reference` holds."""
    glance: Callable[[Pixels], Floats]
    """Rough probabilities, from the first network alone and one view of each image."""


class Classifier(nn.Module):
    """Maps uint8 images (N, size, size, 3) to calibrated probabilities (N, classes).

    The probabilities are those for classes that are equally common.
    """

    def __init__(self, model: Model, networks: list[Network]) -> None:
        super().__init__()
        self.model = model
        self.networks = networks
        self.registered = nn.ModuleList(networks)

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = Model.load(folder / MODEL_FILE)
        networks = [empty_network(member.recipe, len(model.classes)) for member in model.members]
        for member, network in zip(model.members, networks, strict=True):
            try:
                network.load_state_dict(load_file(folder / member.weights))
            except (OSError, SafetensorError, RuntimeError) as error:
                raise damaged(folder / member.weights) from error
        return cls(model, networks).eval()

    def forward(self, pixels: Tensor) -> Tensor:
        members = zip(self.model.members, self.networks, strict=True)
        return self.blend([log_probabilities(net, pixels, member.views) for member, net in members])

    def blend(self, logits: Sequence[Tensor]) -> Tensor:
        """The probabilities, from each member's logits."""
        parts = [each.share * own for each, own in zip(self.model.members, logits, strict=True)]
        return (torch.stack(parts).sum(dim=0) / self.model.temperature).softmax(dim=1)

    @contextmanager
    def on(self, device: torch.device, threads: int = 1) -> Iterator[Running]:
        side = self.model.framing.size
        example = torch.arange(side * side * 3).reshape(1, side, side, 3).to(torch.uint8)
        views = len(self.model.members[-1].views)

        def through(module: nn.Module, pixels: Pixels) -> tuple[Tensor, list[Tensor]]:
            with torch.no_grad(), hardware.autocast():
                images = torch.from_numpy(pixels).to(device)
                return in_batches(module, images, threads=threads).cpu(), seen()

        def classify(pixels: Pixels) -> tuple[Floats, Floats]:
            probabilities, features = through(self, pixels)
            return probabilities.numpy(), torch.cat(features[::views]).cpu().numpy()

        def glance(pixels: Pixels) -> Floats:
            logits, _ = through(self.networks[0], pixels)
            return (logits / self.model.temperature).softmax(dim=1).numpy()

        with ExitStack() as stack:
            # Callers bring their own threads, which is faster than several on one batch.
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
            for network in self.networks:
                network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
                hardware = stack.enter_context(inferring(network, example, device))
            seen = stack.enter_context(recording_features(self.networks[-1]))
            yield Running(classify, glance)
