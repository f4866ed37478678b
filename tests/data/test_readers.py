import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps

from augtune.core.errors import AugtuneError
from tests.data import exports
from tests.data.exports import BIIGLE_HEADER, as_csv
from tests.data.pictures import (
    catalog,
    class_folders,
    crops,
    dataset,
    look,
    put,
    records,
    texture,
    turned,
)


@pytest.fixture
def frame(tmp_path):
    return put(tmp_path / "f.png", texture(0, (200, 120)))


def report(folder, *shapes, filename="f.png"):
    rows = [(1, "a", "a", filename, shape, points, n) for n, (shape, points) in enumerate(shapes)]
    return put(folder / "report.csv", as_csv(BIIGLE_HEADER, rows))


@pytest.mark.parametrize("write", exports.WRITERS)
def test_every_format_cuts_the_box_that_was_drawn(tmp_path, write):
    frames = [put(tmp_path / f"frames/{n}_leftImg8bit.png", texture(n, (200, 120))) for n in (0, 1)]
    boxes = [(frames[0], "crab", 3, 7, 58, 32), (frames[0], "eel", 150, 85, 200, 120)]
    boxes += [(frames[1], "eel", 21, 11, 36, 96)]
    found = crops(write(boxes, tmp_path / "labels"), images=[tmp_path / "frames"], padding=0)
    for (image, label, *box), (name, pixels) in zip(boxes, found, strict=True):
        assert name == label
        assert np.array_equal(pixels, Image.open(image).crop(box).resize((24, 24), 2))


@pytest.mark.parametrize(
    ("shape", "points", "box"),
    [
        ("Point", [100, 60], (84, 44, 116, 76)),
        ("Point", [199, 2], (168, 0, 200, 32)),
        ("Circle", [50, 40, 10], (38, 28, 62, 52)),
        ("Rectangle", [50, 10, 70, 30, 60, 40, 40, 20], (37, 7, 73, 43)),
        ("Ellipse", [30, 50, 70, 50, 50, 40, 50, 60], (26, 38, 74, 62)),
        ("Ellipse", [30, 50, 50, 40, 70, 50, 50, 60], (26, 38, 74, 62)),
        ("Polygon", [0, 0, 20, 5, 10, 10, 0, 0], (0, 0, 22, 11)),
        ("LineString", [50, 60, 60, 60], (49, 44, 61, 76)),
    ],
)
def test_biigle_shapes(frame, shape, points, box):
    [(_, pixels)] = crops(report(frame.parent, (shape, points)), patch_size=32)
    assert np.array_equal(pixels, Image.open(frame).crop(box).resize((24, 24), 2))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_coordinates_follow_each_tools_view_of_exif(tmp_path, orientation):
    stored = Image.new("RGB", (200, 120))
    stored.paste(texture(1, (40, 20)).point(lambda value: max(value, 1)), (20, 10))
    path = put(tmp_path / "f.png", stored, exif=turned(orientation))
    upright = ImageOps.exif_transpose(Image.open(path))
    (a, b, c, d), (w, h) = upright.getbbox(), upright.size
    put(tmp_path / "f.txt", f"0 {(a + c) / 2 / w} {(b + d) / 2 / h} {(c - a) / w} {(d - b) / h}")
    expected = upright.crop((a, b, c, d)).resize((24, 24), 2)
    assert np.array_equal(crops(tmp_path, padding=0)[0][1], expected)
    biigle = report(tmp_path, ("Polygon", [20, 10, 60, 30]))
    assert np.array_equal(crops(biigle, padding=0)[0][1], expected)


def test_boxes_follow_a_resized_frame_and_refuse_a_different_one(frame):
    export = exports.coco([(frame, "a", 40, 20, 80, 60)], frame.parent)
    put(frame, half := texture(3, (100, 60)))
    assert np.array_equal(
        crops(export, padding=0)[0][1], half.crop((20, 10, 40, 30)).resize((24, 24), 2)
    )
    put(frame, texture(3, (100, 100)))
    assert "annotated at 200 x 120" in crops(export)[0][1]


