import numpy as np
import pytest
import torch
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from torch import nn

from augtune.core.recipe import Recipe
from augtune.learn.features import recording_features
from augtune.learn.inference import inferring
from augtune.learn.linear_head import fit_linear_head, ridge
from augtune.learn.networks import starting_network

LAYERS = Recipe(network="vit_tiny_patch16_224", weights="random", size=32, optimizer="layers_head")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def fitted(features, labels, groups=None, blocks=(1, 1), classes=2):
    head = nn.Linear(features.shape[1], classes).requires_grad_(False)
    groups = torch.arange(len(labels)) if groups is None else groups
    fit_linear_head(head, features, labels, groups, blocks)
    return head


def blobs(labels, width, apart):
    """Noise around 5, in which the first ten features move with the label."""
    signal = apart * labels[:, None] * (torch.arange(width) < 10)
    return 5 + torch.randn(len(labels), width) + signal


def accuracy(head, features, labels):
    return (head(features).argmax(dim=1) == labels).float().mean().item()


def test_left_out_errors_are_those_of_refitting_without_each_group():
    features, targets, groups = torch.randn(30, 8), torch.randn(30, 3), torch.arange(30) // 4
    kernel = features @ features.T
    oracle = KernelRidge(alpha=0.5, kernel="precomputed")
    refitted = cross_val_predict(oracle, kernel + 1, targets, groups=groups, cv=LeaveOneGroupOut())

    dual, errors = ridge(kernel, targets, torch.tensor(0.5), groups[:, None] == groups)

    np.testing.assert_allclose(targets - errors, refitted, atol=1e-3)
    np.testing.assert_allclose(dual, oracle.fit(kernel + 1, targets).dual_coef_, atol=1e-3)


def test_a_block_that_tells_the_classes_apart_is_not_drowned_by_the_others():
    labels, new_labels = torch.arange(60) % 2, torch.arange(2000) % 2
    features, new = blobs(labels, 480, 1.0), blobs(new_labels, 480, 1.0)

    by_block = accuracy(fitted(features, labels, blocks=(6, 4)), new, new_labels)

    assert by_block > accuracy(fitted(features, labels), new, new_labels) + 0.04


def test_a_rare_class_is_found_about_as_often_as_a_common_one():
    labels = (torch.arange(320) < 20).long()
    head = fitted(blobs(labels, 200, 1.2), labels)

    news = (torch.full((1000,), label) for label in (0, 1))

    assert min(accuracy(head, blobs(new, 200, 1.2), new) for new in news) > 0.75


def test_near_copies_in_a_group_do_not_make_it_sure_of_noise():
    groups = torch.arange(200) // 5
    features = torch.randn(40, 300)[groups] + 0.05 * torch.randn(200, 300)

    def confidence(groups):
        head = fitted(features, torch.arange(200) // 5 % 2, groups)
        return head(torch.randn(500, 300)).softmax(dim=1).max(dim=1).values.mean()

    assert confidence(groups) < 0.6 < confidence(None)


@pytest.mark.parametrize(
    ("labels", "groups"),
    [([0, 1], [0, 1]), ([0, 0, 1, 1], [0, 0, 1, 1]), ([0, 0, 2, 2], [7, 7, 7, 7]), ([1], [0])],
    ids=["one image a class", "one group a class", "one group, a class absent", "one image"],
)
def test_the_least_data_still_gives_the_training_labels_back(labels, groups):
    labels = torch.tensor(labels)
    features = blobs(labels, 24, 5.0)

    head = fitted(features, labels, torch.tensor(groups), blocks=(2, 2), classes=3)

    assert head(features).isfinite().all()
    assert accuracy(head, features, labels) == 1


def test_a_layers_head_scores_in_full_precision_and_shows_only_its_class_token():
    network, pixels = starting_network(LAYERS, 2), torch.randint(256, (4, 32, 32, 3)).byte()

    with inferring(network, pixels, torch.device("cpu")), torch.autocast("cpu", torch.bfloat16):
        features = network.features(pixels)
        with recording_features(network) as seen:
            logits = network(pixels)

    assert features.shape == (4, 6 * 4 * 192)
    torch.testing.assert_close(logits, network.head(features).detach())
    torch.testing.assert_close(seen()[0], features.unflatten(1, (6, 4, 192))[:, -1, 0])


def test_a_layers_head_on_a_convolutional_network_sees_its_last_features():
    network = starting_network(LAYERS.changed(network="resnet18"), 2)

    assert (network.blocks, network.head.in_features) == ((1, 1), 512)
