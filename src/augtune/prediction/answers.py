"""The finished rows, as columns in the order of DATA."""

from collections.abc import Sequence

import numpy as np

from augtune.data.records import Record
from augtune.prediction.decisions import Row

NO_LABEL = -1


class Answers:
    """All the room is taken at the start, so memory does not grow as rows arrive."""

    def __init__(self, records: Sequence[Record], classes: int) -> None:
        count = len(records)
        self.records = list(records)
        self.probabilities = np.full((count, classes), np.nan, np.float32)
        self.labels = np.full(count, NO_LABEL)
        self.reviews: list[tuple[str, ...]] = [()] * count
        self.errors = [""] * count
        self.more: list[tuple[object, ...]] = [()] * count
        self.any_trained_on = False

    def __len__(self) -> int:
        return len(self.records)

    def put(self, index: int, row: Row) -> None:
        look = row.look
        self.records[index], self.errors[index] = look.record, look.error
        self.reviews[index], self.more[index] = row.review, row.more
        self.any_trained_on |= look.trained_on
        if row.label is not None:
            self.labels[index], self.probabilities[index] = row.label, look.probabilities

    def classified(self) -> list[int]:
        """The rows that have a label."""
        rows: list[int] = np.flatnonzero(self.labels != NO_LABEL).tolist()
        return rows
