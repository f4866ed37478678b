import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from sklearn import metrics

import augtune
from augtune.core.model import MODEL_FILE
from augtune.core.options.data import DataOptions
from augtune.core.reference import REFERENCE_FILE, Reference
from augtune.data.catalog import read_catalog
from augtune.data.dataset import load_dataset
from augtune.learn.classifier import Classifier
from augtune.prediction.decisions import FOR_RECALL, OVERSIZED, UNFAMILIAR, UNSURE
from benchmarks.walls import add_crack, wall, write_survey
from tests.data.pictures import texture
from tests.examples import run_program


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    """New patches at the scale of training, and one class that the model never saw."""
    folder, rng = tmp_path_factory.mktemp("crops"), np.random.default_rng(1)
    for name in ("background", "Crack", "confetti"):
        (folder / name).mkdir()
        for number in range(20):
            photo = texture(number, (300, 300)) if name == "confetti" else wall(rng, (300, 300))
            x, y = add_crack(photo, rng) if name == "Crack" else (150, 150)
            photo.crop((x - 77, y - 77, x + 77, y + 77)).save(folder / name / f"{number}.jpg")
    return folder


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    write_survey(folder, 3, (900, 700), seed=2)
    return folder


def edited(run, folder, change):
    shutil.copytree(run / "model", folder)
    model = json.loads((folder / MODEL_FILE).read_text())
    change(model)
    (folder / MODEL_FILE).write_text(json.dumps(model))
    return folder


def test_regions_are_cut_as_in_training_and_keep_their_identity(run, boxes, tmp_path):
    given = pd.read_csv(boxes).sample(frac=1, random_state=0)
    classifier = Classifier.load(run / "model")
    dataset = load_dataset(read_catalog(boxes, DataOptions(background=6)), size=64)
    with torch.no_grad():
        expected = classifier(torch.from_numpy(dataset.pixels[given.index])).numpy()

    result = augtune.predict(run, given, images=boxes.parent, out=tmp_path / "p.csv")

    table = pd.read_csv(result.out)
    assert list(table)[:5] == ["path", "label", "confidence", "background", "crack"]
    assert table[["background", "crack"]].to_numpy() == pytest.approx(expected, abs=0.05)
    kept = ["frame", "annotation_id", "given_label_id", "left", "top", "right", "bottom"]
    names = ["path", "annotation_id", "label_id", "xmin", "ymin", "xmax", "ymax"]
    assert table[kept].to_numpy().tolist() == given[names].to_numpy().tolist()
    assert set(table.label_id[table.label == "crack"]) == {7}
    assert "flatters" in result.summary()


def test_labelled_input_is_scored_and_strangers_are_flagged(run, crops, tmp_path):
    result = augtune.predict(run, crops, out=tmp_path / "p.csv")

    table = pd.read_csv(result.out, keep_default_na=False)
    strange, known = table[table.given_label == "confetti"], table[table.given_label != "confetti"]
    truth, score = known.given_label.str.lower(), result.model
    assert score.accuracy == pytest.approx(
        100 * metrics.balanced_accuracy_score(truth, known.label)
    )
    assert 60 < score.low < score.accuracy <= score.high
    assert np.array_equal(score.confusion, metrics.confusion_matrix(truth, known.label))
    precision = metrics.precision_score(truth, known.label, average=None)
    assert [each.precision for each in score.per_class] == pytest.approx(100 * precision)
    assert result.unseen_classes == {"confetti": 20}
    assert set(strange.review) == {UNFAMILIAR}
    assert (known.review != "").mean() <= 0.25
    assert "flatters" not in result.summary()


def test_confidence_and_recall_move_rows_to_review(run, crops, tmp_path):
    result = augtune.predict(
        run, crops, out=tmp_path / "p.csv", min_confidence=0.97, recall="crack=0.96"
    )

    table, (threshold,) = pd.read_csv(result.out, keep_default_na=False), result.thresholds
    scored = Reference.load(run / "model").scored
    assert np.mean(scored.probabilities[scored.labels == 1, 1] >= threshold.probability) >= 0.96
    assert (table.label == "crack").equals(table.crack >= min(threshold.probability, 0.5))
    assert table.review.str.contains(UNSURE).equals(table.confidence < 0.97)
    assert table.review.str.contains(FOR_RECALL).equals(table.confidence < 0.5)


def test_an_unreadable_file_is_a_row_with_its_reason(run, crops, tmp_path, read):
    folder = shutil.copytree(crops / "background", tmp_path / "new")
    (folder / "broken.jpg").write_bytes(b"not a picture")
    wall(np.random.default_rng(0), (900, 700)).save(folder / "frame.jpg")

    finished = run_program("predict", run, folder, out=tmp_path / "p.csv")

    *good, broken, frame = read(tmp_path / "p.csv")
    assert finished.returncode == 0
    assert "Classifying" in finished.stderr
    assert [bool(row["label"]) for row in (*good, broken, frame)] == [True] * 20 + [False] * 2
    assert "not an image" in broken["error"]
    assert "--tiles" in frame["error"]


