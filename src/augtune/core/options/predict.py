"""Options of the commands that use a finished run."""

from collections.abc import Sequence
from typing import Literal

from augtune.core.options.data import SourceOptions
from augtune.core.options.field import option, options
from augtune.core.options.kinds import MaybePath, OnePath


@options
class PredictOptions(SourceOptions):
    out: OnePath = option("The CSV file to write, with a row for each image or region.")
    summary: MaybePath = option(
        "Write counts and corrected cover, by frame and for the survey, to this CSV file.", None
    )
    points: int | None = option(
        "Classify this many random points in each frame.", None, ge=1, le=100_000
    )
    tiles: bool = option("Search each photo in overlapping tiles, and give its worst tile.", False)
    worst: Sequence[str] = option("With --tiles, the classes to look for.", (), commas=True)
    quick: bool = option(
        "With --tiles, glance at each tile, and give the whole model only the suspicious ones. "
        "Up to ten times faster, but it can miss a faint defect.",
        False,
    )
    overlays: MaybePath = option(
        "With --tiles, draw each photo and the tiles that were found in this folder.", None
    )
    patch_size: int | None = option(
        "Side in pixels of a tile, or of the square around a point. Default: as in training.",
        None,
        ge=8,
        le=8192,
    )
    min_confidence: float = option("Flag rows below this confidence for review.", 0.0, ge=0, le=1)
    recall: Sequence[str] = option(
        "CLASS=SHARE, such as crack=0.95: name this class readily enough to find that share of "
        "it. Repeatable.",
        (),
    )
    device: str = option("auto, cpu, cuda, cuda:N or mps.", "auto")
    seed: int = option("Seed of the random points.", 0, ge=0)


@options
class ExportOptions:
    to: Literal["torchvision", "albumentations", "keras", "onnx"] = option(
        "A library for the policy, or onnx for the model."
    )
    out: OnePath = option("The file to write: .py for a policy, .onnx for the model.")
