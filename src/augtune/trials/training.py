"""Carrying out one trial inside a worker."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np
import torch
from torch import Tensor

from augtune.core.arrays import Ints
from augtune.core.recipe import Recipe
from augtune.learn.features import in_brief
from augtune.learn.hardware import choose_hardware
from augtune.learn.inference import in_batches, inferring, log_probabilities
from augtune.learn.linear_head import fit_linear_head
from augtune.learn.loop import fit
from augtune.learn.networks import Network, starting_network
from augtune.trials.trial import FEATURES, VALIDATION, Outcome, Trial


@dataclass(frozen=True)
class OnDevice:
    pixels: Tensor
    labels: Tensor
    classes: int

    @property
    def device(self) -> torch.device:
        return self.pixels.device

    def index(self, images: Ints) -> Tensor:
        return torch.tensor(images, dtype=torch.long, device=self.device)


def placed(recipe: Recipe, data: OnDevice) -> Network:
    network = starting_network(recipe, data.classes)
    return network.to(data.device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def fine_tune(
    data: OnDevice, trial: Trial, after_step: Callable[[], None] = lambda: None
) -> Outcome:
    started = time.perf_counter()
    torch.manual_seed(trial.seed)
    network = placed(trial.recipe, data)

    def predict(names: Sequence[str], views: Sequence[int] = (0,)) -> dict[str, Tensor]:
        scores = partial(log_probabilities, network, views=views)
        with inferring(network, data.pixels, data.device):
            return {
                name: in_batches(scores, data.pixels, data.index(trial.held_out[name])).exp()
                for name in names
            }

    epochs = count()

    def validate() -> float:
        if VALIDATION not in trial.held_out:
            return next(epochs)  # with nothing to choose on, the latest is the best
        labels = data.labels[data.index(trial.held_out[VALIDATION])]
        return (predict([VALIDATION])[VALIDATION].argmax(dim=1) == labels).float().mean().item()

    best = fit(
        network,
        data.pixels,
        data.labels,
        data.index(trial.train),
        classes=data.classes,
        recipe=trial.recipe,
        policy=trial.policy,
        seed=trial.seed,
        hardware=choose_hardware(data.device, network, training=True),
        validate=validate,
        after_step=after_step,
    )
    found = {}
    if best:
        network.load_state_dict(best["best_train"])
        found["best_train"] = predict(list(trial.held_out))
        network.load_state_dict(best["best_val"])
    found["kept"] = predict(list(trial.held_out))
    if others := trial.views[1:]:
        rest = predict(list(trial.held_out), others)
        found["averaged"] = {
            name: ((_log(first) + len(others) * _log(rest[name])) / len(trial.views)).softmax(1)
            for name, first in found["kept"].items()
        }
    return _outcome(trial, network, found, time.perf_counter() - started)


def fit_heads(data: OnDevice, trials: Sequence[Trial]) -> list[Outcome]:
    started = time.perf_counter()
    network = placed(trials[0].recipe, data)
    used = np.unique(np.concatenate([i for t in trials for i in (t.train, *t.held_out.values())]))
    with inferring(network, data.pixels, data.device):
        features = in_batches(network.features, data.pixels, data.index(used))
    seconds = (time.perf_counter() - started) / len(trials)

    def of(images: Ints) -> Tensor:
        return features[data.index(np.searchsorted(used, images))]

    outcomes = []
    for trial in trials:
        labels = data.labels[data.index(trial.train)]
        groups = data.index(trial.train if trial.groups is None else trial.groups)
        fit_linear_head(network.head, of(trial.train), labels, groups, network.blocks)
        with torch.no_grad():
            kept = {name: network.head(of(i)).softmax(dim=1) for name, i in trial.held_out.items()}
        outcome = _outcome(trial, network, {"kept": kept}, seconds)
        if trial.keep_weights and not outcome.failure:
            seen = in_brief(network, of(trial.train)).contiguous().cpu().numpy()
            outcome = replace(outcome, predictions={**outcome.predictions, FEATURES: seen})
        outcomes.append(outcome)
    return outcomes


def _log(probabilities: Tensor) -> Tensor:
    return probabilities.clamp_min(1e-37).log()


def _outcome(
    trial: Trial, network: Network, found: dict[str, dict[str, Tensor]], seconds: float
) -> Outcome:
    weights = network.state_dict()
    predictions = {
        f"{checkpoint}/{name}": probabilities
        for checkpoint, sets in found.items()
        for name, probabilities in sets.items()
    }
    fine_tuned = not trial.recipe.head_only
    hardware = choose_hardware(network.mean.device, network, training=fine_tuned).name
    if not all(tensor.isfinite().all() for tensor in (*weights.values(), *predictions.values())):
        return Outcome({}, seconds, failure="its training diverged", hardware=hardware)

    def arrays(tensors: dict[str, Tensor]) -> dict[str, np.ndarray]:
        return {name: np.array(tensor.cpu().numpy(), order="C") for name, tensor in tensors.items()}

    kept = arrays(weights) if trial.keep_weights else {}
    return Outcome(arrays(predictions), seconds, kept, hardware=hardware)
