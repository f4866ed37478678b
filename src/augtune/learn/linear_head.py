"""Fitting only the last layer, on features that are computed once.

It is a ridge regression of the one-hot labels. Ridge gives each image's prediction without its
own group in closed form, and those predictions set everything that would need a validation set.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_USUAL_PENALTY = 0.03
"""For a kernel whose diagonal is about 1."""
_PULL_TO_USUAL = 0.004
_IMAGES_TO_WEIGH = 400
_USUAL_SHARPNESS = 8.0
"""Logits for each unit of score."""


def fit_linear_head(
    head: nn.Linear, features: Tensor, labels: Tensor, groups: Tensor, blocks: tuple[int, int]
) -> None:
    """Set `head` to give logits for classes that are equally common.

    The features come in equal `blocks`, (layers, pools), each of which gets its own weight.
    """
    classes = head.out_features
    mean, deviation = features.mean(dim=0), features.std(dim=0, correction=0).clamp_min(1e-3)
    width = features.shape[1] // (blocks[0] * blocks[1])
    standard = ((features - mean) / (deviation * width**0.5)).unflatten(1, (*blocks, width))
    targets = nn.functional.one_hot(labels, classes).to(features.dtype)
    together = _left_out_together(targets, groups)

    some = _even_sample(targets)
    shares, penalty = _weigh(standard[some], targets[some], together[some][:, some])
    weighted = (standard * shares.sqrt()[..., None]).flatten(1)
    dual, errors = ridge(weighted @ weighted.T, targets, penalty, together)
    sharpness, shift = _calibrate(targets - errors, targets)

    slopes = (dual.T @ weighted) * (shares / width).sqrt().flatten().repeat_interleave(width)
    with torch.no_grad():
        head.weight.copy_(sharpness * slopes / deviation)
        head.bias.copy_(sharpness * dual.sum(dim=0) + shift - head.weight @ mean)


def ridge(
    kernel: Tensor, targets: Tensor, penalty: Tensor, together: Tensor
) -> tuple[Tensor, Tensor]:
    """The dual coefficients, and each image's error when those `together` with it are left out.

    A constant feature of 1 stands for the intercept.
    """
    identity = torch.eye(len(kernel), device=kernel.device)
    inverse = torch.linalg.inv(kernel + 1 + penalty * identity)
    dual = inverse @ targets
    return dual, torch.linalg.solve(inverse * together, dual)


def _left_out_together(targets: Tensor, groups: Tensor) -> Tensor:
    """Groups, except that a class's only group is left out an image at a time."""
    same_group, same_class = groups[:, None] == groups, targets @ targets.T > 0
    has_others = (same_class & ~same_group).any(dim=1)
    alone = torch.eye(len(groups), dtype=torch.bool, device=groups.device)
    return (same_group & has_others & has_others[:, None]) | alone


def _even_sample(targets: Tensor) -> Tensor:
    """A few hundred images, spread over the classes and through each."""
    most = max(4, _IMAGES_TO_WEIGH // targets.shape[1])
    members = (column.nonzero()[:, 0] for column in targets.T)
    return torch.cat([each[:: len(each) // (most + 1) + 1] for each in members])


def _weigh(standard: Tensor, targets: Tensor, together: Tensor) -> tuple[Tensor, Tensor]:
    """Each block's share of the kernel, and the penalty, with the least left-out error."""
    layers, pools = standard.shape[1:3]
    by_block = standard.permute(1, 2, 0, 3)
    kernels = by_block @ by_block.mT

    def settings(free: Tensor) -> tuple[Tensor, Tensor]:
        of_layer, of_pool, of_penalty = free.split([layers, pools, 1])
        shares = of_layer.softmax(dim=0).outer(of_pool.softmax(dim=0))
        return shares, _USUAL_PENALTY * of_penalty.exp()

    def loss(free: Tensor) -> Tensor:
        shares, penalty = settings(free)
        _, errors = ridge(torch.tensordot(shares, kernels), targets, penalty, together)
        return (errors.square().mean() + 1e-4).log() + _PULL_TO_USUAL * free.square().sum()

    return settings(_minimise(loss, standard.new_zeros(layers + pools + 1)))


def _calibrate(scores: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The factor that makes logits of left-out scores, and the lift that rare classes need."""
    counts = targets.sum(dim=0).clamp_min(1)
    rarity, labels = (counts.max() / counts).log(), targets.argmax(dim=1)

    def settings(free: Tensor) -> tuple[Tensor, Tensor]:
        return _USUAL_SHARPNESS * free[0].exp(), free[1] * rarity

    def loss(free: Tensor) -> Tensor:
        sharpness, shift = settings(free)
        misfit = nn.functional.cross_entropy(sharpness * scores + shift, labels, weight=1 / counts)
        return misfit + free.square().sum() / len(labels)

    return settings(_minimise(loss, scores.new_zeros(2)))


def _minimise(loss: Callable[[Tensor], Tensor], start: Tensor) -> Tensor:
    free = start.requires_grad_()
    optimizer = torch.optim.LBFGS([free], max_iter=15, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimizer.zero_grad()
        value = loss(free)
        value.backward()
        return value

    optimizer.step(objective)
    return free.detach()
