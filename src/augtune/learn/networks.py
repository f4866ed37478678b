"""From a recipe to a network that takes uint8 images."""

import copy
import hashlib
import math
from functools import lru_cache
from pathlib import Path
from typing import Any

import timm
import torch
from timm.data.config import resolve_model_data_config
from timm.layers.helpers import to_2tuple
from torch import Tensor, nn

from augtune.core.errors import AugtuneError, unknown
from augtune.core.own import is_own, own_network
from augtune.core.recipe import PRETRAINED, RANDOM, Recipe
from augtune.learn.keras_networks import KERAS_BODIES, keras_network
from augtune.learn.layer_pools import LayerPools, has_class_token
from augtune.learn.own_networks import own_body

_SMALLEST_FROZEN_SIDE = 112
"""Frozen transformers lose much of their accuracy on fewer than 8 x 8 patches."""


class Network(nn.Module):
    """Maps uint8 images (N, height, width, 3) to logits."""

    mean: Tensor
    scale: Tensor

    def __init__(self, body: nn.Module, side: int, mean: Any = (0, 0, 0), std: Any = (1, 1, 1)):
        super().__init__()
        self.body = body
        self.side = side
        self.register_buffer("mean", 255 * torch.tensor(mean, dtype=torch.float32))
        self.register_buffer("scale", 1 / (255 * torch.tensor(std, dtype=torch.float32)))

    def forward(self, pixels: Tensor) -> Tensor:
        return self.body(self.normalise(pixels))

    def normalise(self, pixels: Tensor) -> Tensor:
        # Permuting, not copying, leaves the memory in the channels-last order of fast kernels.
        images = ((pixels.float() - self.mean) * self.scale).permute(0, 3, 1, 2)
        if images.shape[-1] != self.side:
            images = nn.functional.interpolate(images, (self.side, self.side), mode="bilinear")
        return images

    def features(self, pixels: Tensor) -> Tensor:
        """What the last layer of a timm network sees."""
        body: Any = self.body
        return body.forward_head(body.forward_features(self.normalise(pixels)), pre_logits=True)

    @property
    def head(self) -> nn.Linear:
        body: Any = self.body
        return body.get_classifier()

    @property
    def blocks(self) -> tuple[int, int]:
        """The layers, and the summaries of each, that `features` joins."""
        return self.body.blocks if isinstance(self.body, LayerPools) else (1, 1)


def starting_network(recipe: Recipe, classes: int) -> Network:
    """The network before training. Random weights come from torch's global generator."""
    if recipe.weights == RANDOM:
        return _build(recipe, classes)
    # Loading draws random numbers, which must not depend on what this process has cached.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        version = 0 if recipe.weights == PRETRAINED else Path(recipe.weights).stat().st_mtime_ns
        start = Recipe(**recipe.model_dump(include={"network", "weights", "size", "optimizer"}))
        return copy.deepcopy(_loaded(start, classes, version))


def empty_network(recipe: Recipe, classes: int) -> Network:
    """The same layers, to load trained weights into; nothing is downloaded."""
    return _build(recipe.changed(weights=RANDOM), classes)


def weights_digest(recipe: Recipe, network: Network) -> str:
    """Identifies the starting weights by their content, not by their name."""
    if recipe.weights == RANDOM:
        return RANDOM
    digest = hashlib.sha256()
    for tensor in network.state_dict().values():
        digest.update(tensor.cpu().numpy().tobytes())
    return digest.hexdigest()


@lru_cache(maxsize=3)
def _loaded(recipe: Recipe, classes: int, file_version: int) -> Network:
    return _build(recipe, classes)


def _build(recipe: Recipe, classes: int) -> Network:
    if is_own(recipe.network):
        own = own_network(recipe.network)
        return Network(own_body(own, classes, recipe.side), recipe.side, own.mean, own.std)
    if recipe.network not in KERAS_BODIES:
        return _timm_network(recipe, classes)
    if recipe.weights != RANDOM or recipe.head_only:
        raise AugtuneError(f"{recipe.network} can only be trained whole, from random weights.")
    return Network(keras_network(recipe.network, classes, recipe.side), recipe.side)


def _timm_network(recipe: Recipe, classes: int) -> Network:
    name = recipe.network
    if not timm.is_model(name):
        raise unknown("network", name, [*timm.list_models(), *KERAS_BODIES])
    if "." in name and name not in (tagged := timm.list_pretrained(name.split(".")[0] + ".*")):
        raise unknown("network", name, tagged)
    arguments: dict[str, Any] = {"num_classes": classes, "pretrained": recipe.weights != RANDOM}
    if recipe.weights not in (RANDOM, PRETRAINED):
        arguments["pretrained_cfg_overlay"] = {"file": recipe.weights}
    config = timm.get_pretrained_cfg(name)
    side = recipe.side
    if config is not None and config.fixed_input_size:
        side = arguments["img_size"] = _transformer_side(recipe)
    try:
        body: Any = timm.create_model(name, **arguments)
    except Exception as error:  # the hub, the file readers and each architecture have their own
        raise AugtuneError(_why_not_loaded(recipe, error)) from None
    if recipe.weights != RANDOM:
        # timm's new head starts large when there are few classes, and wrecks the first steps.
        for parameter in getattr(body.get_classifier(), "parameters", tuple)():
            if parameter.shape[0] == classes:
                nn.init.zeros_(parameter)
    if recipe.head_only and not isinstance(body.get_classifier(), nn.Linear):
        raise AugtuneError(f"{name} does not end in one linear layer, which this recipe needs.")
    preprocessing = resolve_model_data_config(body)
    if recipe.optimizer == "layers_head" and has_class_token(body):
        body = LayerPools(body)
    return Network(body, side, preprocessing["mean"], preprocessing["std"])


def _transformer_side(recipe: Recipe) -> int:
    """The next multiple of the patch size, so that no strip of the image goes unseen."""
    with torch.device("meta"):
        embedding = getattr(timm.create_model(recipe.network), "patch_embed", None)
    patch = max(to_2tuple(getattr(embedding, "patch_size", 1)))
    frozen = recipe.head_only
    return patch * math.ceil(max(recipe.side, _SMALLEST_FROZEN_SIDE if frozen else 0) / patch)


def size_advice(recipe: Recipe) -> str:
    config = timm.get_pretrained_cfg(recipe.network) if timm.is_model(recipe.network) else None
    return f"Try --size {config.input_size[-1]}." if config else "Try a larger --size."


def _why_not_loaded(recipe: Recipe, error: Exception) -> str:
    cause = (str(error).strip() or type(error).__name__).splitlines()[0]
    mismatch = isinstance(error, AssertionError | TypeError) or "size mismatch" in str(error)
    if recipe.weights == RANDOM or (mismatch and recipe.weights == PRETRAINED):
        advice = size_advice(recipe)
        return f"Cannot build {recipe.network} at {recipe.side} px. {advice} The cause: {cause}"
    if recipe.weights != PRETRAINED:
        return f"Cannot load {recipe.weights} into {recipe.network}: {cause}"
    return (
        f"Cannot get the pretrained weights of {recipe.network} from Hugging Face. Connect to the "
        f"internet once, or give a weights file with --weights. The cause: {cause}"
    )
