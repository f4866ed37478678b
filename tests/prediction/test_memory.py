import gc
import tracemalloc

import numpy as np
import pytest
import torch
from PIL import Image

from augtune.core.reference import Scored
from augtune.data.decoding import decode
from augtune.data.records import Missing, Record
from augtune.learn.inference import in_batches
from augtune.prediction.answers import Answers
from augtune.prediction.decisions import Row
from augtune.prediction.looking import Look
from augtune.stats.cover import CoverEstimator
from tests.data.pictures import put, records, texture


@pytest.fixture
def traced():
    """The bytes that a call leaves allocated, and the most that it had at once."""

    def measure(work):
        gc.collect()
        tracemalloc.start()
        work()
        return tracemalloc.get_traced_memory()

    yield measure
    tracemalloc.stop()


def test_finished_rows_take_no_more_room(traced):
    given = [Record(Missing(f"{number}.png", "")) for number in range(5000)]
    answers = Answers(given, classes=3)

    def finish():
        for index, record in enumerate(given):
            answers.put(index, Row(Look(record, np.array([0.25, 0.5, 0.25])), 1, ()))

    held, _ = traced(finish)

    assert held < len(given)
    assert answers.probabilities[-1].tolist() == [0.25, 0.5, 0.25]


@pytest.mark.parametrize("side", [32, 96, 224])
def test_more_threads_hold_no_more_images_at_once(side):
    pixels = torch.arange(130).reshape(-1, 1, 1, 1).expand(-1, side, side, 3)

    def largest_batch(threads):
        sizes = in_batches(lambda part: torch.full([len(part)], len(part)), pixels, threads=threads)
        assert len(sizes) == len(pixels)
        return sizes.max()

    assert 8 * largest_batch(8) * side**2 <= 2 * max(largest_batch(2) * side**2, 16 * 96**2)
    assert largest_batch(2) == largest_batch(1)


def test_cover_needs_few_copies_of_the_probabilities(traced):
    rng, points = np.random.default_rng(0), np.arange(10_000)
    probabilities = rng.dirichlet([0.02] * 40, len(points)).astype(np.float32)
    scored = Scored(probabilities[:800], probabilities[:800].argmax(axis=1), np.arange(800))

    _, peak = traced(lambda: CoverEstimator(scored, probabilities).of(points // 100, points // 100))

    assert peak < 7 * probabilities.nbytes


def test_ecotaxas_measurements_are_not_held(tmp_path, traced):
    put(tmp_path / "a.png", texture(0))
    header = ["img_file_name", "object_id", *(f"object_size{n}" for n in range(150))]
    sizes = np.random.default_rng(0).integers(10**5, size=(2000, 150)).astype(str)
    rows = [["a.png", f"object {n}", *cells] for n, cells in enumerate(sizes)]
    export = put(tmp_path / "export.tsv", "\n".join(map("\t".join, [header, *rows])))

    _, peak = traced(lambda: records(export))

    assert peak < 4 * export.stat().st_size


def test_a_large_photo_is_one_block_that_the_system_can_take_back(tmp_path):
    Image.new("RGB", (4000, 3000)).save(path := tmp_path / "photo.jpg")
    before = Image.core.get_stats()["allocated_blocks"]

    decode(path)

    assert Image.core.get_stats()["allocated_blocks"] - before == 1