def test_biigle_zip_with_an_escaped_quote_and_a_climbing_name(frame):
    header = (
        "label_id,label_name,label_hierarchy,filename,shape_name,points,attributes,annotation_id"
    )
    row = '4,a,a,f.png,Point,"[5,6]","{""note"":""2\\" net, torn"",""x"":1}",77'
    with zipfile.ZipFile(path := frame.with_name("r.zip"), "w") as archive:
        archive.writestr("../escaped.csv", f"{header}\n{row}\n")
    [record] = records(path)
    assert (record.annotation_id, record.label_id, str(record.region)) == ("77", "4", "5,6")
    assert not list(frame.parent.parent.rglob("escaped.csv"))


def test_biigle_image_labels_and_video(frame):
    put(frame.with_name("g.png"), texture(1))
    rows = [("f.png", 1, "a"), ("f.png", 1, "a"), ("g.png", 1, "a"), ("g.png", 2, "b")]
    found = look(put(frame.with_name("r.csv"), as_csv("filename,label_id,label_hierarchy", rows)))
    assert found.classes == {"a": 1}
    assert found.skipped[0].reason == "it has several labels: a, b"
    with pytest.raises(AugtuneError, match="video report"):
        catalog(put(frame.with_name("v.csv"), "label_id,label_hierarchy,video_filename\n1,a,v.mp4"))


def test_coralnet_rows_are_y_and_machine_labels_are_only_predicted(frame):
    rows = [("f.png", "x", 10, 150, "Sand", "ann"), ("f.png", "x", 20, 30, "Coral", "robot")]
    path = put(frame.with_name("c.csv"), as_csv("Name,Site,Row,Column,Label code,Annotator", rows))
    assert [(r.label, str(r.region)) for r in records(path)] == [("Sand", "150,10"), ("", "30,20")]
    assert look(path).left_out == {"machine labels": 1}
    assert "no Annotator" in look(put(path, "Name,Row,Column,Label\nf.png,1,2,Sand")).warnings[0]


def test_ecotaxa_archive(tmp_path, frame):
    lines = [
        "# exported",
        "img_file_name img_rank object_id object_annotation_category "
        "object_annotation_status sample_id",
        "[t] [f] [t] [t] [t] [t]",
        "1b.png 1,0 o1 tête<Copépode validated s1",
        "1a.png 0,0 o1 tête<Copépode validated s1",
        "2.png 0 o2 tête<Salpe validated s2",
        "3.png 0 o3 tête<Salpe predicted s2",
    ]
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("a/ecotaxa.tsv", "\n".join(lines).replace(" ", "\t").encode("latin-1"))
        for name in ("1a", "1b", "2", "3"):
            archive.write(frame, f"a/{name}.png")
    found = catalog(path)
    assert [(r.image.name, r.label, r.group) for r in found.records] == [
        ("1a.png", "Copépode > tête", "s1"),
        ("2.png", "Salpe > tête", "s2"),
    ]
    assert found.findings.left_out["objects that are not validated"] == 1
    expected = Image.open(frame).crop((0, 0, 200, 90)).resize((24, 24), 2)
    assert np.array_equal(crops(path, footer=30)[0][1], expected)


def test_any_column_of_an_ecotaxa_export_can_group(tmp_path):
    rows = ["img_file_name object_id object_annotation_category object_station sample_id"]
    for number in range(2):
        put(tmp_path / f"{number}.png", texture(number))
        rows.append(f"{number}.png o{number} salp station{number} s")
    export = put(tmp_path / "export.tsv", "\n".join(rows).replace(" ", "\t"))
    found = records(export, group_column="Object Station")
    assert [record.group for record in found] == ["station0", "station1"]
    with pytest.raises(AugtuneError, match="object_station"):
        records(export, group_column="object_staton")


