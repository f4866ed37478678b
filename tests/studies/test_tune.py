import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

import augtune
from augtune.core.model import MODEL_FILE, Model
from augtune.core.policies import parse_policy
from tests.examples import QUICK, arrow, write_arrows

OPTIONS = {**QUICK, "only": "horizontal_flip,brightness", "trials": 34, "single": True}


@pytest.fixture(scope="module")
def tuned(arrows, tmp_path_factory):
    return augtune.tune(arrows, out=tmp_path_factory.mktemp("tuned"), **OPTIONS)


def test_a_flip_that_swaps_labels_hurts_and_stays_out_of_the_policy(tuned):
    flip, brightness = tuned.effects

    assert (flip.transform, flip.verdict, brightness.verdict) == (
        "horizontal_flip",
        "hurts",
        "unclear",
    )
    assert brightness.action
    assert "horizontal_flip" not in tuned.limits
    assert tuned.model.low > 70
    assert tuned.trials.trained <= OPTIONS["trials"]


def test_the_run_holds_the_promised_files_and_keys(tuned):
    results = json.loads((tuned.folder / "results.json").read_text())
    files = {path.name for path in tuned.folder.iterdir()}

    assert {"report.html", "effects.csv", "policy.json", "recipe.json", "model"} <= files
    assert (results["format"], results["study"]) == (1, "tune")
    assert results["classes"] == ["left", "right"]
    assert [row["policy"] for row in results["comparison"][:2]] == ["none", "trivial_augment"]
    assert {row["class"] for row in results["class_effects"]} == {"left", "right"}
    assert parse_policy(tuned.folder / "policy.json").limits() == results["limits"]


def test_a_moved_run_on_moved_images_retrains_nothing(tuned, arrows, tmp_path):
    run = shutil.copytree(tuned.folder, tmp_path / "run")
    images = shutil.copytree(arrows, tmp_path / "images")

    again = augtune.tune(images, out=run, workers=1, **OPTIONS)

    assert (again.trials.trained, again.trials.reused) == (0, tuned.trials.trained)
    assert (again.effects, again.comparison) == (tuned.effects, tuned.comparison)


def test_the_saved_policy_and_recipe_repeat_the_network_until_an_image_changes(
    tuned, arrows, tmp_path
):
    images = shutil.copytree(arrows, tmp_path / "images")
    options = {"policy": tuned.folder / "policy.json", "recipe": tuned.folder / "recipe.json"}

    repeated = augtune.train(images, out=tmp_path / "run", trials=1, workers=1, **options)
    ours, theirs = (load_file(r.folder / "model/network-1.safetensors") for r in (tuned, repeated))
    arrow("left", np.random.default_rng(99)).save(images / "left" / "000.png")
    changed = augtune.train(images, out=tmp_path / "run", trials=1, workers=1, **options)

    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)
    assert (changed.trials.trained, changed.trials.reused) == (1, 0)


def test_a_tiny_budget_still_delivers_a_model_scored_on_the_users_test_set(tmp_path):
    write_arrows(tmp_path / "data" / "train")
    write_arrows(tmp_path / "data" / "test", per_class=10, seed=1)

    results = augtune.tune(tmp_path / "data", out=tmp_path / "run", budget="1s", size=32)

    assert not results.effects
    assert "--budget" in results.notes[0]
    assert results.policy.name == "tuned_broad"
    assert "horizontal_flip" not in results.limits
    assert np.sum(results.model.confusion) == 20
    assert (tmp_path / "run" / "model" / "model.json").exists()


def test_a_plan_counts_the_trials_and_trains_none(tuned, arrows, tmp_path):
    plan = augtune.tune(arrows, out=tmp_path / "run", plan=True, workers=1, **OPTIONS)

    assert tuned.trials.trained - 5 <= plan.trials <= OPTIONS["trials"]
    assert plan.seconds > 0
    assert not (tmp_path / "run").exists()


def test_the_frozen_partner_carries_a_network_that_had_no_time_to_learn(tmp_path):
    images = write_arrows(tmp_path / "images", per_class=12)
    options = {"size": 32, "epochs": 1, "only": "brightness", "trials": 60, "repeats": 1}

    results = augtune.tune(images, out=tmp_path / "run", **options)

    partner = Model.load(tmp_path / "run" / "model" / MODEL_FILE).members[-1]
    alone, *_, blended = results.model.contributions
    new = write_arrows(tmp_path / "new", per_class=10, seed=1)
    assert (partner.recipe.optimizer, partner.recipe.size) == ("layers_head", 168)
    assert blended.accuracy > alone.accuracy
    found = augtune.predict(results.folder, new, out=tmp_path / "new.csv")
    assert found.model.accuracy >= 90
    assert found.review < found.rows / 3
