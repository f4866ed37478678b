import csv

import pytest
from PIL import Image

import augtune
from augtune.core.policies import parse_policy
from augtune.core.transforms import TAN_TRANSFORMS

TINY = {"size": 32, "workers": 1, "val_per_class": 5}
SWEEP = TINY | {"only": "horizontal_flip,brightness", "epochs": 12, "per_class": 8, "trials": 16}


@pytest.fixture(scope="module")
def swept(arrows, tmp_path_factory):
    return augtune.sweep(arrows, out=tmp_path_factory.mktemp("sweep"), **SWEEP)


def test_a_flip_that_swaps_the_labels_is_found_harmful_and_left_out(swept):
    strongest = max((e for e in swept.effects if "flip" in e.transform), key=lambda e: e.setting)
    assert strongest.high < 0
    assert swept.sweep.best[0].transform == "brightness"
    assert set(parse_policy(swept.folder).limits()) <= {"brightness"}


def test_the_combinations_meet_the_singles_and_autoaugment_within_the_cap(swept):
    assert swept.trials.trained <= SWEEP["trials"]
    assert [margin.rival.partition("=")[0] for margin in swept.sweep.margins] == [
        *("brightness", "horizontal_flip", "autoaugment_imagenet", "autoaugment_cifar10")
    ]
    accuracy = {row.policy: row.accuracy for row in swept.comparison}
    for margin in swept.sweep.margins:
        assert margin.gain == pytest.approx(accuracy[margin.policy] - accuracy[margin.rival])


def test_the_table_of_effects_holds_only_what_was_trained(swept):
    with (swept.folder / "effects.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    whole_policies = sum(row.trials for row in swept.comparison if row.verdict)
    assert len(rows) + swept.sweep.baselines[0].trials + whole_policies == swept.trials.trained


def test_the_protocol_plans_every_setting_at_every_size_and_seed(arrows):
    plan = augtune.sweep(arrows, protocol="paper", per_class="4,8", repeats=3, plan=True, **TINY)
    assert (plan.policies, plan.trials) == (133, 133 * 2 * 3)


def test_grey_images_get_no_trials_on_colour(arrows, tmp_path):
    for file in arrows.rglob("*.png"):
        (folder := tmp_path / "grey" / file.parent.name).mkdir(parents=True, exist_ok=True)
        with Image.open(file) as image:
            image.convert("L").save(folder / file.name)
    others = set(TAN_TRANSFORMS) - {"hue", "saturation", "brightness"}
    options = TINY | {"exclude": sorted(others), "epochs": 1, "trials": 4}

    results = augtune.sweep(tmp_path / "grey", out=tmp_path / "run", **options)

    assert {effect.transform for effect in results.effects} == {"brightness"}
    assert not any("no room to try" in note for note in results.notes)


def test_the_protocol_runs(arrows, tmp_path):
    results = augtune.sweep(
        arrows, out=tmp_path, protocol="paper", only="shear_x", epochs=1, per_class=4, **TINY
    )
    assert [effect.setting for effect in results.effects] == [5, 10, 20, 30, 40]
    assert (results.seed, results.recipe.checkpoints) == (350, "best")
    assert "mobilenetv2_100.ra_in1k" in results.sweep.weights


def test_compare_gives_each_size_its_gain_and_the_change_between_them(arrows, tmp_path):
    options = {"per_class": "4,12", "repeats": 2, "trials": 8, "epochs": 8}
    results = augtune.compare(arrows, policy="horizontal_flip=1", out=tmp_path, **options, **TINY)
    none_small, small, none_large, large = results.comparison
    assert [row.per_class for row in results.comparison] == [4, 4, 12, 12]
    assert small.gain == pytest.approx(small.accuracy - none_small.accuracy)
    assert large.high < 0
    assert none_large.chosen
    (change,) = results.size_changes
    assert change.low < change.gain == pytest.approx(large.gain - small.gain)
    assert 'id="by-size"' in (tmp_path / "report.html").read_text(encoding="utf-8")
