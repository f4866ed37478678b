"""`augtune inspect`: what was read, skipped, duplicated or leaking."""

from collections import Counter
from pathlib import Path

import numpy as np

from augtune.api.command import command
from augtune.core.display import Result
from augtune.core.options.data import InspectOptions
from augtune.core.text_table import text_table
from augtune.data.catalog import Data, read_catalog, read_labels
from augtune.data.collection import Collection, decode_catalog, reduction_warnings
from augtune.data.label_map import write_template
from augtune.data.partitions import numbered
from augtune.data.pixels import THUMBNAIL, stream_pixels
from augtune.data.records import Findings, Skipped, tally
from augtune.data.reduction import lost_detail
from augtune.data.selection import Selection, select
from augtune.data.splits import take_per_class
from augtune.reporting import contact_sheet, png

_USUAL_SIZE = 224
"""The input size that photos are judged against, since inspecting trains nothing."""
_SKIPPED_SHOWN = 10


class Inspection(Result):
    """Counts cover everything that was read, before rare classes are set aside."""

    formats: list[str]
    images: int
    """Whole images and regions."""
    files: int
    typical_side: int | None
    classes: dict[str, int]
    class_groups: dict[str, int]
    rare: dict[str, str]
    """Why each class that is too small to evaluate is so."""
    splits: dict[str, int]
    groups: int
    largest_group: int
    duplicates: int
    near_duplicates: int
    leaked: list[str]
    """Validation and test images that are kept out of scoring."""
    left_out: dict[str, int]
    skipped: list[Skipped]
    warnings: list[str]

    def summary(self) -> str:
        what = "images" if self.images == self.files else f"regions of {self.files:,} frames"
        rows = [
            (name, f"{count:,}", f"{self.class_groups[name]:,}", "rare" * (name in self.rare))
            for name, count in self.classes.items()
        ]
        lines = [
            f"Read {self.images:,} {what} in {len(self.classes)} classes, "
            f"typically {self.typical_side} pixels across ({', '.join(self.formats)}).",
            "",
            text_table(("Class", "Images", "Groups", ""), rows),
            "",
            f"Groups: {self.groups:,}; the largest holds {self.largest_group:,}.",
            f"Duplicates: {self.duplicates:,} exact and {self.near_duplicates:,} near.",
        ]
        lines += [f"Splits: {tally(self.splits)}."] if self.splits else []
        lines += [f"Left out: {tally(self.left_out)}."] if self.left_out else []
        lines += [f"Skipped {each.path}: {each.reason}." for each in self.skipped[:_SKIPPED_SHOWN]]
        if len(self.skipped) > _SKIPPED_SHOWN:
            lines.append(f"Skipped {len(self.skipped) - _SKIPPED_SHOWN:,} more; --json lists them.")
        return "\n".join(lines + [f"\nWarning: {warning}" for warning in self.warnings])


@command(InspectOptions)
def inspect(data: Data, options: InspectOptions) -> Inspection:
    """Read `data` as a study would, train nothing, and say what was understood."""
    if options.out:
        png.check_destination(options.out)
    if options.label_template:
        write_template(options.label_template, read_labels(data, options, Findings()))
    catalog = read_catalog(data, options)
    collection = decode_catalog(catalog, THUMBNAIL)
    selection = select(collection, options)
    records, grouping, findings = collection.records, collection.grouping, collection.findings
    labels = [record.label for record in records]
    spread = Counter(label for label, _ in set(zip(labels, grouping.groups.tolist(), strict=True)))
    warnings = [
        *findings.warnings,
        *selection.warnings,
        *reduction_warnings(collection, _USUAL_SIZE),
    ]
    if options.out:
        _draw(collection, selection, options.seed, options.out)
    return Inspection(
        formats=sorted(findings.formats),
        images=len(records),
        files=len({record.image for record in records}),
        typical_side=collection.framing.typical_side,
        classes=dict(sorted(Counter(labels).items())),
        class_groups=dict(sorted(spread.items())),
        rare=selection.rare,
        splits=Counter(record.split for record in records if record.split),
        groups=int(grouping.groups.max()) + 1,
        largest_group=int(np.bincount(grouping.groups).max()),
        duplicates=grouping.duplicates,
        near_duplicates=grouping.near_duplicates,
        leaked=selection.leaked,
        left_out=findings.left_out,
        skipped=findings.skipped,
        warnings=list(dict.fromkeys(filter(None, [*warnings, selection.obstacle]))),
    )


def _draw(collection: Collection, selection: Selection, seed: int, path: Path) -> None:
    labels = [record.label for record in collection.records]
    shown = take_per_class(
        numbered(labels), collection.grouping.groups, contact_sheet.EXAMPLES, seed
    )
    framing = collection.framing.model_copy(update={"size": contact_sheet.TILE})
    tiles = list(stream_pixels([collection.records[index] for index in shown], framing))
    rows = {
        f"{name} ({count:,}{', rare' if name in selection.rare else ''})": np.array(
            [tile for record, tile in tiles if record.label == name and not isinstance(tile, str)]
        )
        for name, count in sorted(Counter(labels).items())
    }
    if reduction_warnings(collection, _USUAL_SIZE):
        usual = framing.model_copy(update={"size": _USUAL_SIZE})
        for name, record in sorted({record.label: record for record, _ in tiles}.items()):
            title = f"{name}: the network's view, a detail of the original, and what is left of it"
            rows[title] = lost_detail(record, usual, contact_sheet.TILE)
    contact_sheet.draw_contact_sheet(rows, path)
