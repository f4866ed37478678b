import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

import augtune
from augtune.core.recipes import RECIPES
from augtune.core.results import Results
from augtune.learn.classifier import Classifier
from tests.examples import TINY, arrow

SHORT = {"recipe": RECIPES["ottoni"].changed(epoch_steps=4, batch=8), "size": 32, "workers": 1}
LEARNS = {"network": "cnn8", "size": 32, "epochs": 8, "workers": 1}


@pytest.fixture(scope="module")
def run(arrows, tmp_path_factory):
    out = tmp_path_factory.mktemp("factorial")
    return augtune.factorial(arrows, out=out, only="horizontal_flip,shear", trials=22, **LEARNS)


def test_a_flip_that_swaps_the_labels_is_found_and_left_out(run):
    assert [(effect.transform, effect.verdict) for effect in run.effects] == [
        ("horizontal_flip", "hurts"),
        ("shear", "unclear"),
    ]
    assert run.limits == {}
    assert run.trials.trained <= 22
    none, chollet = run.comparison
    assert (none.chosen, none.gain, chollet.policy) == (True, 0, "chollet")
    assert chollet.gain == pytest.approx(chollet.accuracy - none.accuracy)
    assert any("shear=0.2" in note and "almost nothing" in note for note in run.notes)


def test_the_published_figures_are_those_of_analyze(run):
    counts = Results.load(run.folder / "results.json").factorial.counts
    table = pd.DataFrame([c.settings | {"correct": c.correct, "errors": c.errors} for c in counts])
    assert augtune.analyze(table).terms == [level.published for level in run.factorial.levels]


def test_the_model_classifies_new_images(run):
    rng = np.random.default_rng(1)
    images = np.stack([arrow(direction, rng) for direction in ("left", "right") * 10])
    predicted = Classifier.load(run.folder / "model")(torch.from_numpy(images)).argmax(dim=1)
    assert np.mean(predicted.numpy() == [0, 1] * 10) >= 0.9


def test_the_report_has_every_stage_and_figure(run):
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    for part in ("stage-1", "stage-2", "stage-3", "figure-interactions", "figure-confusion"):
        assert f'id="{part}"' in page


def test_the_protocol_plans_the_published_trials(arrows):
    plan = augtune.factorial(arrows, protocol="paper", plan=True, **SHORT)
    assert (plan.trials, plan.policies) == (640, 128)
    assert [stage.trials for stage in plan.stages] == [640, 120, 30, 15]
    assert "to 1920 in" in plan.stages[1].detail


def test_the_protocol_keeps_the_length_of_a_recipe_file(arrows, tmp_path):
    TINY.changed(steps=7).save(tmp_path / "recipe.json")
    options = {"only": "zoom,rotation", "recipe": tmp_path / "recipe.json", "workers": 1}
    plan = augtune.factorial(arrows, protocol="paper", plan=True, **options)
    assert plan.stages[0].detail.endswith(", 7 steps each")


def write_stripes(folder):
    """Training images show each class in one corner only, so both flips are needed."""
    rng = np.random.default_rng(0)
    for split, count in (("train", 12), ("val", 60), ("test", 20)):
        for label, name in enumerate(("across", "down")):
            (folder / split / name).mkdir(parents=True)
            for number in range(count):
                image = rng.integers(0, 120, (32, 32, 3), dtype=np.uint8)
                corner = (label, label) if split == "train" else divmod(number % 4, 2)
                top, left = 16 * np.array(corner) + rng.integers(1, 4, 2)
                patch = image[top : top + 12, left : left + 12]
                (patch.swapaxes(0, 1) if label else patch)[::3] = 255
                Image.fromarray(image).save(folder / split / name / f"{number}.png")
    return folder


def test_the_protocol_chains_its_three_stages(tmp_path):
    run = augtune.factorial(
        write_stripes(tmp_path / "data"),
        out=tmp_path / "run",
        protocol="paper",
        only="horizontal_flip,vertical_flip",
        repeats=1,
        network="cnn8",
        **SHORT,
    )
    both = {"horizontal_flip": 0.5, "vertical_flip": 0.5}
    assert run.factorial.published_settings == run.limits == both
    assert [each.number for each in run.factorial.combinations] == [1, 2, 3, 4]
    assert [row.policy for row in run.comparison] == ["none", "chollet", "proposed"]
    assert run.comparison[2].gain > 10
    assert (run.trials.trained, run.recipe.epochs) == (4 + 4 + 3, 30)
    assert 'id="figure-odds-ratios"' in (run.folder / "report.html").read_text(encoding="utf-8")


def test_too_few_trials_are_refused_before_any_training(arrows, tmp_path):
    with pytest.raises(augtune.AugtuneError, match=r"16 runs.*needs --trials 19"):
        augtune.factorial(arrows, out=tmp_path / "run", trials=18, **LEARNS)
    assert not (tmp_path / "run").exists()
