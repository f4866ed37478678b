"""Generated photos of walls, some with one small crack, and a table of boxes around the cracks."""

import csv

import cv2
import numpy as np
from PIL import Image, ImageDraw

BOX = 128
"""Side in pixels of the box that an annotator would draw around a crack."""

PHOTO = (5472, 3648)
"""A drone's 20 megapixels."""


def wall(rng, size):
    """Grainy plaster with uneven light, stains and straight joints."""
    width, height = size
    light = rng.normal(rng.uniform(140, 190), 7, (height // 160 + 2, width // 160 + 2))
    grey = cv2.resize(light.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    grain = rng.standard_normal((height // 3, width // 3), np.float32)
    grey += 6 * cv2.resize(grain, size)
    for _ in range(width * height // 60_000):
        centre, radii = rng.integers(size).tolist(), rng.integers(3, 12, 2).tolist()
        cv2.ellipse(grey, centre, radii, 0, 0, 360, float(rng.uniform(90, 140)), -1)
    grey[np.arange(height) % 300 < 4] -= 30
    tint = rng.uniform(0.92, 1.0, 3)
    return Image.merge("RGB", [Image.fromarray(cv2.convertScaleAbs(grey, alpha=t)) for t in tint])


def add_crack(photo, rng):
    """Draw a jagged line 3 pixels wide and about 60 long, and return its middle."""
    middle = rng.integers(BOX, np.subtract(photo.size, BOX))
    angles = rng.uniform(0, np.pi) + rng.normal(0, 0.5, 9)
    path = np.cumsum(8 * np.c_[np.cos(angles), np.sin(angles)], axis=0)
    corners = path - path.mean(axis=0) + middle
    ImageDraw.Draw(photo).line(corners.ravel().tolist(), (55, 50, 48), 3)
    return middle.tolist()


def write_survey(folder, photos, size, seed):
    """Every other photo has a crack. Returns the middle of each crack by file name."""
    rng, cracks = np.random.default_rng(seed), {}
    for number in range(photos):
        photo, name = wall(rng, size), f"photo-{number:03}.jpg"
        if number % 2 == 0:
            cracks[name] = add_crack(photo, rng)
        path = folder / ("crack" if name in cracks else "background") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        photo.save(path, quality=88)
    return cracks


def write_annotated(folder, photos, size, seed, cracks_a_photo=3):
    """Returns a table of boxes, none of them quite centred on its crack."""
    rng, rows = np.random.default_rng(seed), []
    folder.mkdir(parents=True)
    for number in range(photos):
        photo, name = wall(rng, size), f"wall-{number:03}.jpg"
        for _ in range(cracks_a_photo):
            corner = np.subtract(add_crack(photo, rng), BOX // 2) + rng.integers(-30, 31, 2)
            rows.append([name, "crack", 7, 100 + len(rows), *corner, *corner + BOX])
        photo.save(folder / name, quality=88)
    header = ["path", "label", "label_id", "annotation_id", "xmin", "ymin", "xmax", "ymax"]
    with (folder / "boxes.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return folder / "boxes.csv"
