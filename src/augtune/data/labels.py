"""From labels as annotators gave them to one named class for each image or region."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from augtune.core.errors import unknown
from augtune.data.partitions import numbered
from augtune.data.records import Findings, Record, some

Lineage = tuple[str, ...]
_CONFLICTING = "images or regions with several labels"


def folded(label: str) -> str:
    """A label without the differences that typing makes: case, spacing, composed accents."""
    return unicodedata.normalize("NFKC", _tidy(label)).casefold()


def _tidy(label: str) -> str:
    """One line without control characters, which would garble a terminal or a plot."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", label)).split())


def name_classes(records: Sequence[Record], level: int | None, findings: Findings) -> list[Record]:
    """Call each label by the shortest end of its hierarchy that no other label has."""
    by_key: dict[str, Lineage] = {}
    labels: list[tuple[Lineage, str]] = []
    for record in records:
        lineage, key = record.hierarchy or (record.label,), record.label_key
        if key and record.label:  # a label that was renamed between exports is still one label
            lineage = by_key.setdefault(key, lineage)
        if level is not None and len(lineage) > level:
            lineage, key = lineage[:level], ""
        labels.append((lineage, key) if record.label else ((), ""))
    if level is not None and not any(len(record.hierarchy) > 1 for record in records):
        findings.warnings.append("--level changes nothing: these labels have no hierarchy.")
    spelling = _usual_spellings(Counter(lineage for lineage, _ in labels if lineage), findings)
    ends = _shortest_ends(set(spelling.values()))
    keys = defaultdict(set)
    for lineage, key in set(labels):
        if lineage and key:
            keys[spelling[lineage]].add(key)
    named = []
    for record, (lineage, key) in zip(records, labels, strict=True):
        if not lineage:
            named.append(record)
            continue
        usual = spelling[lineage]
        name = f"{ends[usual]} ({key})" if key and len(keys[usual]) > 1 else ends[usual]
        rolled_up = len(lineage) < len(record.hierarchy)
        label_id = "" if rolled_up else record.label_id
        named.append(replace(record, label=name, hierarchy=usual, label_id=label_id))
    return named


def _usual_spellings(counts: Counter[Lineage], findings: Findings) -> dict[Lineage, Lineage]:
    variants = defaultdict(list)
    for lineage, _ in counts.most_common():
        variants[tuple(map(folded, lineage))].append(lineage)
    spelling = {}
    for lineages in variants.values():
        tidy = [tuple(map(_tidy, each)) for each in lineages]
        spelling.update(dict.fromkeys(lineages, tidy[0]))
        if len(set(tidy)) > 1:
            written = some(repr(" > ".join(lineage)) for lineage in tidy)
            findings.warnings.append(f"The labels {written} are read as one class.")
    return spelling


def _shortest_ends(lineages: set[Lineage]) -> dict[Lineage, str]:
    uses = Counter(each[start:] for each in lineages for start in range(len(each)))
    ends = {}
    for each in lineages:
        starts = (start for start in reversed(range(len(each))) if uses[each[start:]] == 1)
        ends[each] = " > ".join(each[next(starts, 0) :])
    return ends


def one_label_each(records: Sequence[Record], findings: Findings) -> list[Record]:
    """Merge repeats of an annotation. An image or region with several labels is left with none."""
    spots = numbered(map(_spot, records))
    # Few spots come twice, and a set and a list for each of the others would double the memory.
    repeated = (np.bincount(spots)[spots] > 1).tolist()
    labels: dict[Hashable, set[str]] = defaultdict(set)
    repeats: dict[Hashable, list[int]] = defaultdict(list)
    for index, record in compress(enumerate(records), repeated):
        labels[_spot(record)].update(filter(None, [record.label]))
        repeats[_spot(record), record.annotation_id, record.split].append(index)
    merged = [None if twice else record for record, twice in zip(records, repeated, strict=True)]
    conflicts = {}
    for indices in repeats.values():
        same = [records[index] for index in indices]
        labelled = [record for record in same if record.label]
        if len(given := labels[_spot(same[0])]) > 1:
            conflicts[same[0].name] = f"it has several labels: {some(sorted(given))}"
            merged[indices[0]] = replace(
                same[0], label="", label_id="", why_unlabelled=_CONFLICTING
            )
        else:
            merged[indices[0]] = (labelled or same)[0]
            findings.left_out.update("repeats of the same label" for _ in labelled[1:])
    for name, reason in conflicts.items():
        findings.skip(name, reason)
    if conflicts:
        findings.training_warnings.append(
            "Images or regions with conflicting or multiple labels are left out "
            f"({len(conflicts):,}). Correct them, or merge or drop labels with --label-map."
        )
    return list(filter(None, merged))


def _spot(record: Record) -> Hashable:
    # Two sampled points can fall on one pixel and still be two annotations.
    is_point = record.region is not None and record.region.is_point
    return record.image, record.region, record.annotation_id if is_point else ""


def matching_classes(records: Sequence[Record], wanted: Sequence[str]) -> set[str]:
    """The classes that `wanted` gives by name or by any end of their hierarchy."""
    aliases = defaultdict(set)
    for label, hierarchy in {(record.label, record.hierarchy) for record in records}:
        for start in range(len(hierarchy)):
            aliases[folded(" > ".join(hierarchy[start:]))].add(label)
    aliases.update({folded(record.label): {record.label} for record in records})
    for name in wanted:
        if folded(name) not in aliases:
            raise unknown("class", name, {record.label for record in records})
    return {label for name in wanted for label in aliases[folded(name)]}
