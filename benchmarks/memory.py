"""The peak memory of `predict --summary` on a large survey, as each tool exports it.

python benchmarks/memory.py table biigle coralnet coco label-studio ecotaxa

The model is the smallest network, with 40 classes, unless `--run` names another.
"""

import argparse
import csv
import io
import json
import math
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from PIL import Image
from sets import OUT
from walls import PHOTO, wall

import augtune

HERE = OUT / "memory"
CLASSES = [f"Species {number}" for number in range(40)]
POINTS_A_FRAME = 100
_DIFFERENT_PHOTOS = 20
_MEASUREMENTS = 150
"""Columns of numbers, about as many as a ZooScan export has."""
_PRETEND_CORES = "import loky; loky.cpu_count = lambda: {}; "
_COMMAND = "import runpy; runpy.run_module('augtune', run_name='__main__')"


def points(count):
    """A folder of photos, and each point's id, file, class and place."""
    rng = np.random.default_rng(0)
    spots = rng.integers((len(CLASSES), *PHOTO), size=(count, 3)).tolist()
    folder = HERE / "photos"
    folder.mkdir(exist_ok=True)
    for number in range(math.ceil(count / POINTS_A_FRAME)):
        if (path := folder / f"{number}.jpg").exists():
            continue
        if number < _DIFFERENT_PHOTOS:
            wall(rng, PHOTO).save(path)
        else:  # a link spares the disk, and is decoded like any other file
            path.hardlink_to(folder / f"{number % _DIFFERENT_PHOTOS}.jpg")
    return folder, [(n, f"{n // POINTS_A_FRAME}.jpg", *spot) for n, spot in enumerate(spots)]


def write_table(path, header, rows, **dialect):
    with path.open("w", newline="") as file:
        writer = csv.writer(file, **dialect)
        writer.writerow(header.split())
        writer.writerows(rows)
    return path


def write_json(path, content):
    path.write_text(json.dumps(content))
    return path


def table(count):
    folder, spots = points(count)
    rows = ([name, n, CLASSES[label], x, y] for n, name, label, x, y in spots)
    return write_table(folder / "table.csv", "path annotation_id label x y", rows)


def biigle(count):
    (folder, spots), (width, height) = points(count), PHOTO
    header = (
        "annotation_label_id label_id label_name label_hierarchy user_id firstname lastname "
        "image_id filename image_longitude image_latitude shape_id shape_name points attributes "
        "annotation_id created_at"
    )
    about = json.dumps({"size": 8326393, "mimetype": "image/jpg", "width": width, "height": height})
    rows = (
        [
            *(10**7 + n, label, CLASSES[label], f"Biotic > Algae > Red algae > {CLASSES[label]}"),
            *(1, "Annotator", "1", n // POINTS_A_FRAME, name, "", "", 1, "Point", [x, y], about),
            *(2 * 10**7 + n, time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(n))),
        ]
        for n, name, label, x, y in spots
    )
    return write_table(folder / "biigle.csv", header, rows)


def coralnet(count):
    folder, spots = points(count)
    rows = ([name, y, x, CLASSES[label], "annotator"] for _, name, label, x, y in spots)
    return write_table(folder / "coralnet.csv", "Name Row Column Label Annotator", rows)


def coco(count):
    (folder, spots), (width, height) = points(count), PHOTO
    names = dict.fromkeys(name for _, name, *_ in spots)
    content = {
        "images": [{"id": n, "file_name": n, "width": width, "height": height} for n in names],
        "categories": [{"id": label, "name": name} for label, name in enumerate(CLASSES)],
        "annotations": [
            {"id": n, "image_id": name, "category_id": label, "bbox": [x, y, 90, 90], "iscrowd": 0}
            for n, name, label, x, y in spots
        ],
    }
    return write_json(folder / "coco.json", content)


def label_studio(count):
    (folder, spots), (width, height) = points(count), PHOTO
    results = {}
    for n, name, label, x, y in spots:
        value = {"x": 100 * x / width, "y": 100 * y / height, "keypointlabels": [CLASSES[label]]}
        results.setdefault(name, []).append(
            {"id": f"{n:010}", "type": "keypointlabels", "value": value, "origin": "manual"}
            | {"from_name": "label", "to_name": "image", "image_rotation": 0}
            | {"original_width": width, "original_height": height}
        )
    tasks = [{"data": {"image": n}, "annotations": [{"result": r}]} for n, r in results.items()]
    return write_json(folder / "label-studio.json", tasks)


def ecotaxa(count):
    """A ZIP archive with one small file an object."""
    rng, picture = np.random.default_rng(0), io.BytesIO()
    Image.fromarray(noise(rng, 1)[0]).save(picture, "JPEG")
    header = "img_file_name object_id sample_id object_annotation_status object_annotation_category"
    header += "".join(f" object_measure{number}" for number in range(_MEASUREMENTS))
    rows = (
        [
            *(f"{n}.jpg", f"object_{n}", f"sample_{n // 1000}", "validated"),
            *(CLASSES[n % len(CLASSES)], *rng.integers(10**5, size=_MEASUREMENTS).tolist()),
        ]
        for n in range(count)
    )
    with zipfile.ZipFile(HERE / "ecotaxa.zip", "w") as archive:
        archive.write(write_table(HERE / "ecotaxa.tsv", header, rows, delimiter="\t"), "export.tsv")
        for number in range(count):
            archive.writestr(f"{number}.jpg", picture.getvalue())
    return HERE / "ecotaxa.zip"


def noise(rng, count):
    return rng.integers(256, size=(count, 64, 64, 3), dtype=np.uint8)


def small_run():
    labels, out = CLASSES * 10, HERE / "small"
    small = {"network": "cnn8", "weights": "random", "size": 32, "epochs": 4, "trials": 2}
    augtune.train((noise(np.random.default_rng(0), len(labels)), labels), out=out, **small)
    return out


def measure(run, data, options, scratch):
    outputs = ["--out", scratch / "predictions.csv", "--summary", scratch / "cover.csv"]
    program = _PRETEND_CORES.format(options.cores) * bool(options.cores) + _COMMAND
    command = [sys.executable, "-c", program, "predict", run, data, *outputs]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        peak, started = 0, time.perf_counter()
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            if time.perf_counter() - started > 60 * options.minutes:
                process.kill()
                return f"stopped after {options.minutes:g} minutes, peak {peak / 1e9:.2f} GB"
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"predict failed on {data}")
    seconds, classified = time.perf_counter() - started, pd.read_csv(outputs[1]).label.count()
    return f"{classified:,} rows in {seconds:.0f} s, peak {peak / 1e9:.2f} GB"


if __name__ == "__main__":
    writers = (table, biigle, coralnet, coco, label_studio, ecotaxa)
    formats = {each.__name__.replace("_", "-"): each for each in writers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="+", choices=formats)
    parser.add_argument("--run", help="A run whose model to use.")
    parser.add_argument("--regions", type=int, default=200_000)
    parser.add_argument("--cores", type=int, help="Use the threads that this many cores would.")
    parser.add_argument("--minutes", type=float, default=math.inf, help="Stop after this long.")
    given = parser.parse_args()
    HERE.mkdir(parents=True, exist_ok=True)
    chosen = given.run or small_run()
    for name in given.formats:
        with tempfile.TemporaryDirectory() as folder:
            export = formats[name](given.regions)
            print(f"{name}: {measure(chosen, export, given, Path(folder))}", flush=True)
