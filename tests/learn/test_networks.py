import pytest
import timm
import torch
from safetensors.torch import save_file

from augtune.core.errors import AugtuneError
from augtune.core.recipe import Recipe
from augtune.learn.networks import starting_network, weights_digest

RESNET = Recipe(network="resnet18.a1_in1k", size=32)


def test_a_network_normalises_as_timm_records():
    network = starting_network(RESNET, 3).eval()
    pixels = torch.randint(256, (2, 32, 32, 3), dtype=torch.uint8)
    mean, std = (torch.tensor(network.body.pretrained_cfg[key]) for key in ("mean", "std"))
    stock = timm.create_model(RESNET.network, pretrained=True, num_classes=0).eval()

    expected = stock(((pixels / 255 - mean) / std).permute(0, 3, 1, 2))

    torch.testing.assert_close(network.features(pixels), expected, atol=1e-4, rtol=1e-4)
    assert not network(pixels).any()


def test_weights_are_known_by_their_content(tmp_path):
    weights = timm.create_model(RESNET.network, pretrained=True).state_dict()
    save_file(weights, tmp_path / "same.safetensors")
    weights["conv1.weight"] += 1
    save_file(weights, tmp_path / "other.safetensors")
    recipes = [RESNET, *(RESNET.changed(weights=str(p)) for p in sorted(tmp_path.iterdir()))]

    hub, other, same = (weights_digest(r, starting_network(r, 2)) for r in recipes)

    assert hub == same != other


def test_a_transformer_sees_the_whole_image():
    recipe = Recipe(network="vit_tiny_patch16_224", weights="random", size=40)

    network = starting_network(recipe, 2)

    assert network.side == 48
    assert network(torch.zeros(1, 40, 40, 3, dtype=torch.uint8)).shape == (1, 2)


@pytest.mark.parametrize("name", ["resnet81", "resnet18.nowhere"])
def test_an_unknown_network_is_named_with_near_ones(name):
    with pytest.raises(AugtuneError, match=f"Unknown network '{name}'.*resnet"):
        starting_network(Recipe(network=name, size=32), 2)


def test_a_transformer_with_a_single_patch_size_builds():
    recipe = Recipe(network="xcit_nano_12_p16_224", weights="random", size=32)

    assert starting_network(recipe, 2)(torch.zeros(2, 32, 32, 3, dtype=torch.uint8)).shape == (2, 2)


def test_a_network_without_pretrained_weights_is_not_said_to_have_them():
    with pytest.raises(AugtuneError, match="from random weights"):
        starting_network(Recipe(network="keras_mobilenet", weights="pretrained", size=50), 2)
