import numpy as np
import pytest

from augtune.core.options.data import DataOptions
from augtune.data.catalog import read_catalog
from augtune.data.dataset import load_dataset
from augtune.data.splits import hold_out_per_class
from augtune.studies.folds import cross_validate
from augtune.studies.tune.orientation import natural_symmetries


def symmetries(path, classes, draws):
    """What passes for natural in each draw of 50 images a class, in whole groups."""
    dataset = load_dataset(read_catalog(path, DataOptions(classes=classes)), size=96)
    for seed in range(draws):
        given = np.flatnonzero(hold_out_per_class(dataset.labels, dataset.groups, 50, seed))
        yield natural_symmetries(cross_validate(dataset, given, given[:0], seed), seed)


def test_a_few_tracks_of_each_sign_never_pass_for_symmetric(real_data):
    classes = ("01_speed30", "04_speed70", "33_turn_right", "34_turn_left")
    assert not any(symmetries(real_data / "traffic-signs.csv", classes, draws=24))


@pytest.mark.parametrize(
    ("name", "natural"),
    [("benthic-algae", ["horizontal_flip", "vertical_flip", "quarter_turn"]), ("vehicles", [])],
)
def test_only_images_from_above_can_be_turned(real_data, name, natural):
    assert list(symmetries(real_data / name, (), draws=2)) == [natural] * 2
