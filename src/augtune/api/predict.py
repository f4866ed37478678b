"""`augtune predict`: classify new images with a run's model."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import fields
from itertools import chain
from pathlib import Path
from time import monotonic

from augtune.api.command import command
from augtune.core.errors import AugtuneError
from augtune.core.model import Model, model_folder
from augtune.core.options.data import DataOptions, SourceOptions
from augtune.core.options.predict import PredictOptions
from augtune.core.progress import progress
from augtune.core.reference import Reference
from augtune.data.catalog import Data, read_records
from augtune.data.limits import check_count
from augtune.data.pixels import by_frame
from augtune.data.records import Findings, Record, tally
from augtune.learn.classifier import Classifier
from augtune.learn.hardware import find_device
from augtune.prediction import sampling
from augtune.prediction.answers import Answers
from augtune.prediction.checking import check_labels
from augtune.prediction.decisions import OVERSIZED, UNFAMILIAR, Row, Rules, Threshold, threshold_for
from augtune.prediction.destinations import check_destinations
from augtune.prediction.result import Predictions
from augtune.prediction.stream import look_at
from augtune.prediction.survey import Survey
from augtune.prediction.table import write_predictions
from augtune.prediction.tiles import TILE_COLUMNS, sought_classes, worst_tiles
from augtune.prediction.triage import Triage

_MOSTLY_UNFAMILIAR = 0.2


@command(PredictOptions)
def predict(run: str | os.PathLike[str], data: Data, options: PredictOptions) -> Predictions:
    """Classify new images with a run's model."""
    _check_modes(options)
    check_destinations(data, options)
    folder, device = model_folder(Path(run).expanduser()), find_device(options.device)
    classifier, reference = Classifier.load(folder), Reference.load(folder)
    model, classes = classifier.model, classifier.model.classes
    thresholds = [threshold_for(wish, classes, reference.scored) for wish in options.recall]
    sought = sought_classes(classes, options.worst, thresholds) if options.tiles else []
    survey = Survey.of(model, reference.scored) if options.summary else None

    findings = Findings()
    records = _read(data, options, findings)
    side = options.patch_size or sampling.crop_side(model.framing)
    framing = model.framing.model_copy(update={"patch_size": side})
    order = list(chain.from_iterable(by_frame(records).values()))
    regions: Iterable[Record] = (records[index] for index in order)
    if options.tiles:
        framing = framing.model_copy(update={"padding": 0})
        regions = (tile for frame in records for tile in sampling.tiles_of(frame, side))
    else:
        sampling.refuse_frames(records, model.framing)
    rules = Rules(model, options.min_confidence, thresholds, any(r.region for r in records))
    triage = _triage(model, sought, thresholds, options)
    answers = Answers(records, len(classes))
    with closing(look_at(regions, framing, classifier, reference, device, triage)) as looks:
        decided: Iterator[Row] = map(rules.decide, looks)
        if options.tiles:
            decided = worst_tiles(decided, sought, framing, options.overlays)
        for index, row in zip(order, _with_progress(decided, len(records)), strict=True):
            answers.put(index, row)
    if not answers.classified():
        first, error = answers.records[0].name, answers.errors[0]
        raise AugtuneError(f"Nothing could be classified. {first}: {error}.")

    write_predictions(options.out, answers, model, TILE_COLUMNS if options.tiles else ())
    accuracy, unseen = check_labels(answers, model)
    counts = Counter(answers.labels.tolist())
    reasons = Counter(chain.from_iterable(answers.reviews))
    return Predictions(
        out=options.out,
        rows=len(answers),
        counts={name: counts[index] for index, name in enumerate(classes)},
        review=sum(map(bool, answers.reviews)),
        reasons=reasons,
        thresholds=tuple(thresholds),
        worst=tuple(classes[index] for index in sought),
        cover=tuple(survey.write(options.summary, answers)) if survey and options.summary else (),
        summary_file=options.summary,
        model=accuracy,
        unseen_classes=unseen,
        notes=tuple(_notes(answers, reasons, findings, scored=accuracy is not None)),
    )


def _check_modes(options: PredictOptions) -> None:
    if options.tiles and options.points:
        raise AugtuneError("Choose --points to estimate cover or --tiles to search, not both.")
    if options.tiles and options.summary:
        raise AugtuneError("--summary cannot count overlapping --tiles. Use --points N for cover.")
    for name in ("worst", "quick", "overlays"):
        if getattr(options, name) and not options.tiles:
            raise AugtuneError(f"--{name} needs --tiles.")


def _triage(
    model: Model, sought: Sequence[int], thresholds: Sequence[Threshold], options: PredictOptions
) -> Triage | None:
    """For a model of one network and one view, a glance is the whole of it."""
    if not options.tiles or sum(len(member.views) for member in model.members) == 1:
        return None
    if not options.quick:
        progress().note("The whole model looks at every tile. --quick is up to ten times faster.")
        return None
    return Triage(sought, [each.probability for each in thresholds])


def _read(data: Data, options: PredictOptions, findings: Findings) -> list[Record]:
    reading = {field.name: getattr(options, field.name) for field in fields(SourceOptions)}
    records = read_records(data, DataOptions(**reading), findings)
    if not options.tiles and not options.points:
        return records
    frames = sampling.whole_frames([*records, *findings.unannotated])
    findings.left_out.clear()
    if not options.points:
        return frames
    check_count(len(frames) * options.points, f"DATA with --points {options.points}")
    return [point for f in frames for point in sampling.points_in(f, options.points, options.seed)]


def _with_progress(rows: Iterable[Row], total: int) -> Iterator[Row]:
    started = monotonic()
    progress().update("Classifying", 0, total)
    for done, row in enumerate(rows, start=1):
        if done % (total // 1000 + 1) == 0:
            progress().update(
                "Classifying", done, total, (monotonic() - started) * (total / done - 1)
            )
        yield row


def _notes(
    answers: Answers, reasons: Counter[str], findings: Findings, *, scored: bool
) -> Iterator[str]:
    if failed := [index for index, error in enumerate(answers.errors) if error]:
        yield (
            f"The error column says why {len(failed):,} of the rows have no label. The first is "
            f"{answers.records[failed[0]].name}: {answers.errors[failed[0]].rstrip('.')}."
        )
    if reasons[UNFAMILIAR] > max(_MOSTLY_UNFAMILIAR * len(answers), 4):
        yield (
            f"{reasons[UNFAMILIAR] / len(answers):.0%} of the rows are unlike the training images, "
            "where about 5% is usual. Label some of them before you rely on the labels or the "
            "cover."
        )
    if reasons[OVERSIZED]:
        yield (
            "If the training images were crops, one label for a whole photo means little. "
            + sampling.USE_REGIONS
        )
    if scored and answers.any_trained_on:
        yield "The model was trained on some of these images, so this accuracy flatters it."
    yield from dict.fromkeys(findings.warnings)
    if findings.left_out:
        yield f"Left out: {tally(findings.left_out)}."
