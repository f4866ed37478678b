"""The predictions as a CSV file."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePath

from augtune.core.model import Model
from augtune.core.spreadsheet import write_csv
from augtune.data.records import Region
from augtune.prediction.answers import NO_LABEL, Answers

FIRST_COLUMNS = ("path", "label", "confidence")
_REGION_COLUMNS = ("frame", "x", "y", "left", "top", "right", "bottom")
_GIVEN_COLUMNS = ("given_label", "given_label_id")
_DIGITS = 6


def is_predictions_header(header: Sequence[str]) -> bool:
    return tuple(header[:3]) == FIRST_COLUMNS and "review" in header and header[-1] == "error"


def write_predictions(path: Path, answers: Answers, model: Model, more: Sequence[str]) -> None:
    """Columns that no row would fill are left out. `more` names the cells of `answers.more`."""
    records = answers.records
    label_ids = _label_ids(model)
    has_regions = any(record.region for record in records)
    has_annotations = any(record.annotation_id for record in records)
    has_labels = any(record.label for record in records)
    others = [
        "review",
        *["label_id"] * any(label_ids),
        *["annotation_id"] * has_annotations,
        *_REGION_COLUMNS * has_regions,
        *more,
        *_GIVEN_COLUMNS * has_labels,
        "error",
    ]

    def cells(index: int) -> list[object]:
        record, label = records[index], int(answers.labels[index])
        answer: list[object] = [""] * (2 + len(model.classes))
        if label != NO_LABEL:
            shares = [round(share, _DIGITS) for share in answers.probabilities[index].tolist()]
            answer = [model.classes[label], shares[label], *shares]
        return [
            record.frame,
            *answer,
            "; ".join(answers.reviews[index]),
            *["" if label == NO_LABEL else label_ids[label]] * any(label_ids),
            *[record.annotation_id] * has_annotations,
            *([PurePath(record.frame).name, *_place(record.region)] if has_regions else []),
            *answers.more[index],
            *[record.label, record.label_id] * has_labels,
            answers.errors[index],
        ]

    columns = _class_columns(model.classes, [*FIRST_COLUMNS, *others])
    write_csv(path, [*FIRST_COLUMNS, *columns, *others], map(cells, range(len(answers))))


def _class_columns(classes: Sequence[str], fixed: Sequence[str]) -> list[str]:
    """A class that is named like another column gets a prefix."""
    columns, taken = [], {name.casefold() for name in (*fixed, *classes)}
    for name in classes:
        if name.casefold() in fixed:
            while name.casefold() in taken:
                name = f"class_{name}"
            taken.add(name.casefold())
        columns.append(name)
    return columns


def _label_ids(model: Model) -> list[str]:
    """Each class's id in the annotation tool, unless it was merged from several labels."""
    ids = defaultdict(set)
    for label in model.labels:
        ids[label.class_name].add(label.id if label.name == label.class_name else "")
    return [next(iter(ids[name])) if len(ids[name]) == 1 else "" for name in model.classes]


def _place(region: Region | None) -> list[object]:
    if region is None:
        return [""] * 6
    centre = (region.left + region.right) / 2, (region.top + region.bottom) / 2
    numbers = [round(float(value), _DIGITS) for value in (*centre, *region.corners)]
    return [int(number) if number.is_integer() else number for number in numbers]
