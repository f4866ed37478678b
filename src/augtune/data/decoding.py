"""Any supported image, as 8-bit RGB or, where it is deeper, as its own numbers."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from augtune.data.files import Member, read_bytes
from augtune.data.limits import MAX_PIXELS
from augtune.data.records import Held, Missing, Picture

pillow_heif.register_heif_opener()
# MAX_PIXELS takes the place of Pillow's warning, which real mosaics would set off.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# A photo in one block goes back to the system when freed. In Pillow's blocks of 16 MB, each thread
# that has decoded one would keep its memory.
Image.core.set_block_size(2**30)  # type: ignore[attr-defined]

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM", "HEIF", "GIF")
_DEEP_GREY = ("I", "F")
_TOO_LARGE = f"it has more than {MAX_PIXELS // 10**6} megapixels, which is the limit"


class UnreadableError(Exception):
    """One image or region cannot be used; the message says why."""


@dataclass(frozen=True)
class Frame:
    """A decoded image as it is stored, before EXIF rotation."""

    planes: list[Image.Image]
    """One RGB image, or one float image for each channel of a deep one."""
    orientation: int = 1
    full_scale: float | None = None
    """White for a deep image's type: 65535 or 1."""
    reduction: float = 1.0
    """How many times smaller than the file it was decoded."""


@contextmanager
def opened(picture: Picture) -> Iterator[Image.Image]:
    """The image with only its header read. Any fault inside the block makes it unreadable."""
    if isinstance(picture, Missing):
        raise UnreadableError(picture.reason)
    if isinstance(picture, Held):
        raise UnreadableError("it is not a file")
    try:
        source = io.BytesIO(read_bytes(picture)) if isinstance(picture, Member) else picture
        with Image.open(source, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UnreadableError(_TOO_LARGE)
            yield image
    except Image.DecompressionBombError as error:
        raise UnreadableError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise UnreadableError("it is not an image in a supported format") from error
    except Exception as error:  # decoders raise almost any type on a damaged file
        raise UnreadableError(getattr(error, "strerror", None) or str(error)) from error


def orientation_of(image: Image.Image) -> int:
    value = image.getexif().get(ExifTags.Base.Orientation)
    return value if isinstance(value, int) and 1 <= value <= 8 else 1


def measure(picture: Picture) -> tuple[tuple[int, int], int]:
    """Stored size and EXIF orientation, from the header where that is enough."""
    with suppress(UnreadableError), opened(picture) as image:
        if image.format in ("JPEG", "MPO"):  # drones save a JPEG with a preview as MPO
            return image.size, orientation_of(image)
        if "exif" not in image.info:  # TIFF sizes are upright already
            return image.size, 1
    frame = decode(picture)
    return frame.planes[0].size, frame.orientation


def decode(picture: Picture, at_least: int | None = None) -> Frame:
    """Decode a picture; a JPEG may come out smaller, down to `at_least` pixels a side."""
    if isinstance(picture, Held):
        return _from_memory(picture.fetch())
    try:
        with opened(picture) as image:
            if _is_deep_colour(image):
                return _from_array(_read_deep_colour(picture))
            width = image.width
            drafted = image.draft(None, (at_least, at_least)) if at_least else None
            image.load()
            return _from_pillow(image, width / drafted[1][2] if drafted else 1.0)
    except UnreadableError as error:
        is_tiff = not isinstance(picture, Missing) and picture.suffix.lower().startswith(".tif")
        if is_tiff and isinstance(error.__cause__, UnidentifiedImageError):
            return _from_array(_read_deep_colour(picture))
        raise


def _is_deep_colour(image: Image.Image) -> bool:
    return (
        image.mode == "RGB"
        and not image.has_transparency_data
        and any(
            ";16" in str(tile.args) and "BGR" not in str(tile.args)
            for tile in getattr(image, "tile", ())
        )
    )


def _read_deep_colour(picture: Picture) -> NDArray[Any]:
    """Pillow keeps only the high byte of 16-bit colour, and cannot open float colour."""
    assert isinstance(picture, Path | Member)
    content = np.frombuffer(read_bytes(picture), np.uint8)
    try:
        array = cv2.imdecode(content, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:
        array = None
    if array is None:
        raise UnreadableError("it is not an image in a supported format")
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise UnreadableError(_TOO_LARGE)
    return array[..., ::-1]


def _from_pillow(image: Image.Image, reduction: float = 1.0) -> Frame:
    orientation = orientation_of(image)
    if image.mode.startswith(_DEEP_GREY):
        deep = _from_array(np.asarray(image))
        return Frame(deep.planes, orientation, deep.full_scale)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return Frame(
        [image if image.mode == "RGB" else image.convert("RGB")], orientation, None, reduction
    )


def _from_memory(value: object) -> Frame:
    if isinstance(value, Image.Image):
        return _from_pillow(value)
    if isinstance(value, str | Path):
        return decode(Path(value))
    array = np.asarray(value)
    channels = (1, 3, 4)
    if array.ndim == 3 and array.shape[2] not in channels and array.shape[0] in channels:
        array = np.moveaxis(array, 0, 2)
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in channels)
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise UnreadableError(
            f"it is not an image: got {array.dtype} of shape {array.shape}, where height x width "
            "with 1, 3 or 4 channels was expected"
        )
    return _from_array(array)


def _from_array(array: NDArray[Any]) -> Frame:
    layers = np.atleast_3d(array)
    if array.dtype in (np.uint8, np.bool_):
        return _from_pillow(Image.fromarray(layers[..., 0] if layers.shape[2] == 1 else layers))
    finite = np.nan_to_num(layers[..., :3].astype(np.float32), nan=0, posinf=0, neginf=0)
    planes = [Image.fromarray(finite[..., channel]) for channel in range(finite.shape[2])]
    return Frame(planes, full_scale=1.0 if array.dtype.kind == "f" else 65535.0)
