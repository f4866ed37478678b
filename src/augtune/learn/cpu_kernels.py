"""Replacements for the layers that are far slower on a CPU than they need be.

They compute the same gradients, and leave a network's weights and their names alone.
"""

from typing import Any

import torch
from torch import Tensor, nn

_aten = torch.ops.aten
_SMALL_MAP = 8


class _Depthwise(torch.autograd.Function):
    """Steers round two cases in which oneDNN falls back on code that is up to 200 times slower:
    the input's gradient at stride 2 in bfloat16, and the weight's on maps smaller than it."""

    @staticmethod
    def forward(context: Any, images: Tensor, weight: Tensor, stride: int, padding: int) -> Tensor:
        context.save_for_backward(images, weight)
        context.stride, context.padding = stride, padding
        return nn.functional.conv2d(images, weight, None, stride, padding, 1, len(weight))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        images, weight = context.saved_tensors
        stride, padding = context.stride, context.padding
        spread = gradient
        if stride > 1:  # the same as stride 1 with outputs dropped, whose gradient is zero
            sides = [side + 2 * padding - weight.shape[2] + 1 for side in images.shape[2:]]
            spread = gradient.new_zeros(len(images), *sides, len(weight)).permute(0, 3, 1, 2)
            spread[:, :, ::stride, ::stride] = gradient
        of_images = _gradient(0, spread, images, weight, 1, padding)
        if _is_small(images, weight, stride):
            margins = (0, 0, *[padding] * 4)
            images = nn.functional.pad(images.permute(0, 2, 3, 1), margins).permute(0, 3, 1, 2)
            padding = 0
        return of_images, _gradient(1, gradient, images, weight, stride, padding), None, None


def _gradient(
    which: int, of_output: Tensor, images: Tensor, weight: Tensor, stride: int, padding: int
) -> Tensor:
    geometry = ([stride] * 2, [padding] * 2, [1, 1], False, [0, 0], len(weight))
    wanted = [which == each for each in range(3)]
    return _aten.convolution_backward(of_output, images, weight, None, *geometry, wanted)[which]


def _is_small(images: Tensor, weight: Tensor, stride: int) -> bool:
    return images.shape[2] < weight.shape[2] + stride - 1


class _DepthwiseConv(nn.Conv2d):
    def forward(self, images: Tensor) -> Tensor:
        stride = self.stride[0]
        slow = _is_small(images, self.weight, stride) or (
            stride > 1 and images.dtype == torch.bfloat16
        )
        # Folding a BatchNorm into this layer gives it a bias.
        if not slow or self.bias is not None:
            return super().forward(images)
        return _Depthwise.apply(images, self.weight.to(images.dtype), stride, self.padding[0])


class _PointwiseConv(nn.Conv2d):
    """On small maps, a convolution spends longer on reordering its weights than on using them."""

    def forward(self, images: Tensor) -> Tensor:
        if images.shape[2] > _SMALL_MAP:
            return super().forward(images)
        pixels = images.permute(0, 2, 3, 1)
        return nn.functional.linear(pixels, self.weight.flatten(1), self.bias).permute(0, 3, 1, 2)


class _Clamp6(torch.autograd.Function):
    """torch's in-place ReLU6 keeps a copy of its input, although its output says as much."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        context.mark_dirty(values)
        context.save_for_backward(values.clamp_(0, 6))
        return values

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return _aten.hardtanh_backward(gradient, *context.saved_tensors, 0, 6)


class _ReLU6(nn.ReLU6):
    def forward(self, values: Tensor) -> Tensor:
        return _Clamp6.apply(values) if self.inplace else super().forward(values)


def use_cpu_kernels(network: nn.Module) -> None:
    for module in network.modules():
        if type(module) is nn.ReLU6:
            module.__class__ = _ReLU6
        elif type(module) is nn.Conv2d and _is_plain_depthwise(module):
            module.__class__ = _DepthwiseConv
        elif type(module) is nn.Conv2d and _is_pointwise(module):
            module.__class__ = _PointwiseConv


def _is_pointwise(conv: nn.Conv2d) -> bool:
    return (conv.kernel_size, conv.stride, conv.padding, conv.groups) == ((1, 1), (1, 1), (0, 0), 1)


def _is_plain_depthwise(conv: nn.Conv2d) -> bool:
    return (
        conv.groups == conv.in_channels == conv.out_channels > 1
        and (conv.dilation, conv.padding_mode) == ((1, 1), "zeros")
        and all(len(set(pair)) == 1 for pair in (conv.kernel_size, conv.stride, conv.padding))
    )
