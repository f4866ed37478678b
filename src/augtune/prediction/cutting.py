"""The pixels of records, for many threads that share a few decoded frames."""

import threading
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import groupby

from augtune.core.arrays import Pixels
from augtune.core.framing import Framing
from augtune.data.decoding import UnreadableError
from augtune.data.pixels import Upright
from augtune.data.records import Picture, Record

_FRAMES_AT_ONCE = 2
"""A photo of 20 megapixels takes 80 MB, and memory must not grow with the number of cores."""
_WHOLE_IMAGES_AT_ONCE = 3
"""A JPEG without regions is decoded at a fraction of its size."""


class Cutter:
    def __init__(self, framing: Framing) -> None:
        self._framing = framing
        self._frames = threading.Semaphore(_FRAMES_AT_ONCE)
        self._whole_images = threading.Semaphore(_WHOLE_IMAGES_AT_ONCE)
        self._shared = lru_cache(maxsize=1)(_SharedFrame)

    def cut(self, records: Sequence[Record]) -> list[tuple[Pixels, float] | str]:
        """For each record, what `Upright.pixels` gives or the reason that it cannot."""
        cuts: list[tuple[Pixels, float] | str] = []
        with self._frames if any(record.region for record in records) else self._whole_images:
            for picture, of_frame in groupby(records, key=lambda record: record.image):
                cuts += map(partial(self._cut, self._shared(picture)), of_frame)
        return cuts

    def _cut(self, shared: "_SharedFrame", record: Record) -> tuple[Pixels, float] | str:
        framing = self._framing
        try:
            frame = shared.decoded(framing) if record.region else Upright.of(record.image, framing)
            return frame if isinstance(frame, str) else frame.pixels(record.region, framing)
        except UnreadableError as error:
            return str(error)


class _SharedFrame:
    """Decoded by the first thread that needs it, while the others wait."""

    def __init__(self, picture: Picture) -> None:
        self._picture, self._lock = picture, threading.Lock()
        self._decoded: Upright | str | None = None

    def decoded(self, framing: Framing) -> Upright | str:
        with self._lock:
            if self._decoded is None:
                try:
                    self._decoded = Upright.of(self._picture, framing, for_regions=True)
                except UnreadableError as error:
                    self._decoded = str(error)
            return self._decoded
