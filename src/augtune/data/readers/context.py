"""What every reader is given."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from augtune.core.errors import AugtuneError, unknown
from augtune.core.options.data import DataOptions
from augtune.data.files import File
from augtune.data.finder import Finder
from augtune.data.records import Findings, split_among
from augtune.data.tables import find_column

SPACED_ARROW = r"\s>\s"
"""Separates the levels of a hierarchy whose names, such as "stones >10 cm", may hold arrows."""
_FILLERS = {"labels", "annotations", "set", "data"}


@dataclass(frozen=True)
class Context:
    options: DataOptions
    findings: Findings
    finder: Finder
    depth: int
    """How many leading parts of a file's path lie outside what the user gave as `DATA`."""

    def split_of(self, file: File) -> str:
        """The split that the folders above a label file stand for."""
        return split_among(file.parts[self.depth : -1])

    def split_named_by(self, file: File) -> str:
        """As `split_of`, also reading names such as `instances_val2017` and `test_labels`."""
        words = [word for word in re.findall("[a-z]+", file.stem.lower()) if word not in _FILLERS]
        return self.split_of(file) or split_among(words[-1:])


@contextmanager
def blaming(where: str) -> Iterator[None]:
    """Turn the faults that a malformed entry causes into a message that points at it."""
    try:
        yield
    except KeyError as error:
        raise AugtuneError(f"Cannot read {where}: {error} is missing.") from error
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
        raise AugtuneError(f"Cannot read {where}: {error}.") from error


def chosen_column(table: pd.DataFrame, name: str) -> str:
    """The column that an option names."""
    if column := find_column(table, name):
        return column
    raise unknown("column", name, table.columns)


def rows_of(table: pd.DataFrame, **columns: str | None) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number and its cells under the keywords; a column that is None reads as empty."""
    cells = [table[name].tolist() if name else [""] * len(table) for name in columns.values()]
    for number, *row in zip(table.index, *cells, strict=True):
        yield number, dict(zip(columns, row, strict=True))


def group_column(table: pd.DataFrame, options: DataOptions, *usual: str) -> str | None:
    if options.group_column:
        return chosen_column(table, options.group_column)
    return None if options.group_by == "image" else find_column(table, *usual)


@lru_cache(maxsize=2**12)
def hierarchy_of(text: str, separator: str = ">") -> tuple[str, ...]:
    """Cached, so that the records of one label share its names."""
    return tuple(filter(None, (part.strip() for part in re.split(separator, text))))