def test_yolo_polygons_scores_and_splits(tmp_path):
    for seed, split in enumerate(("train", "valid")):
        put(tmp_path / f"images/{split}/a.jpg", texture(seed))
        put(tmp_path / f"labels/{split}/a.txt", "1 .1 .2 .5 .2 .3 .9\n0 .5 .5 .2 .2 .87\n")
    put(tmp_path / "data.yaml", "names:\n  0: crab\n  1: no")
    found = catalog(tmp_path)
    assert [(r.label, str(r.region), r.split, r.image.parent.name) for r in found.records] == [
        ("no", "0.1,0.2,0.5,0.9", "train", "train"),
        ("no", "0.1,0.2,0.5,0.9", "val", "valid"),
    ]
    assert found.findings.left_out["machine labels"] == 2


def test_label_studio_rotation_choices_and_cancelled_work(frame):
    box = {"x": 50, "y": 25, "width": 20, "height": 10, "rotation": 90, "rectanglelabels": ["a"]}
    drawn = {"type": "rectanglelabels", "value": box, "original_width": 200, "original_height": 120}
    chosen = {"type": "choices", "value": {"choices": ["b"]}}
    tasks = [
        {"data": {"photo": "http://example.org/f.png"}, "annotations": [{"result": [drawn]}]},
        {
            "data": {"image": "f.png"},
            "annotations": [{"result": [chosen]}, {"result": [drawn], "was_cancelled": True}],
        },
    ]
    (first, pixels), (second, _) = crops(
        put(frame.with_name("t.json"), json.dumps(tasks)), padding=0
    )
    assert (first, second) == ("a", "b")
    assert np.array_equal(pixels, Image.open(frame).crop((88, 30, 100, 70)).resize((24, 24), 2))


def test_voc_with_flagged_defects_and_a_damaged_file(frame):
    box = "<bndbox><xmin>{}</xmin><ymin>1</ymin><xmax>90</xmax><ymax>50</ymax></bndbox>"
    flags = "<Defect><Crack>1</Crack><Rust>{}</Rust></Defect>"
    items = [
        f"<object><name>defect</name>{box.format(n)}{flags.format(n)}</object>" for n in (0, 1)
    ]
    put(frame.with_suffix(".xml"), f"<annotation>{''.join(items)}</annotation>")
    put(frame.with_name("g.xml"), "<annotation><obj")
    found = look(frame.parent)
    assert found.classes == {"Crack": 1}
    assert [each.reason[:18] for each in found.skipped] == [
        "it has several lab",
        "its XML is damaged",
    ]


def test_coco_ids_are_local_to_their_file(frame):
    first = exports.coco([(frame, "crab", 0, 0, 9, 9)], frame.parent / "one")
    second = exports.coco([(frame, "eel", 9, 9, 30, 30)], frame.parent / "two")
    assert catalog([first, second], images=[frame.parent]).class_counts == {"crab": 1, "eel": 1}


def test_background_avoids_every_box(frame):
    boxes = [(frame, "a", 10, 10, 40, 40), (frame, "unwanted", 100, 0, 130, 110)]
    found = catalog(exports.coco(boxes, frame.parent), background=3, classes=["a"])
    assert found.class_counts == {"a": 1, "background": 3}
    occupied = np.zeros((120, 200), int)
    for a, b, c, d in [boxes[1][2:], *(map(int, r.region.corners) for r in found.records)]:
        occupied[b:d, a:c] += 1
    assert occupied.max() == 1


def test_hidden_files_split_names_and_a_class_missing_from_a_split(tmp_path):
    root = tmp_path / ".cache" / "v1.2"
    class_folders(root, {"Train/étoile": 8, "Train/ウニ": 8, "Validation/ウニ": 2})
    for name in ("Train/ウニ/._x.jpg", "Train/.ipynb_checkpoints/a.png", "__MACOSX/a/b.png"):
        put(root / name, b"junk")
    put(root / "Train/étoile/LOUD.JPG", texture(99))
    data = dataset(root)
    assert data.classes == ("étoile", "ウニ")
    assert data.labels[data.splits == "val"].tolist() == [1, 1]
    assert (data.splits == "train").sum() == 17
    assert data.warnings == ("The val split has no images of étoile.",)