def test_points_give_cover_by_frame_and_survey(run, frames, tmp_path):
    options = {"points": 40, "out": tmp_path / "p.csv", "summary": tmp_path / "cover.csv"}
    one = next(frames.rglob("*.jpg"))
    alone = pd.read_csv(augtune.predict(run, one, **options).out)

    result = augtune.predict(run, frames, **options)

    table, cover = pd.read_csv(result.out), pd.read_csv(result.summary_file)
    assert table.groupby("path").size().tolist() == [40] * 3
    assert np.array_equal(table[table.path == str(one)][["x", "y"]], alone[["x", "y"]])
    assert cover.level.tolist() == ["survey"] * 2 + ["frame"] * 6
    assert cover["count"][:2].tolist() == [result.counts["background"], result.counts["crack"]]
    assert cover.groupby("name").cover.sum().tolist() == pytest.approx([100] * 4, abs=0.02)
    assert ((cover.low <= cover.cover) & (cover.cover <= cover.high)).all()
    assert result.cover[0].cover > 85


def test_cover_leaves_out_a_frame_that_cannot_be_read(run, frames, tmp_path):
    options = {"points": 10, "out": tmp_path / "p.csv", "summary": tmp_path / "cover.csv"}
    folder = shutil.copytree(frames, tmp_path / "frames")
    expected = pd.read_csv(augtune.predict(run, folder, **options).summary_file)
    (folder / "0 broken.jpg").write_bytes(b"not a picture")

    result = augtune.predict(run, folder, **options)

    assert result.rows == 31
    assert pd.read_csv(result.summary_file).equals(expected)


def test_tables_written_among_the_images_are_not_read_back_as_labels(run, frames, tmp_path):
    folder = shutil.copytree(frames / "crack", tmp_path / "survey")
    options = {"points": 5, "out": folder / "p.csv", "summary": folder / "cover.csv"}

    assert augtune.predict(run, folder, **options) == augtune.predict(run, folder, **options)


def test_a_model_of_ready_made_crops_doubts_a_large_photo(run, frames, tmp_path):
    model = edited(run, tmp_path / "model", lambda model: model["framing"].update(subject="images"))

    result = augtune.predict(model, frames, out=tmp_path / "p.csv")

    assert result.reasons[OVERSIZED] == 3
    assert "--tiles" in result.summary()


def test_class_names_stay_text_and_never_take_a_columns_name(run, crops, tmp_path, read):
    names = {"classes": ["=1+1", "label"], "labels": []}
    model = edited(run, tmp_path / "model", lambda model: model.update(names))

    augtune.predict(model, crops / "background" / "0.jpg", out=tmp_path / "p.csv")

    (row,) = read(tmp_path / "p.csv")
    assert list(row) == ["path", "label", "confidence", "'=1+1", "class_label", "review", "error"]
    assert row["label"] == "'=1+1"


def test_images_in_memory_give_what_their_files_do(run, crops, tmp_path):
    files = sorted(crops.glob("Crack/*"))[:4]
    images = [np.asarray(Image.open(file)) for file in files]

    held = augtune.predict(run, (images, ["crack"] * 4), out=tmp_path / "held.csv")
    stored = augtune.predict(run, files, out=tmp_path / "stored.csv")

    assert pd.read_csv(held.out).crack.equals(pd.read_csv(stored.out).crack)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "whole frame .* --points N .* --tiles"),
        ({"tiles": True, "points": 5}, "not both"),
        ({"points": 0}, "--points: .* got 0"),
        ({"points": 5, "worst": "crack"}, "--worst needs --tiles"),
        ({"points": 5, "quick": True}, "--quick needs --tiles"),
        ({"tiles": True, "worst": "crak"}, "Did you mean crack"),
        ({"tiles": True, "worst": "crack,background"}, "at least one other class"),
        ({"tiles": True, "summary": "s.csv"}, "overlapping"),
        ({"recall": "crack=95"}, "between 0 and 1.* got 'crack=95'"),
        ({"recall": "crack=0.999"}, "at least 999 held-out images"),
        ({"min_confidence": 90}, "--min-confidence: .* got 90"),
        ({"summary": "p.csv"}, "must differ"),
        ({"out": "p.xlsx"}, "ends in .csv"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(run, frames, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(augtune.AugtuneError, match=cause):
        augtune.predict(run, frames, **{"out": "p.csv"} | options)

    assert not list(tmp_path.iterdir())


def test_nothing_of_the_users_is_overwritten(run, crops, tmp_path):
    mine = tmp_path / "mine.csv"
    mine.write_text("path,label,confidence\na.jpg,crack,sure\n")
    earlier = augtune.predict(run, crops / "Crack", out=tmp_path / "p.csv").out
    before = mine.read_bytes(), earlier.read_bytes()

    for data, options in (
        (crops, {"out": mine}),
        (crops, {"out": earlier, "summary": mine}),
        (crops, {"out": tmp_path / "new.csv", "summary": earlier}),
        (earlier, {"out": earlier}),
    ):
        with pytest.raises(augtune.AugtuneError, match="Choose another"):
            augtune.predict(run, data, **options)

    assert (mine.read_bytes(), earlier.read_bytes()) == before


@pytest.mark.parametrize("name", [REFERENCE_FILE, "network-1.safetensors"])
def test_a_damaged_model_is_named(run, crops, tmp_path, name):
    folder = shutil.copytree(run / "model", tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:500])

    with pytest.raises(augtune.AugtuneError, match=f"{name} is missing or damaged"):
        augtune.predict(folder, crops, out=tmp_path / "p.csv")


def test_the_report_shows_accuracy_against_the_share_reviewed(run):
    assert "--min-confidence 0.9" in (run / "report.html").read_text(encoding="utf-8")
    assert "Images reviewed" in (run / "figures" / "review.svg").read_text(encoding="utf-8")
