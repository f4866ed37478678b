"""A transformer whose head sees summaries of many layers, not only the last class token.

The last layer knows what kind of thing an image shows. Texture, fine shape and what lies at the
centre, by which look-alike classes differ, are clearer in earlier ones.
"""

from typing import Any

import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn

_POOLS = 4
"""The class token; and the patches' mean, spread, and mean about the centre."""
_CENTRE_SD = 0.35
"""Of half the side."""


def has_class_token(body: nn.Module) -> bool:
    return type(body) is VisionTransformer and body.has_class_token


class LayerPools(nn.Module):
    centre: Tensor

    def __init__(self, transformer: VisionTransformer) -> None:
        super().__init__()
        classes, depth = transformer.num_classes, len(transformer.blocks)
        transformer.reset_classifier(0)
        self.transformer = transformer
        # Neighbouring layers say nearly the same.
        self.layers = sorted(range(depth - 1, -1, -2))
        self.blocks = (len(self.layers), _POOLS)
        self.head = nn.Linear(len(self.layers) * _POOLS * transformer.embed_dim, classes)
        rows, columns = (torch.linspace(-1, 1, n) for n in transformer.patch_embed.grid_size)
        nearness = -(rows[:, None] ** 2 + columns**2) / (2 * _CENTRE_SD**2)
        self.register_buffer("centre", nearness.flatten().softmax(dim=0)[:, None])

    def forward(self, images: Tensor) -> Tensor:
        return self.forward_head(self.forward_features(images))

    def forward_features(self, images: Tensor) -> Tensor:
        layers: Any = self.transformer.forward_intermediates(
            images,
            indices=self.layers,
            return_prefix_tokens=True,
            norm=True,
            output_fmt="NLC",
            intermediates_only=True,
        )
        return torch.cat([self._pooled(*layer) for layer in layers], dim=1)

    def forward_head(self, features: Tensor, pre_logits: bool = False) -> Tensor:
        # Many features vary by less than bfloat16 can resolve beside their mean.
        with torch.autocast(features.device.type, enabled=False):
            return features if pre_logits else self.head(features)

    def get_classifier(self) -> nn.Linear:
        return self.head

    def last_class_token(self, features: Tensor) -> Tensor:
        return features.unflatten(1, (*self.blocks, -1))[:, -1, 0]

    def _pooled(self, patches: Tensor, token: Tensor) -> Tensor:
        patches = patches.float()
        mean = patches.mean(dim=1)
        spread = (patches - mean[:, None]).square().mean(dim=1).sqrt()
        return torch.cat([token[:, 0], mean, spread, (patches * self.centre).sum(dim=1)], dim=1)
