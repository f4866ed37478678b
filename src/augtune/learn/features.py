"""Seeing what a network's last layer sees, at no cost beyond its forward pass."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from torch import Tensor, nn

from augtune.learn.layer_pools import LayerPools


@contextmanager
def recording_features(network: nn.Module) -> Iterator[Callable[[], list[Tensor]]]:
    """Yields a function that hands over the (images, features) of this thread's latest passes."""
    seen: dict[int, list[Tensor]] = {}

    def record(_: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        features = inputs[0].float()
        features = features.mean(dim=(2, 3)) if features.ndim == 4 else features.flatten(1)
        seen.setdefault(threading.get_ident(), []).append(features)

    with _last_layer(network).register_forward_pre_hook(record):
        yield lambda: seen.pop(threading.get_ident())


def _last_layer(network: nn.Module) -> nn.Module:
    layers = list(network.modules())
    # All of its features tell an unfamiliar image no better than these few do.
    tokens: list[nn.Module] = [each.class_token for each in layers if isinstance(each, LayerPools)]
    return (tokens or [each for each in layers if isinstance(each, nn.Linear | nn.Conv2d)])[-1]
