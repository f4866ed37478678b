"""Describing a sample of the training images, by which a model later knows unfamiliar ones."""

from functools import partial

import numpy as np

from augtune.core.arrays import Floats, Ints
from augtune.core.digest import digest
from augtune.core.reference import Reference
from augtune.stats.contrast import contrast_profile
from augtune.studies.study import SavedModel
from augtune.trials.lab import Lab
from augtune.trials.pool import IMAGES, Job
from augtune.trials.store import Store
from augtune.trials.trial import FEATURES, Outcome, Trial

_PIXELS = 480 * 112**2
"""What a small network gets through in a second or two."""
_FEWEST, _MOST = 200, 1000
_FEWEST_A_CLASS = 10
_FEWEST_A_JOB = 100


def make_reference(lab: Lab, saved: SavedModel) -> Reference:
    dataset, (trial, outcome) = lab.dataset, saved.networks[-1]
    frozen = trial.recipe.head_only
    count = _MOST if frozen else np.clip(_PIXELS // dataset.framing.size**2, _FEWEST, _MOST)
    per_class = max(int(count) // len(dataset.classes), _FEWEST_A_CLASS)
    chosen = dataset.at_most(per_class, trial.train, 0)
    return Reference(
        scored=saved.scored,
        contrast=contrast_profile(dataset.pixels[chosen]),
        features=outcome.predictions[FEATURES][np.searchsorted(trial.train, chosen)]
        if frozen
        else _features(lab, trial, outcome, chosen),
        groups=dataset.groups[chosen],
    )


def _features(lab: Lab, trial: Trial, outcome: Outcome, chosen: Ints) -> Floats:
    """Kept in the run folder, so that resuming a finished run computes nothing."""
    start = lab.pool.start_of(trial.recipe, len(lab.dataset.classes))
    store = Store(lab.folder / "features")
    key = digest(trial.key(lab.dataset.fingerprint, start), chosen)
    if key not in store:
        parts = np.array_split(chosen, max(1, len(chosen) // _FEWEST_A_JOB))
        found: dict[int, Floats] = {}
        for number, part in enumerate(parts):
            arguments = (IMAGES, trial.recipe, outcome.weights, part, lab.pool.device)
            lab.pool.add(Job("last_features", arguments, partial(found.__setitem__, number)))
        while len(found) < len(parts):
            lab.pool.advance()
        features = np.concatenate([found[number] for number in range(len(parts))])
        store[key] = Outcome({FEATURES: features}, seconds=0.0)
    return store[key].predictions[FEATURES]
