import json
import runpy
import shutil

import numpy as np
import onnxruntime
import pandas as pd
import pytest
import torch
from PIL import Image

import augtune
from augtune.core.model import MODEL_FILE, Model
from augtune.learn.classifier import Classifier
from benchmarks.walls import add_crack, wall
from tests.examples import TINY


def test_onnx_agrees_with_predict(run, tmp_path):
    folder, rng = shutil.copytree(run / "model", tmp_path / "model"), np.random.default_rng(0)
    model = Model.load(folder / MODEL_FILE)
    member = model.members[0].model_copy(update={"views": (0, 1, 4, 7)})
    model.model_copy(update={"members": (member,), "temperature": 2.0}).save(folder / MODEL_FILE)
    files = [tmp_path / f"{number}.png" for number in range(7)]
    for file in files:
        photo = wall(rng, (300, 300))
        x, y = (add_crack(photo, rng) + rng.integers(-100, 100, 2)).tolist()
        photo.crop((x - 70, y - 80, x + 70, y + 80)).save(file)

    exported = augtune.export(folder, to="onnx", out=tmp_path / "out" / "model.onnx").out

    session = onnxruntime.InferenceSession(exported)
    about = session.get_modelmeta().custom_metadata_map
    size = (int(about["input_size"]),) * 2
    images = np.stack([Image.open(file).resize(size, Image.Resampling.BILINEAR) for file in files])
    (found,) = session.run(["probabilities"], {"images": images})
    table = pd.read_csv(augtune.predict(folder, files, out=tmp_path / "p.csv").out)
    with torch.no_grad():
        exact = Classifier.load(folder)(torch.from_numpy(images)).numpy()
    assert found == pytest.approx(exact, abs=1e-4)
    assert found == pytest.approx(table[json.loads(about["classes"])].to_numpy(), abs=0.05)
    assert session.run(None, {"images": images[:1]})[0] == pytest.approx(found[:1], abs=1e-5)
    assert list(exported.parent.iterdir()) == [exported]
    assert b"augtune" in exported.read_bytes()[:64]
    assert b"site-packages" not in exported.read_bytes()


def test_onnx_holds_a_head_on_many_layers(arrows, tmp_path):
    recipe = TINY.changed(network="test_vit", optimizer="layers_head")
    run = augtune.train(arrows, out=tmp_path, policy="none", recipe=recipe, trials=2, workers=1)
    images = np.stack([Image.open(file) for file in sorted(arrows.glob("*/00[0-3].png"))])

    exported = augtune.export(run.folder, to="onnx", out=tmp_path / "model.onnx").out

    (found,) = onnxruntime.InferenceSession(exported).run(None, {"images": images})
    with torch.no_grad():
        exact = Classifier.load(run.folder / "model")(torch.from_numpy(images)).numpy()
    assert found == pytest.approx(exact, abs=1e-3)
    assert found.argmax(axis=1).tolist() == [0] * 4 + [1] * 4


def test_an_exported_policy_runs_and_edits_to_it_are_kept(run, tmp_path):
    out = tmp_path / "policy.py"
    augtune.export(run, to="torchvision", out=out)
    augtune.export(run, to="torchvision", out=out)
    assert runpy.run_path(str(out))["transform"](Image.new("RGB", (9, 9))).size == (9, 9)
    out.write_text(edited := out.read_text() + "# mine\n")

    with pytest.raises(augtune.AugtuneError, match="may hold your edits"):
        augtune.export(run, to="torchvision", out=out)

    assert out.read_text() == edited


@pytest.mark.parametrize(
    ("folder", "to", "name", "cause"),
    [
        ("", "jax", "a.py", "--to: .*'onnx', got 'jax'"),
        ("", "onnx", "a.py", "ends in .onnx"),
        ("", "onnx", "mine.onnx", "not exported by augtune"),
        ("trials", "onnx", "a.onnx", "holds no model"),
        ("nowhere", "keras", "a.py", "does not exist"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(run, tmp_path, folder, to, name, cause):
    (tmp_path / "mine.onnx").write_text("mine")

    with pytest.raises(augtune.AugtuneError, match=cause):
        augtune.export(run / folder, to=to, out=tmp_path / name)

    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
