"""From records to probabilities, with only a few frames in memory at a time."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby, islice

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from augtune.core.framing import Framing
from augtune.core.machine import usable_cores
from augtune.core.reference import Reference
from augtune.data.records import Record
from augtune.data.threads import in_threads
from augtune.learn.classifier import Classifier
from augtune.prediction.cutting import Cutter
from augtune.prediction.looking import Look, Looker
from augtune.prediction.triage import Triage

_MOST_THREADS = 8
"""Each holds a batch and its activations."""
_FEWEST_A_JOB = 48
_JOB_PIXELS = 256 * 128**2


def look_at(
    records: Iterable[Record],
    framing: Framing,
    classifier: Classifier,
    reference: Reference,
    device: torch.device,
    triage: Triage | None,
) -> Generator[Look, None, None]:
    """Records of one frame must be neighbours. Looks come in the same order."""
    threads = min(usable_cores(), _MOST_THREADS)
    jobs = _jobs(records, most=max(4, min(_JOB_PIXELS // framing.size**2, 256)))
    with classifier.on(device, threads) as running, threadpool_limits(1, "blas"):
        work = partial(_work, Cutter(framing), Looker(running, reference, device, triage))
        with closing(in_threads(work, jobs, threads)) as finished:
            for looks in finished:
                yield from looks


def _work(cutter: Cutter, looker: Looker, job: list[Record]) -> list[Look]:
    cuts = list(zip(job, cutter.cut(job), strict=True))
    blanks = [Look(record, side=cut[1]) for record, cut in cuts if not isinstance(cut, str)]
    images = [cut[0] for _, cut in cuts if not isinstance(cut, str)]
    looks = iter(looker.look(blanks, np.stack(images)) if images else ())
    return [
        Look(record, error=cut) if isinstance(cut, str) else next(looks) for record, cut in cuts
    ]


def _jobs(records: Iterable[Record], most: int) -> Iterator[list[Record]]:
    """A frame is divided only if it has many regions, so that it is seldom decoded twice."""
    job: list[Record] = []
    for _, of_frame in groupby(records, key=lambda record: record.image):
        while part := list(islice(of_frame, most)):
            job += part
            if len(job) >= min(_FEWEST_A_JOB, most):
                yield job
                job = []
    if job:
        yield job
