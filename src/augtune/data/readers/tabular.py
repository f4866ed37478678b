"""Telling which kind of table a file is, and finding the tables in a folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from augtune.core.errors import AugtuneError
from augtune.core.options.data import DataOptions
from augtune.data.files import File, list_archive
from augtune.data.readers import biigle, coralnet, ecotaxa, table
from augtune.data.readers.columns import LABEL_WORDS, PATH_WORDS
from augtune.data.readers.context import Context
from augtune.data.records import Record, split_among
from augtune.data.tables import TABLE_SUFFIXES, NoHeaderError, find_column, names_image, read_table

_TABLE_FORMATS = {"BIIGLE": biigle, "CoralNet": coralnet, "EcoTaxa": ecotaxa}


def tables_among(files: Sequence[File], context: Context) -> Iterator[tuple[File, pd.DataFrame]]:
    """The tables in a folder and in its archives, as surveys come one ZIP report a transect."""
    for file in files:
        inside: Sequence[File] = [file]
        if isinstance(file, Path) and file.suffix.lower() == ".zip":
            try:
                inside = list_archive(file)
            except AugtuneError as error:
                context.findings.warnings.append(str(error))
            if any(member.suffix.lower() == ".tsv" for member in inside):
                context.finder.include(inside)
        for member in inside:
            if member.suffix.lower() not in TABLE_SUFFIXES - {".txt"}:
                continue
            try:
                yield member, _read(member, context.options)
            except NoHeaderError:
                continue
            except AugtuneError as error:
                context.findings.warnings.append(f"{error} The file is not used.")


def _read(file: File, options: DataOptions) -> pd.DataFrame:
    chosen = filter(None, (options.path_column, options.label_column, options.group_column))
    known = (column for reader in _TABLE_FORMATS.values() for column in reader.COLUMNS)
    words = [*chosen, *PATH_WORDS, *LABEL_WORDS, *known]
    unread = partial(ecotaxa.unread_columns, group=options.group_column)
    return read_table(file, words, biigle.drop_escaped_quotes, unread)


def label_table(file: File, options: DataOptions) -> pd.DataFrame:
    try:
        return _read(file, options)
    except NoHeaderError as error:
        raise AugtuneError(f"{error} Name them with --path-column and --label-column.") from error


def has_labels(rows: pd.DataFrame, options: DataOptions) -> bool:
    """Whether a table that was only found, not given, labels images and is no model's output."""
    labels = find_column(rows, *filter(None, (options.label_column, *LABEL_WORDS)))
    pictured = any(map(names_image, rows.head(5).to_numpy().flat))
    return bool(labels and pictured and not find_column(rows, "confidence"))


def format_of(rows: pd.DataFrame) -> str | None:
    for name, reader in _TABLE_FORMATS.items():
        if all(find_column(rows, column) for column in reader.COLUMNS):
            return name
    return "BIIGLE" if find_column(rows, "shape_name") and find_column(rows, "points") else None


def read_rows(rows: pd.DataFrame, file: File, context: Context) -> list[Record]:
    name = format_of(rows)
    context.findings.formats.add(name or "table")
    reader = _TABLE_FORMATS[name] if name else table
    # A tool names its export after the survey, which may well be a "tank test".
    split = split_among([file.stem]) if name else context.split_named_by(file)
    return [
        replace(record, export=str(file), split=record.split or split)
        for record in reader.read(rows, file, context)
    ]
