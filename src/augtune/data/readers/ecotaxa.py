"""The tab-separated files of an EcoTaxa export."""

from collections.abc import Iterator

import pandas as pd

from augtune.data.files import File
from augtune.data.readers.context import Context, blaming, group_column, hierarchy_of, rows_of
from augtune.data.records import Picture, Record
from augtune.data.tables import find_column, plain, to_number

COLUMNS = ("img_file_name", "object_id")
_READ = (*COLUMNS, "img_rank", "sample_id")
_ANNOTATION = "objectannotation"


def unread_columns(header: list[str], group: str | None) -> list[str]:
    """An export has a hundred measurements or more an object, which would take gigabytes."""
    names = {plain(name) for name in header}
    # A mistyped --group-column is answered with the names that there are.
    if not names >= {*map(plain, COLUMNS), *map(plain, filter(None, [group]))}:
        return []
    read = {plain(name) for name in (*_READ, group) if name}
    return [n for n in header if plain(n) not in read and not plain(n).startswith(_ANNOTATION)]


def read(table: pd.DataFrame, file: File, context: Context) -> Iterator[Record]:
    status = find_column(table, "object_annotation_status")
    category = find_column(table, "object_annotation_category")
    if category and not status:
        context.findings.warnings.append(
            f"{file.name} has no object_annotation_status column, so predicted labels cannot be "
            "told from validated ones."
        )
    rows = rows_of(
        table,
        file=find_column(table, "img_file_name"),
        object=find_column(table, "object_id"),
        rank=find_column(table, "img_rank"),
        id=find_column(table, "object_annotation_category_id"),
        hierarchy=find_column(table, "object_annotation_hierarchy"),
        group=group_column(table, context.options, "sample_id"),
        category=category,
        status=status,
    )
    first_views: dict[str, tuple[float, Record]] = {}
    for number, row in rows:
        if row["file"] not in ("[t]", "[f]"):
            with blaming(f"row {number} of {file}"):
                rank = to_number(row["rank"] or "0")
            name = row["object"] or row["file"]
            if name not in first_views or rank < first_views[name][0]:
                validated = not status or plain(row["status"]) in ("validated", "v")
                image = context.finder.find(row["file"], file)
                first_views[name] = rank, _record(image, row, validated=validated)
    return (record for _, record in first_views.values())


def _record(image: Picture, row: dict[str, str], *, validated: bool) -> Record:
    # A category reads child<parent where its name alone would be ambiguous.
    hierarchy = (
        hierarchy_of(row["hierarchy"]) or hierarchy_of(row["category"].replace("<", ">"))[::-1]
    )
    return Record(
        image,
        hierarchy[-1] if hierarchy and validated else "",
        group=row["group"],
        label_id=row["id"] if validated else "",
        label_key=row["id"],
        hierarchy=hierarchy if validated else (),
        why_unlabelled="objects that are not validated",
        annotation_id=row["object"],
    )
