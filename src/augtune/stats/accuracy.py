"""How accurate a model will be on images that it has never seen."""

import math
from typing import NamedTuple

import numpy as np

from augtune.core.arrays import Floats, Ints
from augtune.stats.effects import estimate
from augtune.stats.evidence import Evidence
from augtune.stats.regression import critical_value, indicators
from augtune.stats.sample import Sample, balancing_weights, effective_count, totals

# Two trainings of one recipe on a small set differ by about this much in log odds of a correct
# answer: 2 points at 85%. A few folds cannot show that it is less, so it is the least assumed.
_TRAINING_SD = 0.16
_RESAMPLES = 500


class Interval(NamedTuple):
    """A percentage with its 95% limits."""

    value: float
    low: float
    high: float


def accuracy_interval(evidence: Evidence, *, retrained: bool, bias: float = 0.0) -> Interval:
    """Balanced accuracy on fresh images, from the trials of one policy.

    `retrained` says that the interval is for another training than those that made the
    predictions, as after cross-validation; pass False when the model itself scored a test set.
    `bias`, from `optimism`, lowers the value and the lower limit. The upper limit stays, since
    the bias may be none at all: a policy can win because it is better.
    """
    images, hits = evidence.image_scores()
    labels = evidence.labels[images]
    sample = Sample(labels, evidence.groups[images], balancing_weights(labels))
    value, low, _ = share_interval(hits, sample, bias)
    observed, _, high = share_interval(hits, sample)
    if not retrained:
        return Interval(value, low, high)
    measured = _training_variance(evidence)
    reach = critical_value(math.inf) * math.sqrt(1 + 1 / len(evidence.trials))

    def margin(centre: float, limit: float) -> float:
        middle = (centre + limit) / 200
        assumed = 100 * _TRAINING_SD * middle * (1 - middle)
        return math.hypot(limit - centre, reach * max(assumed, math.sqrt(measured)))

    low, high = value - margin(value, low), observed + margin(observed, high)
    return Interval(value, max(0.0, low), min(100.0, high))


def share_interval(hits: Floats, sample: Sample, bias: float = 0.0) -> Interval:
    """Wilson's interval at the number of independent images that `sample` is worth."""
    share = float(np.clip(sample.weights @ hits, 0, 1))
    size = sample.effective_groups
    if (spread := share * (1 - share)) > 1e-9:
        variance = (sample.shares(hits - share) ** 2).sum() + spread * (
            sample.lone_weights**2
        ).sum()
        size = spread / max(float(variance), spread / effective_count(sample.weights))
    share = max(share - bias / 100, 0.0)
    pull = critical_value(max(sample.freedom, 1)) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)
    return Interval(100 * share, 100 * float(low), 100 * float(high))


def _training_variance(evidence: Evidence) -> float:
    """How far repeated trainings differ beyond the luck of single images; 0 without repeats."""
    excess, freedom = 0.0, 0
    for block in evidence.blocks():
        labels = evidence.labels[block.images]
        sample = Sample(labels, evidence.groups[block.images], balancing_weights(labels))
        centred = block.scores - block.scores.mean(axis=0)
        excess += ((centred @ sample.weights) ** 2).sum() - (sample.shares(centred) ** 2).sum()
        freedom += len(block.trials) - 1
    return max(float(excess), 0.0) / max(freedom, 1)


def optimism(evidence: Evidence, policy_of_trial: Ints, seed: int) -> float:
    """The points by which the best policy's accuracy is flattered by its having been chosen.

    The choice is made again on resamples of the groups, and the result is the mean luck of the
    winners. Only images that every policy scored take part.
    """
    design = indicators(np.asarray(policy_of_trial))
    scored = [evidence.only(np.flatnonzero(policy)).image_scores() for policy in design.T]
    images, counts = np.unique(np.concatenate([own for own, _ in scored]), return_counts=True)
    images = images[counts == len(scored)]
    names, group = np.unique(evidence.groups[images], return_inverse=True)
    if len(names) < 2:
        return 0.0
    hits = 100 * np.stack([own_hits[np.isin(own, images)] for own, own_hits in scored])
    weights = balancing_weights(evidence.labels[images])
    shares = totals((hits - hits.mean(axis=0)) * weights, group)
    leads = shares.sum(axis=1)

    generator = np.random.default_rng(seed)
    drawn = generator.multinomial(len(names), np.full(len(names), 1 / len(names)), _RESAMPLES)
    luck = drawn @ shares.T / (drawn @ totals(weights, group))[:, None] - leads
    if np.allclose(leads, 0) or np.allclose(luck, 0):
        return 0.0
    # Resampling groups misses the luck of a whole training, which the estimator counts.
    against_mean = estimate(evidence, design, np.eye(len(leads)) - 1 / len(leads))
    noise = np.mean([each.error**2 for each in against_mean])
    luck *= np.sqrt(noise / np.mean(luck**2))
    # The observed leads are spread by that noise already; the true ones lie closer together.
    truths = leads * np.sqrt(max(1 - noise / np.mean(leads**2), 0))
    winners = (truths + luck).argmax(axis=1)
    return max(0.0, float(luck[np.arange(_RESAMPLES), winners].mean()))
