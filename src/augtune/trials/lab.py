"""Everything that a study works with: its data, its workers, its store and its allowance."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from augtune.core.digest import digest
from augtune.core.errors import AugtuneError
from augtune.core.options.training import TrainingOptions
from augtune.core.policies import parse_policy
from augtune.core.progress import progress
from augtune.core.recipe import Recipe
from augtune.core.transforms import TRANSFORMS
from augtune.data.catalog import Data, read_catalog
from augtune.data.dataset import Dataset, load_dataset
from augtune.trials.allowance import Allowance
from augtune.trials.cluster import ClusterExecutor
from augtune.trials.executor import Executor, Images
from augtune.trials.folder import Journal, RunFolder, claim_folder
from augtune.trials.local import LocalExecutor, default_workers
from augtune.trials.pool import Pool
from augtune.trials.runner import Runner
from augtune.trials.sizing import choose_size
from augtune.trials.store import Store
from augtune.trials.trial import TRAINING_VERSION

_NOT_THE_REQUEST = (
    "out",
    "workers",
    "scheduler",
    "images",
    "test",
    "label_map",
    "recipe",
    "weights",
)
"""Where things are and who does the work. What the files hold is counted instead."""
_REPLANNED = {"tune": 1}
"""Raise a study's number when its stored choices stop applying. Its trials are still reused."""
_WORKERS_A_CARD = 4
"""One small network leaves a GPU idle, and each worker holds the images in its memory."""


@dataclass(frozen=True)
class Lab:
    dataset: Dataset
    recipe: Recipe
    """The user's recipe, with its size settled."""
    seed: int
    allowance: Allowance
    journal: Journal
    runner: Runner
    pool: Pool
    folder: Path


@contextmanager
def open_lab(
    data: Data, options: TrainingOptions, *, study: str, recipe: Recipe, usual_steps: int
) -> Iterator[Lab]:
    """Check all input, start the workers and decode the images.

    `usual_steps` is the number of batches that the study should be able to afford in all; the
    image size grows only as far as that allows.
    """
    allowance = Allowance.of(options)
    with ExitStack() as stack:
        folder = _claim(options, study, stack)
        catalog = read_catalog(data, options)
        pool = _start_workers(options, folder, stack)
        if recipe.size is None:
            # The budget is not part of this request: a larger one keeps the size and the trials.
            side = catalog.typical_side
            sizing = folder.journal(digest(recipe, side, allowance.timed))
            size = sizing.decide(
                "size", lambda: choose_size(recipe, side, usual_steps, pool, allowance)
            )
            recipe = recipe.changed(size=size)
        dataset = load_dataset(catalog, size=recipe.side, resample=recipe.resample)
        classes = len(dataset.classes)
        start = pool.start_of(recipe, classes)
        pool.share(Images(dataset.pixels, dataset.labels, classes))
        for warning in dataset.warnings:
            progress().note(warning)

        # Choices are worth replaying only while the trials that they led to can be reused.
        basis = (TRAINING_VERSION, dataset.fingerprint, recipe, asdict(start))
        replanned = {"plan": _REPLANNED[study]} if study in _REPLANNED else {}
        journal = folder.journal(digest(basis, _request(options) | replanned))
        store = Store(folder.trials)
        runner = Runner(pool, store, journal, allowance, dataset.fingerprint, classes)
        yield Lab(dataset, recipe, options.seed, allowance, journal, runner, pool, folder.path)


def _request(options: TrainingOptions) -> dict[str, object]:
    request = {k: v for k, v in asdict(options).items() if k not in _NOT_THE_REQUEST and v}
    if given := request.get("policy"):
        policies = given if isinstance(given, list | tuple) else [given]
        request["policy"] = [parse_policy(each).identity() for each in policies]
    return request | {f"own {name}": row.version for name, row in TRANSFORMS.items() if row.version}


def _claim(options: TrainingOptions, study: str, stack: ExitStack) -> RunFolder:
    if options.plan:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        return stack.enter_context(claim_folder(Path(scratch), study))
    if options.out is None:
        raise AugtuneError(f"{study} needs --out, the folder for its results.")
    return stack.enter_context(claim_folder(options.out, study))


def _start_workers(options: TrainingOptions, folder: RunFolder, stack: ExitStack) -> Pool:
    def pool_of(executor: Executor) -> Pool:
        return Pool(stack.enter_context(closing(executor)), options.device)

    if options.scheduler:
        return pool_of(ClusterExecutor(options.scheduler))
    workers = options.workers or default_workers()
    if not options.workers and workers > _WORKERS_A_CARD and options.device != "cpu":
        with closing(LocalExecutor(1, folder.scratch)) as scout:  # only torch knows the device
            if Pool(scout, options.device).ask("device_type", options.device) != ["cpu"]:
                workers = _WORKERS_A_CARD
    return pool_of(LocalExecutor(workers, folder.scratch))
