"""The share of each class among classified points, corrected for the classifier's errors.

Counting labels pulls every share toward an even split, since a common class loses more points
to errors than it gains. The estimate here is the mix of classes that makes the probabilities
most likely (Saerens, Latinne and Decaestecker, 2002). Its interval does not rely on their being
calibrated: it undoes the confusion that held-out images show, and counts the noise of doing so.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from augtune.core.arrays import Floats, Ints
from augtune.core.reference import Scored
from augtune.stats.regression import critical_value
from augtune.stats.sample import balancing_weights, totals

_ROUNDS = 500
_SETTLED = 1e-5
_PRIOR_POINTS = 1.0
"""The weight of the wider survey in a part of it: enough to break ties, and no more."""
_REACH = critical_value(np.inf)
_TINY = 1e-9


class Cover(NamedTuple):
    """Percentages, (parts, classes), with 95% limits."""

    value: Floats
    low: Floats
    high: Floats


class CoverEstimator:
    """`scored` must hold at least two images of every class.

    `balanced` says that training gave every class the same weight. Only otherwise are the
    probabilities evened out, since on a few hundred images that adds more noise than it removes.
    """

    def __init__(self, scored: Scored, probabilities: Floats, *, balanced: bool = True) -> None:
        classes = probabilities.shape[1]
        # Whatever has a number for every point and class is float32, to spare memory.
        probabilities = probabilities.astype(np.float32, copy=False)
        evening = np.ones(classes) if balanced else _evening(scored)
        self._likelihoods = probabilities * evening.astype(np.float32) + _TINY
        everything = np.zeros(len(probabilities), int)
        self._overall = _likeliest(self._likelihoods, everything, np.full(classes, 1 / classes))[0]

        # Leaning toward the survey's mix makes the correction steadier where it matters.
        leaning = self._overall + 1 / classes
        held_out = _normalised(scored.probabilities * leaning)
        members = [scored.labels == label for label in range(classes)]
        undo = np.linalg.pinv(np.stack([held_out[each].mean(axis=0) for each in members]))
        # On average, a point's votes are 1 for its true class and 0 for every other.
        leant = _normalised(probabilities * leaning.astype(np.float32) + _TINY)
        self._votes = undo.T.astype(np.float32) @ leant.T
        votes = held_out @ undo
        self._scatter = np.stack([votes[each].var(axis=0, ddof=1) for each in members])
        self._doubt = np.stack([_doubt(votes[each], scored.groups[each]) for each in members])

    def of(self, parts: Ints, frames: Ints) -> Cover:
        """`parts` and `frames` number each point's part of the survey, and its frame."""
        value = _likeliest(self._likelihoods, parts, self._overall)
        points = np.bincount(parts)[:, None]
        centre = np.column_stack([np.bincount(parts, votes) for votes in self._votes]) / points
        deviations = (v - mean[parts] for v, mean in zip(self._votes, centre.T, strict=True))
        worth = points / _design_effect(deviations, parts, frames)

        # The variance of `centre` if a class's true share were p, and the others kept their mix.
        own_scatter, own_doubt = np.diag(self._scatter), np.diag(self._doubt)
        others = 1 - np.eye(len(own_scatter))
        rest = value @ others
        scatter = value @ (self._scatter * others) / rest
        doubt = value**2 @ (self._doubt * others) / rest**2
        constant = scatter / worth + doubt
        linear = (1 + own_scatter - scatter) / worth - 2 * doubt
        square = own_doubt + doubt - 1 / worth
        low, high = _plausible(np.clip(centre, 0, 1), constant, linear, square)
        # `value` need not be `centre`, and has at least the sampling error of a perfect count.
        least = _plausible(value, np.zeros(1), 1 / worth, -1 / worth)
        return Cover(100 * value, 100 * np.minimum(low, least[0]), 100 * np.maximum(high, least[1]))


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)


def _evening(scored: Scored) -> Floats:
    """Factors after which equally common classes get equal shares of the held-out probability."""
    weights = balancing_weights(scored.labels)
    factors = np.ones(scored.probabilities.shape[1])
    for _ in range(_ROUNDS):
        shares = len(factors) * weights @ _normalised(scored.probabilities * factors + _TINY)
        factors /= shares
        if np.abs(shares - 1).max() < _SETTLED:
            break
    return factors


def _likeliest(likelihoods: Floats, parts: Ints, prior: Floats) -> Floats:
    """Each part's mix of classes, by expectation maximisation."""
    points = np.bincount(parts)
    likelihoods = likelihoods[np.argsort(parts, kind="stable")]
    mix = np.tile(prior, (len(points), 1))
    for _ in range(_ROUNDS):
        posterior = np.repeat(mix.astype(np.float32), points, axis=0)
        posterior *= likelihoods
        posterior /= posterior.sum(axis=1, keepdims=True)
        counts = np.add.reduceat(posterior, points.cumsum() - points, dtype=float)
        mix, before = _normalised(counts + _PRIOR_POINTS * prior), mix
        if np.abs(mix - before).max(axis=1).mean() < _SETTLED:
            break
    return mix


def _doubt(votes: Floats, groups: Ints) -> Floats:
    """The variance of one class's mean votes, allowing for one error more than was seen."""
    names, group = np.unique(groups, return_inverse=True)
    sums = totals((votes - votes.mean(axis=0)).T, group)
    grouped = (sums**2).sum(axis=1) / len(votes) ** 2 * len(names) / max(len(names) - 1, 1)
    return np.maximum(grouped, votes.var(axis=0, ddof=1) / len(votes)) + 1 / len(votes) ** 2


def _design_effect(deviations: Iterable[Floats], parts: Ints, frames: Ints) -> Floats:
    """How many points of a part are worth one independent point, since frames differ.

    `deviations` come one class at a time.
    """
    cells, cell = np.unique(parts * (frames.max() + 1) + frames, return_inverse=True)
    part_of_cell = cells // (frames.max() + 1)
    ratios = [
        np.bincount(part_of_cell, np.bincount(cell, each) ** 2)
        / np.maximum(np.bincount(parts, each**2), _TINY)
        for each in deviations
    ]
    counts, count = np.unique(np.bincount(part_of_cell), return_inverse=True)
    few = [n / (n - 1) * (critical_value(n - 1) / _REACH) ** 2 if n > 1 else 0 for n in counts]
    return np.clip(np.array(few)[count] * ratios, 1, np.bincount(parts)).T


def _plausible(
    centre: Floats, constant: Floats, linear: Floats, square: Floats
) -> tuple[Floats, Floats]:
    """The shares within 1.96 of their own standard errors of `centre`, as Wilson does it."""
    a, b = 1 - _REACH**2 * square, 2 * centre + _REACH**2 * linear
    root = np.sqrt(np.maximum(b**2 - 4 * a * (centre**2 - _REACH**2 * constant), 0))
    # Where held-out images cannot tell a class from the others, any share is plausible.
    low, high = ((b + sign * root) / (2 * np.maximum(a, _TINY)) for sign in (-1, 1))
    return np.where(a > 0, np.clip(low, 0, 1), 0), np.where(a > 0, np.clip(high, 0, 1), 1)