def test_stray_files_do_not_disturb_class_folders(tmp_path):
    expected = dataset(class_folders(tmp_path, {"a": 8, "b": 8})).fingerprint
    for suffix in ("txt", "xml", "json", "csv", "xlsx", "zip", "yaml", "mp4"):
        put(tmp_path / f"a/junk.{suffix}", np.random.default_rng(0).bytes(3000))
        put(tmp_path / f"notes.{suffix}", "taken: in May")
    put(tmp_path / "labels.csv", "file,label\na0.png,x")
    assert dataset(tmp_path).fingerprint == expected
    assert "labels.csv, give that file as DATA" in dataset(tmp_path).warnings[-1]


def test_a_zip_of_class_folders_equals_the_folder(tmp_path):
    root = class_folders(tmp_path / "set", {"a": 8, "test": 8})
    with zipfile.ZipFile(path := tmp_path / "set.zip", "w") as archive:
        for file in root.rglob("*.png"):
            archive.write(file, file.relative_to(tmp_path))
    assert dataset(path).classes == ("a", "test")
    assert dataset(path).fingerprint == dataset(root).fingerprint


def test_an_archive_that_unpacks_past_the_limit_is_refused_unread(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "set.zip", "w") as archive:
        archive.writestr("a/1.png", "x")
        archive.getinfo("a/1.png").file_size = 60 * 2**30
    with pytest.raises(AugtuneError, match="the limit is 50 GB"):
        catalog(path)


def test_data_in_memory_equals_the_same_files(tmp_path):
    root = class_folders(tmp_path, {"a": 8, "b": 8})
    paths = sorted(root.rglob("*.png"))
    images, labels = [Image.open(path) for path in paths], [path.parent.name for path in paths]
    arrays = np.stack(images)

    class Examples:
        classes = ("a", "b")

        def __len__(self):
            return len(arrays)

        def __getitem__(self, index):
            return arrays[index].transpose(2, 0, 1), np.int64(index // 8)

    expected = dataset(root).fingerprint
    for data in (
        (arrays, np.array(labels)),
        (images, labels),
        (paths, labels),
        list(zip(images, labels, strict=True)),
        Examples(),
        pd.DataFrame({"Path": paths, "Label": labels}, index=range(16, 0, -1)),
        pd.DataFrame({"image": pd.Series(list(arrays)), "label": labels}),
    ):
        assert dataset(data).fingerprint == expected
    for scaled in (arrays / 255, arrays.astype(int)):
        assert (
            np.abs(dataset((scaled, labels)).pixels - dataset(root).pixels.astype(int)).max() <= 1
        )
    assert [record.label for record in records(arrays)] == [""] * 16


def test_unlabelled_input_is_read_for_prediction_only(tmp_path):
    paths = [put(tmp_path / f"{n}.png", texture(n)) for n in range(2)]
    put(tmp_path / "predictions.csv", "path,label,confidence\n0.png,a,0.9")
    for data in (tmp_path, paths, put(tmp_path / "list.csv", "file\n0.png\n1.png")):
        assert [(r.image, r.label) for r in records(data)] == [(path, "") for path in paths]
        with pytest.raises(AugtuneError, match="no labelled images"):
            catalog(data)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", "junk", "Cannot open the archive"),
        ("a.xlsx", "junk", "Cannot read the workbook"),
        ("a.json", '{"images": [', "JSON is damaged"),
        ("a.json", '{"images": [], "annotations": []}', "'categories' is missing"),
        ("a.json", "[1]", "Found no images"),
        ("a.csv", "", "it is empty"),
        ("a.csv", "path,label\n", "no rows"),
        ("a.csv", "path,label\nx.png,a", "--images"),
        ("a.csv", "path,label,split\nx.png,a,dev", "must be train, val, test or empty, got 'dev'"),
        ("a.csv", "path,label,x,y\nx.png,a,40,1.500", "may mark thousands or decimals"),
        ("a.csv", "path,label,x,y\nx.png,a,4,far", "row 2 of .* 'far' is not a number"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, name, content, message):
    with pytest.raises(AugtuneError, match=message):
        catalog(put(tmp_path / name, content))
