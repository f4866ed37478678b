"""What a study found: the content of `results.json`, and all that its report is made from.

Accuracy is balanced accuracy in percent and gains are in points. `low` and `high` are
unadjusted 95% limits; verdicts correct for the number of tests.
"""

import textwrap
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field

from augtune.core.display import Result
from augtune.core.factorial_results import Factorial
from augtune.core.files import Document, Schema
from augtune.core.gain import Gain as Gain
from augtune.core.gain import Verdict as Verdict
from augtune.core.policy import Policy
from augtune.core.recipe import Recipe
from augtune.core.sweep_results import SizeChange, Sweep, size_changes_table
from augtune.core.text_table import text_table

StudyName = Literal["tune", "sweep", "factorial", "compare", "train"]

RESULTS_FILE = "results.json"
REPORT_FILE = "report.html"
PICTURES = "pictures"


class Effect(Gain):
    transform: str
    setting: float
    verdict: Verdict
    p: float
    detectable: float
    """The smallest effect that the study would probably have shown."""
    settled_by: Literal["time", "images", "both", "negligible"] | None = None
    """What an unclear verdict is short of, unless the effect is known to be negligible."""
    action: str | None = None
    """What was done about the transform, and why."""
    per_class: int | None = None
    """Training images a class, where a study has several sizes."""


class ClassEffect(Gain):
    """Exploratory: the gain in one class's recall."""

    model_config = ConfigDict(populate_by_name=True)

    class_name: str = Field(validation_alias="class", serialization_alias="class")
    transform: str
    setting: float


class Comparison(Gain):
    """One policy's gain over no augmentation."""

    policy: str
    description: str
    accuracy: float
    verdict: Verdict | None = None
    trials: int
    chosen: bool = False
    per_class: int | None = None

    @property
    def label(self) -> str:
        return self.policy + (f", {self.per_class} a class" if self.per_class else "")


class ClassScore(Schema):
    name: str
    images: int
    recall: float
    low: float
    high: float
    precision: float | None = None


class Contribution(Schema):
    """Held-out accuracy once one more ingredient of the model is added."""

    ingredient: str
    accuracy: float


class Suspect(Schema):
    """A held-out image that the model confidently gives another label."""

    image: str
    index: int
    """Its position among the images that were read."""
    label: str
    predicted: str
    confidence: float

    @property
    def picture(self) -> str:
        return f"{PICTURES}/suspect-{self.index}.jpg"


class ModelScore(Schema):
    accuracy: float
    low: float
    high: float
    description: str
    measured_on: str
    optimism: float = 0.0
    """Points already taken off because the model was chosen on the images that score it."""
    per_class: tuple[ClassScore, ...]
    confusion: tuple[tuple[int, ...], ...]
    """Rows are true classes and columns predicted ones."""
    contributions: tuple[Contribution, ...] = ()
    suspects: tuple[Suspect, ...] = ()


class Example(Schema):
    """Some of the user's images under one transform or policy."""

    title: str
    description: str
    picture: str
    """Relative to the run folder. Each row is an original, then changed copies of it."""
    transform: str | None = None
    recommended: bool = False


class DataSummary(Schema):
    name: str
    images: int
    groups: int
    class_counts: tuple[int, ...]
    size: int


class TrialCount(Schema):
    trained: int
    reused: int
    failed: int = 0


class Findings(Schema):
    """The part of the results that differs between studies."""

    recommendation: str
    """One sentence."""
    effects: tuple[Effect, ...] = ()
    class_effects: tuple[ClassEffect, ...] = ()
    comparison: tuple[Comparison, ...] = ()
    size_changes: tuple[SizeChange, ...] = ()
    sweep: Sweep | None = None
    factorial: Factorial | None = None
    model: ModelScore | None = None
    policy: Policy | None = None
    recipe: Recipe | None = None
    method: tuple[str, ...] = ()
    """Paragraphs on how it was measured."""
    notes: tuple[str, ...] = ()
    """What the user must know before trusting the results."""


class Results(Findings, Document, Result):
    kind = "results"

    study: StudyName
    classes: tuple[str, ...]
    trials: TrialCount
    limits: dict[str, float] = Field(default_factory=dict)
    data: DataSummary
    examples: tuple[Example, ...] = ()
    seed: int
    seconds: float
    hardware: str
    version: str
    folder: Path | None = Field(default=None, exclude=True)
    """Where the run is. It is not saved, so that a run can be moved."""

    def summary(self) -> str:
        return "\n\n".join(self._blocks())

    def _blocks(self) -> list[str]:
        effects = [(e.transform, f"{e.setting:g}", *e.cells(), e.verdict) for e in self.effects]
        policies = [
            (c.label, f"{c.accuracy:.1f}", *c.cells(), c.verdict or "", "recommended" * c.chosen)
            for c in self.comparison
        ]
        gain = ("Gain", "95% interval")
        parts = [
            own.summary()
            if (own := self.sweep or self.factorial)
            else effects and text_table(("Transform", "Setting", *gain, "Verdict"), effects),
            policies and text_table(("Policy", "Accuracy", *gain, "Verdict", ""), policies),
            self.size_changes and size_changes_table(self.size_changes),
            *(textwrap.fill(words, 100) for words in (self.recommendation, *self.notes)),
            f"Trials: {self.trials.trained} trained, {self.trials.reused} reused.",
            self.folder and f"Report: {self.folder / REPORT_FILE}",
        ]
        return [part for part in parts if part and isinstance(part, str)]
