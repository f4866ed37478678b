"""The course of a sweep, and how its allowance is shared between settings and combinations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from augtune.core.errors import AugtuneError
from augtune.core.options.sweep import SweepOptions
from augtune.core.plan import Stage
from augtune.core.results import StudyName
from augtune.core.transforms import TRANSFORMS
from augtune.studies import wording
from augtune.studies.chosen import without_effect
from augtune.studies.comparison import MOST_REPEATS
from augtune.studies.size_table import SizeTable, table_units
from augtune.studies.sizes import Sizes, tan_recipe, weights_in_words
from augtune.studies.study import Conclusion, stage
from augtune.studies.sweep import findings
from augtune.studies.sweep.combining import Lineup
from augtune.studies.sweep.design import Design
from augtune.studies.sweep.readings import Peak, Reading, read_sizes
from augtune.trials.allowance import WRITING_SECONDS
from augtune.trials.lab import Lab
from augtune.trials.trial import Trial

_COMBINING_SHARE = 0.33


class SweepStudy:
    name: ClassVar[StudyName] = "sweep"

    def __init__(self, options: SweepOptions) -> None:
        self.options = options
        self.recipe = tan_recipe(options)
        self.design = design = Design.of(options)
        # The combinations depend on the outcome; these stand in for them in estimates of cost.
        usual = [Peak(name, TRANSFORMS[name].setting, 0) for name in design.transforms]
        self._stand_ins = Lineup.of(design, usual).policies
        sizes = max(1, len(set(options.per_class)))
        self.usual_steps = 200 * sizes * self._rows(settings=6, turns=3)
        least = 2 * sizes * design.seeds
        if options.trials and options.trials < least:
            raise AugtuneError(
                f"--trials must be at least {least} here, for the baseline and one setting at each "
                f"training size and seed, got {options.trials}."
            )

    def plan(self, lab: Lab) -> list[Stage]:
        self._suit(lab)
        sizes = self._sizes(lab)
        units = self._units(sizes)
        combined = self._reserved(sizes, self._turns(sizes, rows_done=0))
        seconds = lab.allowance.seconds_left - WRITING_SECONDS - lab.runner.seconds(combined)
        swept = lab.runner.fitting(units, seconds, lab.allowance.trials - len(combined))
        stages = [stage(lab, "Settings", swept or units[0] + units[1], sizes.lengths())]
        if combined:
            stages.append(stage(lab, "Combinations", combined, "chosen by the first stage"))
        if self.design.paper:
            detail = f"then up to {len(combined)} more trials, which depend on the first stage"
            stages[-1] = stages[-1].model_copy(update={"trials": 0, "detail": detail})
        return stages

    def run(self, lab: Lab) -> Conclusion:
        self._suit(lab)
        sizes, design = self._sizes(lab), self.design
        readings, turns = self._sweep(sizes)
        lineup = Lineup.of(design, readings[-1].ranking)
        most_turns = turns if design.paper else self.options.repeats or MOST_REPEATS
        effects = findings.effects(readings)
        sweep = findings.sweep_results(readings, effects, weights_in_words(lab.recipe))
        if turns:
            ran = lab.runner.run_while_affordable(
                "Testing combinations",
                table_units(sizes, lineup.policies, most_turns),
                least=1,
                keep_seconds=lab.allowance.last_seconds,
            )
            table = SizeTable(sizes, lineup.policies, ran)
            ending = findings.combined(table, lineup, self.options)
            sweep = sweep.model_copy(update={"margins": lineup.margins(table)})
        else:
            ending = findings.best_single(design, readings[-1])
        method = (sizes.method(), findings.method(design, readings), *ending.method)
        whole = {
            "effects": effects,
            "sweep": sweep,
            "recipe": sizes.recipe(-1),
            "method": (*method, wording.INTERVALS),
            "notes": (*findings.notes(design, readings), *sizes.notes(), *ending.notes),
        }
        shown = {p.transform: design.policy({p.transform: p.setting}) for p in readings[-1].ranking}
        return Conclusion(ending.model_copy(update=whole), shown=shown)

    def _suit(self, lab: Lab) -> None:
        """Grey images need no trials on colour, unless the protocol or the user asks for them."""
        if self.design.paper or self.options.only:
            return
        idle = without_effect(lab.dataset.pixels)
        if useful := tuple(name for name in self.design.transforms if name not in idle):
            self.design = replace(self.design, transforms=useful)

    def _sweep(self, sizes: Sizes) -> tuple[list[Reading], int]:
        """The readings, and the seeds of the combinations that room was left for."""
        lab, units = sizes.lab, self._units(sizes)
        runner, timed = lab.runner, lab.allowance.timed
        # The rest is shared out only after this round has shown how fast training really is.
        first = units[: 1 + len(self.design.transforms)]
        ran = runner.run_while_affordable(
            "Trying every transform", first, least=2, keep_seconds=WRITING_SECONDS
        )
        turns = lab.journal.decide("turns", lambda: self._turns(sizes, len(ran) // len(sizes)))

        def sweep_on(task: str, reserved: Sequence[Trial]) -> None:
            seconds = WRITING_SECONDS + (runner.seconds_alone(reserved) if timed else 0.0)
            rest = units[len(ran) // len(units[0]) :]
            ran.extend(
                runner.run_while_affordable(
                    task, rest, least=0, keep_seconds=seconds, keep_trials=len(reserved)
                )
            )

        sweep_on("Sweeping settings", self._reserved(sizes, turns))
        if timed and turns:
            # If training has slowed down so much that not one seed fits, settings get the time.
            one = self._reserved(sizes, 1)
            kept = lab.allowance.last_seconds - lab.allowance.slack
            if not lab.journal.decide("combining", lambda: runner.affords(one, kept)):
                turns = 0
                sweep_on("Sweeping more settings", [])
        cells = [cell for unit in self.design.units() for cell in unit]
        return read_sizes(self.design, sizes, cells, ran), turns

    def _turns(self, sizes: Sizes, rows_done: int) -> int:
        """About a third of the room, once every transform and a second baseline have had theirs."""
        if self.design.paper:
            return max(2, self.design.seeds)
        room, policies = sizes.room() + rows_done, len(self._stand_ins)
        spare = room - (len(self.design.transforms) + 3) * self.design.seeds
        # One seed gives no verdict, so a second is worth up to half of the room.
        second = room >= max(4 * policies, self._rows(settings=2, turns=2))
        wanted = max(_COMBINING_SHARE * room // policies, 1 + second)
        return int(max(0, min(wanted, spare // policies, self.options.repeats or MOST_REPEATS)))

    def _sizes(self, lab: Lab) -> Sizes:
        lean, full = self._rows(settings=2, turns=1), self._rows(settings=4, turns=3)
        return Sizes.of(lab, self.options, lean=lean, full=full)

    def _rows(self, *, settings: int, turns: int) -> int:
        swept = settings * len(self.design.transforms)
        return round(swept + swept**0.5) * self.design.seeds + turns * len(self._stand_ins)

    def _units(self, sizes: Sizes) -> list[list[Trial]]:
        design, seed = self.design, sizes.lab.seed
        return [
            [t for cell in unit for t in sizes.row(design.policy_of(cell), design.seed(cell, seed))]
            for unit in design.units()
        ]

    def _reserved(self, sizes: Sizes, turns: int) -> Sequence[Trial]:
        return [trial for unit in table_units(sizes, self._stand_ins, turns) for trial in unit]
