import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import augtune
from augtune.core.framing import Framing
from augtune.core.model import MODEL_FILE, Model
from augtune.data.records import Held, Record
from augtune.data.reduction import lost_detail
from augtune.prediction.sampling import tiles_of
from augtune.prediction.tiles import sought_classes
from augtune.prediction.triage import Triage
from benchmarks.walls import write_survey
from tests.data import exports
from tests.data.pictures import turned

PHOTO = (2400, 1600)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    return folder, write_survey(folder, 4, PHOTO, seed=3)


def test_small_cracks_in_large_photos_are_found_and_placed(run, survey, tmp_path):
    folder, cracks = shutil.copytree(survey[0], tmp_path / "photos"), survey[1]
    sideways = folder / "crack" / "photo-002.jpg"
    with Image.open(sideways) as upright:
        upright.rotate(90, expand=True).save(sideways, exif=turned(6), quality=92)
    (folder / "crack" / "photo-999.jpg").write_bytes(sideways.read_bytes()[:9000])

    result = augtune.predict(
        run, folder, tiles=True, overlays=tmp_path / "o", out=tmp_path / "p.csv"
    )

    table = pd.read_csv(result.out).set_index("frame")
    assert result.worst == ("crack",)
    assert "truncated" in table.error["photo-999.jpg"]
    assert table.crack[list(cracks)].min() > table.crack[table.given_label == "background"].max()
    for name, (x, y) in cracks.items():
        row = table.loc[name]
        assert row.label == "crack"
        assert row.left <= x <= row.right
        assert row.top <= y <= row.bottom
        with Image.open(row.overlay) as overlay:
            edge = (
                round(row.left * overlay.width / PHOTO[0]),
                round(row.y * overlay.width / PHOTO[0]),
            )
            assert overlay.getpixel(edge) == (230, 40, 0)


def test_a_quick_search_finds_what_a_full_one_does(run, survey, tmp_path):
    folder = shutil.copytree(run / "model", tmp_path / "model")
    model = Model.load(folder / MODEL_FILE)
    member = model.members[0].model_copy(update={"views": (0, 4)})
    model.model_copy(update={"members": (member,)}).save(folder / MODEL_FILE)
    photos = shutil.copytree(survey[0] / "crack", tmp_path / "photos")
    Image.effect_noise((900, 900), 90).save(photos / "strange.png")

    def search(**options):
        result = augtune.predict(folder, photos, tiles=True, out=tmp_path / "p.csv", **options)
        return pd.read_csv(result.out).set_index("frame")

    full, quick = search(), search(quick=True)

    cracked, same = list(survey[1]), ["label", "x", "y", "tiles"]
    assert quick.loc[cracked, same].equals(full.loc[cracked, same])
    assert quick.crack[cracked].tolist() == pytest.approx(full.crack[cracked].tolist(), abs=1e-3)
    unfamiliar = quick.tiles_unfamiliar / quick.tiles
    assert unfamiliar[cracked].max() < 0.5 < unfamiliar["strange.png"]


def test_triage_passes_every_suspect_and_a_sample_of_each_photo():
    suspicion = np.random.default_rng(0).uniform(0, 0.05, 240)
    suspicion[:10], photos = 0.3, np.repeat([0, 1], [200, 40])

    counts = Triage([1]).stands_for(np.c_[1 - suspicion, suspicion], photos)

    assert (counts[:10] == 1).all()
    assert counts[200 + suspicion[200:].argmax()] == 1
    assert np.bincount(photos, counts).tolist() == [200, 40]
    assert np.bincount(photos, counts > 0).tolist() == [10 + 4, 1 + 1]


@pytest.mark.parametrize("export", [exports.voc, exports.table])
def test_photos_without_annotations_are_searched_too(run, tmp_path, export):
    write_survey(tmp_path / "photos", 3, (300, 300), seed=0)
    annotated = tmp_path / "photos" / "crack" / "photo-000.jpg"
    export([(annotated, "crack", 10, 10, 90, 90)], annotated.parent)

    assert augtune.predict(run, annotated.parent, tiles=True, out=tmp_path / "p.csv").rows == 2


@pytest.mark.parametrize("size", [(64, 64), (65, 200), (30, 500), (333, 97)])
def test_tiles_hold_every_half_tile_whole(size):
    frame = Record(Held("photo", lambda: Image.new("RGB", size)))
    corners = np.array([tile.region.corners for tile in tiles_of(frame, 64)])

    for axis, length in enumerate(size):
        starts = np.unique(corners[:, axis])
        assert (starts[0], corners[:, axis + 2].max()) == (0, length)
        assert (np.diff(starts) <= 32).all()


@pytest.mark.parametrize(
    ("classes", "worst", "sought"),
    [
        (("crack", "no_crack"), (), [0]),
        (("Non-cracked", "cracked"), (), [1]),
        (("background", "crack", "rust"), (), [1, 2]),
        (("background", "crack", "rust"), ("Rust",), [2]),
    ],
)
def test_the_worst_classes_are_named_or_evident(classes, worst, sought):
    assert sought_classes(classes, worst, ()) == sought


def test_the_worst_class_is_never_guessed():
    with pytest.raises(augtune.AugtuneError, match="needs --worst"):
        sought_classes(("brick", "plaster"), (), ())


def test_the_lost_detail_is_the_crack():
    photo = np.full((1600, 2400, 3), 180, np.uint8)
    photo[1500:1560, 2300:2303] = 30

    view, original, reduced = lost_detail(Record(Held("a", lambda: photo)), Framing(size=64), 256)

    assert original.min() == 30
    assert min(view.min(), reduced.min()) > 165


def test_inspect_and_the_report_show_what_reduction_loses(survey, tmp_path):
    write_survey(tmp_path / "photos", 16, (400, 300), seed=4)
    quick = {"size": 32, "epochs": 1, "trials": 1, "workers": 1, "group_by": "image"}

    inspection = augtune.inspect(survey[0], out=tmp_path / "sheet.png")
    augtune.train(tmp_path / "photos", out=tmp_path / "run", **quick)

    assert any("--tiles" in warning for warning in inspection.warnings)
    with Image.open(tmp_path / "sheet.png") as sheet:
        assert sheet.height > 4 * 96
    report = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert 'id="reduction"' in report
    assert "--tiles" in report

    # This run held no image out: it can still predict, but knows nothing of its errors.
    assert augtune.predict(tmp_path / "run", survey[0], out=tmp_path / "p.csv").rows == 4
    with pytest.raises(augtune.AugtuneError, match="held out too few"):
        augtune.predict(
            tmp_path / "run", survey[0], out=tmp_path / "p.csv", summary=tmp_path / "s.csv"
        )
