"""What workers do. Importing this module imports torch."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar

import cv2
import numpy as np
import torch

from augtune.core.arrays import Floats, Ints
from augtune.core.errors import AugtuneError
from augtune.core.policies import PRESETS
from augtune.core.recipe import Recipe
from augtune.learn.features import recording_features
from augtune.learn.hardware import choose_hardware, find_device
from augtune.learn.inference import in_batches, inferring
from augtune.learn.networks import size_advice, starting_network, weights_digest
from augtune.trials.costs import Speed
from augtune.trials.executor import Images
from augtune.trials.training import OnDevice, fine_tune, fit_heads, placed
from augtune.trials.trial import Outcome, Start, Trial

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_WARM_STEPS, _TIMED_STEPS = 2, 5
_one_at_a_time = threading.Lock()


def _job(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a job repeatable, also in a Dask worker whose threads share torch's generator."""

    @wraps(function)
    def repeatable(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with _one_at_a_time:
            torch.set_num_threads(1)
            cv2.setNumThreads(0)
            torch.backends.cudnn.deterministic = True
            try:
                return function(*arguments, **keywords)
            except RuntimeError as error:
                if "out of memory" not in str(error):  # only CUDA's has a class of its own
                    raise
                raise AugtuneError(
                    "The device ran out of memory. Use fewer --workers or a smaller --size."
                ) from None

    return repeatable


@lru_cache(maxsize=1)
def _resident(images: Images, device: str) -> OnDevice:
    where = find_device(device)
    pixels, labels = (torch.from_numpy(array).to(where) for array in (images.pixels, images.labels))
    return OnDevice(pixels, labels.long(), images.classes)


@_job
def warm_up() -> None:
    """Nothing: calling it has imported torch."""


@_job
def device_type(device: str) -> str:
    return find_device(device).type


@_job
def describe(recipe: Recipe, classes: int, device: str) -> Start:
    where = find_device(device)
    network = starting_network(recipe, classes)
    try:
        with torch.no_grad():
            network.eval()(torch.zeros(1, recipe.side, recipe.side, 3, dtype=torch.uint8))
    except (RuntimeError, AssertionError) as error:
        raise AugtuneError(
            f"{recipe.network} cannot take images of {recipe.side} px. {size_advice(recipe)} "
            f"The cause: {str(error).splitlines()[0]}"
        ) from None
    hardware = choose_hardware(where, network, training=not recipe.head_only)
    return Start(weights_digest(recipe, network), hardware.name)


@_job
def train(images: Images, trials: Sequence[Trial], device: str) -> list[Outcome]:
    """Either one trial, or several linear heads that share one frozen network."""
    data = _resident(images, device)
    if trials[0].recipe.head_only:
        return fit_heads(data, trials)
    return [fine_tune(data, trial) for trial in trials]


@_job
def measure(recipe: Recipe, classes: int, device: str) -> Speed:
    """Time a few steps on noise."""
    where = find_device(device)
    shape = (recipe.batch, recipe.side, recipe.side, 3)
    pixels = torch.randint(256, shape, dtype=torch.uint8, device=where)
    data = OnDevice(pixels, torch.arange(recipe.batch, device=where) % classes, classes)
    network = placed(recipe, data)
    ticks: list[float] = []

    def tick() -> None:
        if where.type != "cpu":
            torch.accelerator.synchronize(where)
        ticks.append(time.perf_counter())

    with inferring(network, pixels, where):
        for _ in range(2):
            in_batches(network, pixels)
            tick()
    image = (ticks.pop() - ticks.pop()) / recipe.batch
    if recipe.head_only:
        return Speed(setup=1.0, step=0.0, image=image)
    short = recipe.changed(steps=_WARM_STEPS + _TIMED_STEPS, checkpoints="last")
    trial = Trial(short, PRESETS["trivial_augment"], 0, np.arange(recipe.batch), {})
    total = fine_tune(data, trial, after_step=tick).seconds
    step = (ticks[-1] - ticks[_WARM_STEPS - 1]) / _TIMED_STEPS
    warming = ticks[_WARM_STEPS - 1] - ticks[0] - step  # paid once by a worker, not by each trial
    return Speed(max(0.1, total - step * len(ticks) - 2 * max(warming, 0)), step, image)


@_job
def last_features(
    images: Images, recipe: Recipe, weights: Mapping[str, Floats], chosen: Ints, device: str
) -> Floats:
    """What the last layer sees of the chosen images, with trained `weights`."""
    data = _resident(images, device)
    network = placed(recipe, data)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    with inferring(network, data.pixels, data.device), recording_features(network) as seen:
        in_batches(network, data.pixels, data.index(chosen))
    return torch.cat(seen()).cpu().numpy()
