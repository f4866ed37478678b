"""CSV files and spreadsheets as people save them, as tables of strings."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from augtune.core.errors import AugtuneError
from augtune.data.files import File, is_image, read_bytes, read_text
from augtune.data.limits import check_count
from augtune.data.records import some

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
TABLE_SUFFIXES = WORKBOOK_SUFFIXES | {".csv", ".tsv", ".tab", ".txt"}
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 50

Row = tuple[int, list[str]]
Rows = Iterator[Row]

csv.field_size_limit(2**27)  # one traced polygon can pass the default of 128 kB


class _Header(NamedTuple):
    fit: tuple[int, ...]
    sheet: str
    known: set[str]
    cells: list[str]
    below: list[Row]
    rest: Rows


class NoHeaderError(AugtuneError):
    """The file is not the table that the caller is looking for."""


def plain(name: object) -> str:
    """A header without its case, spaces and punctuation: `File Name` gives `filename`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def find_column(table: pd.DataFrame, *names: str) -> str | None:
    """The header of the first of `names` that the table has, whatever its case and spaces."""
    for name in names:
        matches = [column for column in table.columns if plain(column) == plain(name)]
        if len(matches) > 1 and matches.count(name) != 1:
            raise AugtuneError(f"The table has {len(matches)} columns called {name!r}. Keep one.")
        if matches:
            return name if name in matches else matches[0]
    return None


def to_number(cell: str) -> float:
    """A number with a decimal point or comma, and any marks between thousands that are clear."""
    text = "".join(unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").split())
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the comma in {cell!r} may mark thousands or decimals")
    if grouped := re.fullmatch(r"\d{1,3}([.,])\d{3}(\1\d{3})*(?!\1)[.,]\d+", text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{cell!r} is not a number") from None


def to_whole_number(cell: str) -> float:
    """As `to_number`, where decimals cannot occur, so that 1.500 and 1,500 are both 1500."""
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", cell)
    return to_number(re.sub("[.,]", "", cell) if grouped else cell)


def read_table(
    path: File,
    header_words: Collection[str] = (),
    repair: Callable[[str], str] = str,
    unwanted: Callable[[list[str]], Collection[str]] = lambda _: (),
) -> pd.DataFrame:
    """Read a table of stripped strings, indexed by row number in the file.

    The header is the row near the top, in any sheet, that holds most of `header_words`.
    Titles above it, empty rows and repeats of the header are passed over. `repair` may mend
    a text file's known faults before it is parsed, and `unwanted` may pick columns from the
    header to leave out.
    """
    words = {plain(word) for word in header_words}
    headers: list[_Header] = []
    first: list[str] = []
    for sheet, rows in _readings(path, repair):
        top = list(itertools.islice(rows, _TITLE_ROWS))
        first = max([first, *(cells for _, cells in top)], key=len)
        if header := _header_among(top, rows, sheet, words):
            headers.append(header)
    if not headers:
        found = (
            f"its columns seem to be {some(filter(None, first), 12)}"
            if first
            else "it is empty, or is not text in a known encoding such as UTF-8"
        )
        wanted = f" with a column such as {some(list(header_words)[:6], 6)}" if words else ""
        raise NoHeaderError(f"{path} has no header row{wanted}: {found}.")
    best = max(headers, key=lambda header: (bool(header.below), header.fit))
    alike = [h.sheet for h in headers if h.sheet and h.below and h.known == best.known]
    if words and len(alike) > 1:
        raise AugtuneError(
            f"{path} has such a table in each of the sheets {some(alike)}. Put the rows that you "
            "want in one sheet, or save each sheet as a file of its own."
        )
    rows = itertools.chain(best.below, best.rest)
    return _assemble(path, best.cells, rows, {"", *unwanted(best.cells)})


def names_image(cell: object) -> bool:
    return isinstance(cell, str) and is_image(PurePosixPath(cell))


def _header_among(top: list[Row], rest: Rows, sheet: str, words: set[str]) -> _Header | None:
    # A row that names an image is data, even where its label is a word such as "defect".
    pictured = [any(map(names_image, cells)) for _, cells in top]
    headers = []
    for position, (_, cells) in enumerate(top):
        known = words.intersection(map(plain, cells))
        if (known or not words) and not pictured[position]:
            # "Name:" and "Type:" are likelier to be fields of a form above the table.
            sure = known.intersection(plain(cell) for cell in cells if not cell.endswith(":"))
            fit = (any(pictured), len(sure), len(known), sum(map(bool, cells)))
            headers.append(_Header(fit, sheet, known, cells, top[position + 1 :], rest))
    return max(headers, key=lambda header: header.fit, default=None)


def _readings(path: File, repair: Callable[[str], str]) -> Iterator[tuple[str, Rows]]:
    """The name and rows of each sheet, or the rows of the text under each separator."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        text = repair(read_text(path))
        for separator in _SEPARATORS:
            yield "", _text_rows(text, separator)
        return
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        can_merge = path.suffix.lower() != ".ods"
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=can_merge) for name in book.sheet_names
        ]
    except CalamineError as error:
        raise AugtuneError(f"Cannot read the workbook {path}: {error}.") from error
    for sheet in sheets:
        rows = [[cell_text(cell) for cell in row] for row in sheet.to_python(False)]
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if can_merge else ():
            for row in rows[top + 1 : bottom + 1]:  # a site written once, beside all its photos
                row[left : left + 1] = rows[top][left : left + 1]
        yield sheet.name, (row for row in enumerate(rows, start=1) if any(row[1]))


def _text_rows(text: str, separator: str) -> Rows:
    """The rows that hold something, and then one without cells if a quote is never closed."""
    # A StringIO would copy the text at four bytes a character. The last match is always empty.
    lines = (line[1] + "\n" for line in re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text))
    number = 0
    row: list[str] = []
    for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        if any(cells := [cell.strip() for cell in row]):
            yield number, cells
    if row:  # that blank line ended up inside a cell
        yield number, []


def cell_text(value: object) -> str:
    """A cell as its user typed it: spreadsheets hand back 3.0 for 3."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _assemble(path: File, header: list[str], rows: Rows, unwanted: set[str]) -> pd.DataFrame:
    width, kept = len(header), [name not in unwanted for name in header]
    # Most cells repeat a recent one, and can be the same string in memory.
    shared = lru_cache(maxsize=2**14)(str)
    numbers: list[int] = []
    body: list[str] = []
    for number, cells in rows:
        if not cells:
            raise AugtuneError(f"Row {number} of {path} opens a quote that is never closed.")
        if any(cells[width:]):
            raise AugtuneError(
                f"Row {number} of {path} has {len(cells)} cells, but the header has {width}. "
                "A cell that contains the separator needs quotes around it."
            )
        if cells != header:
            numbers.append(number)
            body += map(shared, itertools.compress(cells + [""] * (width - len(cells)), kept))
        check_count(len(numbers), path)
    names = list(itertools.compress(header, kept))
    grid = np.array(body, object).reshape(len(numbers), len(names))
    return pd.DataFrame(grid, index=numbers, columns=names, dtype=object)
