"""A photo's tiles as one finding."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path, PurePath

import cv2

from augtune.core.digest import digest
from augtune.core.errors import AugtuneError
from augtune.core.framing import Framing
from augtune.data.labels import folded
from augtune.data.pixels import Upright
from augtune.data.records import Region, some
from augtune.prediction.decisions import Row, Threshold, class_index
from augtune.reporting.png import check_destination, save_png

TILE_COLUMNS = ("tiles", "tiles_found", "tiles_unfamiliar", "overlay")

_ALL_IS_WELL = {"background", "clean", "functional", "good", "healthy", "intact", "negative"}
_ALL_IS_WELL |= {"normal", "ok", "sound", "undamaged", "no defect", "no damage"}
_OVERLAY_SIDE = 1600
_FOUND, _WORST, _EDGE = (255, 214, 0), (230, 40, 0), (0, 0, 0)


def sought_classes(
    classes: Sequence[str], worst: Sequence[str], thresholds: Sequence[Threshold]
) -> list[int]:
    """Those that the user named, or else all but a class whose name says that all is well."""
    named = worst or [each.name for each in thresholds]
    names = [re.sub(r"[\s_-]+", " ", folded(name)) for name in classes]
    harmless = _ALL_IS_WELL | {no + n for no in ("no ", "no", "non ", "not ", "un") for n in names}
    sought = sorted({class_index(name, classes) for name in named}) or [
        index for index, name in enumerate(names) if name not in harmless
    ]
    if not 0 < len(sought) < len(classes):
        raise AugtuneError(
            "--tiles needs --worst to name the classes to look for, and at least one other class "
            f"for tiles that show none. The model has {some(classes, 40)}. If it lacks such a "
            "class, train it again with --background 5."
        )
    return sought


def worst_tiles(
    rows: Iterable[Row], sought: list[int], framing: Framing, overlays: Path | None
) -> Iterator[Row]:
    """For each photo, the tile likeliest to be of a sought class, among those labelled so."""

    def badness(row: Row) -> tuple[bool, bool, float]:
        shares = row.look.probabilities
        suspicion = 0.0 if shares is None else float(shares[sought].sum())
        return row.label in sought, row.look.stands_for > 0, suspicion

    for _, of_photo in groupby(rows, key=lambda row: row.look.record.image):
        tiles = list(of_photo)
        # A photo with a tile that could not be searched must not pass as sound.
        failed = next((row for row in tiles if row.label is None), None)
        worst = max(tiles, key=badness)
        found = [row for row in tiles if row.label in sought]
        if failed and not found:
            yield failed._replace(more=("",) * len(TILE_COLUMNS))
            continue
        picture = _draw(worst, found, framing, overlays) if overlays else ""
        unfamiliar = sum(row.look.stands_for for row in tiles if row.look.unfamiliar)
        yield worst._replace(more=(len(tiles), len(found), unfamiliar, str(picture)))


def _draw(worst: Row, found: Sequence[Row], framing: Framing, folder: Path) -> Path:
    record = worst.look.record
    # Photos in different folders often share a name.
    stem = re.sub(r"[^\w.-]", "_", PurePath(record.frame).stem)[:100]
    path = folder / f"{stem}-{digest(record.frame)[:8]}.png"
    check_destination(path)
    frame = Upright.of(record.image, framing, for_regions=True)
    scale = min(1.0, _OVERLAY_SIDE / max(frame.planes[0].size))
    canvas = frame.overview(scale, framing.intensity).copy()

    def outline(region: Region | None, colour: tuple[int, int, int], width: int) -> None:
        assert region is not None
        left, top, right, bottom = (round(scale * value) for value in region.corners)
        cv2.rectangle(canvas, (left, top), (right - 1, bottom - 1), colour, width)

    for row in found:
        outline(row.look.record.region, _FOUND, 1)
    if found:
        outline(record.region, _EDGE, 6)
        outline(record.region, _WORST, 3)
    save_png(path, canvas)
    return path
