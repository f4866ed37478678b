"""Records to the network's pixels: the one path that training and prediction share."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from augtune.core.arrays import Pixels
from augtune.core.framing import Framing
from augtune.data.decoding import UnreadableError, decode
from augtune.data.geometry import crop_box, place
from augtune.data.overlap import Landmarks, find_landmarks
from augtune.data.records import Picture, Record, Region
from augtune.data.threads import in_threads

T = TypeVar("T")

THUMBNAIL = 32
_SMALLEST_DRAFT = 256
"""JPEGs are never decoded smaller, so that duplicates do not depend on the training size."""
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, slots=True)
class Scene:
    thumbnail: NDArray[Any]
    landmarks: Landmarks | None


@dataclass(frozen=True, slots=True)
class Cut:
    """One record's pixels, and what the search for duplicates needs to know of them."""

    values: NDArray[Any]
    """(size, size, 3) uint8, or float32 with one or three channels for a deep image."""
    full_scale: float | None
    original: tuple[int, int]
    digest: bytes
    thumbnail: NDArray[Any]
    scene: Scene | None
    """The whole frame around a region."""

    def pixels(self, intensity: tuple[float, float] | None) -> Pixels:
        return to_bytes(self.values, self.full_scale, intensity)


def to_bytes(
    values: NDArray[Any], full_scale: float | None, intensity: tuple[float, float] | None
) -> Pixels:
    if full_scale is None:
        return values
    low, high = intensity or (0.0, full_scale)
    scaled = np.rint(np.clip((values - low) / (high - low), 0, 1) * 255).astype(np.uint8)
    return np.repeat(scaled, 3 // scaled.shape[2], axis=2)


@dataclass(frozen=True)
class Upright:
    """A decoded frame, the right way up. Its methods raise `UnreadableError`."""

    planes: list[Image.Image]
    stored_size: tuple[int, int]
    orientation: int
    full_scale: float | None
    reduction: float

    @classmethod
    def of(cls, picture: Picture, framing: Framing, *, for_regions: bool = False) -> Self:
        # Regions come from the full frame, so that none depends on what else was annotated.
        exact = for_regions or framing.resample == "nearest" or framing.footer > 0
        frame = decode(picture, None if exact else max(framing.size, _SMALLEST_DRAFT))
        turn = _TO_UPRIGHT.get(frame.orientation)
        planes = frame.planes if turn is None else [plane.transpose(turn) for plane in frame.planes]
        return cls(
            planes, frame.planes[0].size, frame.orientation, frame.full_scale, frame.reduction
        )

    def crop(self, region: Region | None, framing: Framing) -> list[Image.Image]:
        width, height = self.planes[0].size
        if region:
            placed = place(region, self.stored_size, self.orientation)
            box = crop_box(placed, (width, height), framing)
        elif framing.footer >= height:
            raise UnreadableError(f"--footer {framing.footer} leaves none of its {height} rows")
        elif framing.footer:
            box = (0, 0, width, height - framing.footer)
        else:
            return self.planes
        return [plane.crop(box) for plane in self.planes]

    def pixels(self, region: Region | None, framing: Framing) -> tuple[Pixels, float]:
        """What a trained network sees, and the square root of the area that it came from."""
        planes = self.crop(region, framing)
        values, full_scale = _resized(planes, framing), self.full_scale
        if full_scale:
            low, high = framing.intensity or (0.0, full_scale)
            if not 2 * low - high <= (middle := np.median(values)) <= 2 * high - low:
                raise UnreadableError(
                    f"its values are about {middle:g}, far outside {low:g} to {high:g} as in "
                    "training"
                )
        side = math.sqrt(math.prod(planes[0].size)) * self.reduction
        return to_bytes(values, full_scale, framing.intensity), side

    def overview(self, scale: float, intensity: tuple[float, float] | None) -> Pixels:
        """The whole frame in its own proportions, for a person to look at."""
        width, height = (math.ceil(scale * side) for side in self.planes[0].size)
        values = _as_array(plane.resize((width, height), reducing_gap=2) for plane in self.planes)
        return to_bytes(values, self.full_scale, intensity)


def stream_pixels(
    records: Sequence[Record], framing: Framing
) -> Iterator[tuple[Record, Pixels | str]]:
    """Each record with its pixels, or with the reason that it has none.

    Records come frame by frame, in the order in which the frames first appear.
    """

    def cutter(upright: Upright, _: bool) -> Callable[[Region | None], Pixels]:
        return lambda region: upright.pixels(region, framing)[0]

    for index, pixels in _each_region(records, framing, cutter):
        yield records[index], pixels


def by_frame(records: Sequence[Record]) -> dict[Picture, list[int]]:
    frames: dict[Picture, list[int]] = {}
    for index, record in enumerate(records):
        frames.setdefault(record.image, []).append(index)
    return frames


def cut_records(
    records: Sequence[Record], framing: Framing, *, landmarks: bool = False
) -> Iterator[tuple[int, Cut | str]]:
    """The index and the cut of each record."""

    def cutter(upright: Upright, has_regions: bool) -> Callable[[Region | None], Cut]:
        planes, scene = upright.planes, None
        if has_regions:
            scene = Scene(_shrink(planes), find_landmarks(planes[0]) if landmarks else None)
        return lambda region: _cut(upright, region, framing, scene)

    return _each_region(records, framing, cutter)


def _each_region(
    records: Sequence[Record],
    framing: Framing,
    cutter: Callable[[Upright, bool], Callable[[Region | None], T]],
) -> Iterator[tuple[int, T | str]]:
    """Decode each frame once, and yield each record's index with its result or its fault."""

    def work(indices: list[int]) -> list[tuple[int, T | str]]:
        has_regions = any(records[index].region for index in indices)
        try:
            upright = Upright.of(records[indices[0]].image, framing, for_regions=has_regions)
        except UnreadableError as error:
            return [(index, str(error)) for index in indices]
        cut = cutter(upright, has_regions)
        results: list[tuple[int, T | str]] = []
        for index in indices:
            try:
                results.append((index, cut(records[index].region)))
            except UnreadableError as error:
                results.append((index, str(error)))
        return results

    for results in in_threads(work, by_frame(records).values()):
        yield from results


def _cut(upright: Upright, region: Region | None, framing: Framing, scene: Scene | None) -> Cut:
    planes = upright.crop(region, framing)
    digest = hashlib.sha256(repr(planes[0].size).encode())
    for plane in planes:
        digest.update(plane.tobytes())
    return Cut(
        values=_resized(planes, framing),
        full_scale=upright.full_scale,
        original=(
            round(planes[0].width * upright.reduction),
            round(planes[0].height * upright.reduction),
        ),
        digest=digest.digest(),
        thumbnail=_shrink(planes),
        scene=scene if region else None,
    )


def _resized(planes: list[Image.Image], framing: Framing) -> NDArray[Any]:
    resample = Image.Resampling[framing.resample.upper()]
    return _as_array(plane.resize((framing.size,) * 2, resample) for plane in planes)


def _shrink(planes: list[Image.Image]) -> NDArray[Any]:
    bilinear = Image.Resampling.BILINEAR
    return _as_array(plane.resize((THUMBNAIL,) * 2, bilinear, reducing_gap=3) for plane in planes)


def _as_array(planes: Iterable[Image.Image]) -> NDArray[Any]:
    return np.dstack([np.asarray(plane) for plane in planes])
