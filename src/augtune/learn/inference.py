"""Running a network over many images."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor

from augtune.learn.folding import folded
from augtune.learn.hardware import Hardware, choose_hardware
from augtune.learn.networks import Network

_CPU_BATCH_PIXELS = 16 * 96 * 96
"""Larger batches fall out of the cache and run slower."""
_FULL_BATCHES_AT_ONCE = 2
"""More threads than this take smaller batches, so that memory does not grow with the cores."""


def view(pixels: Tensor, number: int) -> Tensor:
    """Images (N, height, width, 3) under one of the symmetries of `core.symmetry`."""
    turns, mirrored = number % 4, number >= 4
    # Spelt with transposes and flips, which every ONNX runtime has.
    if turns % 2:
        pixels = pixels.transpose(1, 2)
    rows = (turns in (1, 2)) != (mirrored and turns % 2 == 1)
    columns = (turns in (2, 3)) != (mirrored and turns % 2 == 0)
    axes = [1] * rows + [2] * columns
    return pixels.flip(axes) if axes else pixels


def log_probabilities(network: Network, pixels: Tensor, views: Sequence[int] = (0,)) -> Tensor:
    logits = torch.stack([network(view(pixels, number)).float() for number in views])
    return logits.mean(dim=0).log_softmax(dim=1)


@contextmanager
def inferring(network: Network, example: Tensor, device: torch.device) -> Iterator[Hardware]:
    """Within the block, `network` is in its fastest form for evaluation."""
    modes = {module: module.training for module in network.modules()}
    hardware = choose_hardware(device, network, training=False)
    try:
        with folded(network.eval(), example[:1].to(device)), torch.no_grad(), hardware.autocast():
            yield hardware
    finally:
        for module, training in modes.items():
            module.training = training


def in_batches(
    function: Callable[[Tensor], Tensor],
    pixels: Tensor,
    images: Tensor | None = None,
    *,
    threads: int = 1,
) -> Tensor:
    """`function` of `pixels[images]`, a few at a time. `threads` may be doing so at once."""
    if images is None:
        images = torch.arange(len(pixels), device=pixels.device)
    full = max(4, _CPU_BATCH_PIXELS // (pixels.shape[1] * pixels.shape[2]))
    batch = max(1, min(full, full * _FULL_BATCHES_AT_ONCE // threads))
    parts = images.split(min(batch, 64) if pixels.device.type == "cpu" else 256)
    return torch.cat([function(pixels[part]).float() for part in parts])
