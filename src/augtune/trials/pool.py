"""Workers that survive the death of one of them, and what is known about their speed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median
from time import monotonic
from typing import Any

from augtune.core.errors import AugtuneError
from augtune.core.parcel import Parcel
from augtune.core.recipe import Recipe
from augtune.trials.costs import Speed
from augtune.trials.executor import Executor, Future, Images, WorkerLostError
from augtune.trials.trial import Start, Trial

IMAGES = object()
"""Stands for the shared images among a job's arguments."""

_LOSSES_IN_A_ROW = 3
_TICK = 0.5


@dataclass(eq=False)
class Job:
    name: str
    arguments: tuple[object, ...]
    on_done: Callable[[Any], None]
    seconds: float = 0.0
    """Expected, for planning."""
    started: float | None = field(default=None, init=False)


class Pool:
    def __init__(self, executor: Executor, device: str) -> None:
        self.workers, self.device = executor.workers, device
        self._executor = executor
        self._images: Images | None = None
        self._handle: object = None
        self._waiting: list[Job] = []
        self._running: dict[Future, Job] = {}
        self._losses = 0
        self._starts: dict[tuple[Recipe, int], Start] = {}
        self._speeds: dict[Recipe, Speed] = {}
        for _ in range(self.workers):  # torch loads while the images are read
            self.add(Job("warm_up", (), lambda _: None))

    @property
    def busy(self) -> int:
        return len(self._running) + len(self._waiting)

    def share(self, images: Images) -> None:
        self._images, self._handle = images, self._executor.share(images)

    def add(self, job: Job) -> None:
        self._waiting.append(job)
        self._dispatch()

    def backlog(self) -> list[float]:
        """Expected seconds that each unfinished job still needs, in the order they will run."""
        now = monotonic()
        return [
            max(job.seconds - (now - (job.started or now)), job.seconds / 10)
            for job in (*self._running.values(), *self._waiting)
        ]

    def advance(self) -> None:
        """Wait a moment, and hand on the result of every job that has finished."""
        try:
            done = self._executor.wait(self._running, _TICK)
        except WorkerLostError:
            self._recover()
            return
        for future in done:
            result = future.result()
            self._losses = 0
            self._running.pop(future).on_done(result)
        self._dispatch()

    def ask(self, name: str, *arguments: object, copies: int = 1) -> list[Any]:
        """Run a job ahead of those that wait, and return what each copy of it gave."""
        answers: list[Any] = []
        self._waiting[:0] = [Job(name, arguments, answers.append) for _ in range(copies)]
        self._dispatch()
        while len(answers) < copies:
            self.advance()
        return answers

    def start_of(self, recipe: Recipe, classes: int) -> Start:
        """Also the check that the network exists, and that its weights can be had."""
        network = (_without_length(recipe), classes)
        if network not in self._starts:
            self._starts[network] = self.ask("describe", *network, self.device)[0]
        return self._starts[network]

    def speed_of(self, recipe: Recipe, classes: int) -> Speed:
        shape = _without_length(recipe)
        if shape not in self._speeds:
            self.start_of(recipe, classes)
            # On every worker at once, since they slow each other down.
            found = self.ask("measure", shape, classes, self.device, copies=self.workers)
            parts = zip(*((each.setup, each.step, each.image) for each in found), strict=True)
            self._speeds[shape] = Speed(*map(median, parts))
        return self._speeds[shape]

    def _dispatch(self) -> None:
        while self._waiting and len(self._running) < self.workers:
            job = self._waiting.pop(0)
            job.started = monotonic()
            arguments = (self._handle if each is IMAGES else each for each in job.arguments)
            code = Parcel.needed_by(_opened(job.arguments))
            self._running[self._executor.submit(job.name, code, *arguments)] = job

    def _recover(self) -> None:
        self._losses += 1
        if self._losses >= _LOSSES_IN_A_ROW:
            raise AugtuneError(
                "Workers keep dying, most likely for lack of memory. Finished trials are saved: "
                "run the command again with fewer --workers."
            )
        self._waiting[:0] = self._running.values()
        self._running.clear()
        if self._images is not None:
            self.share(self._images)
        self._dispatch()


def _opened(arguments: Iterable[object]) -> Iterator[object]:
    """A job's arguments, with the recipe and policy of each trial in place of a list of trials."""
    for argument in arguments:
        for each in argument if isinstance(argument, list) else [argument]:
            yield from (each.recipe, each.policy) if isinstance(each, Trial) else (each,)


def _without_length(recipe: Recipe) -> Recipe:
    return recipe.model_copy(update={"steps": None, "epochs": None})
