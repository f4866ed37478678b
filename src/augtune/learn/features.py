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
        seen.setdefault(threading.get_ident(), []).append(in_brief(network, features))

    *_, last = (each for each in network.modules() if isinstance(each, nn.Linear | nn.Conv2d))
    with last.register_forward_pre_hook(record):
        yield lambda: seen.pop(threading.get_ident(), [])


def in_brief(network: nn.Module, features: Tensor) -> Tensor:
    """Where the head sees many layers, the last tells an unfamiliar image as well as all do."""
    body = getattr(network, "body", None)
    return body.last_class_token(features) if isinstance(body, LayerPools) else features
