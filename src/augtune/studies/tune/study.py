"""The course of a `tune` run."""

from typing import ClassVar

from augtune.core.options.training import TuneOptions
from augtune.core.plan import Stage
from augtune.core.recipes import RECIPES, choose_recipe
from augtune.core.results import Findings, StudyName
from augtune.studies import wording
from augtune.studies.delivery import Delivery
from augtune.studies.finale import Finale
from augtune.studies.folds import make_folds
from augtune.studies.study import Conclusion, stage
from augtune.studies.tune.choice import best_policy
from augtune.studies.tune.decisions import candidates, decide, effect_rows
from augtune.studies.tune.factors import Factors
from augtune.studies.tune.orientation import natural_symmetries
from augtune.studies.tune.screen import Screen
from augtune.studies.tune.shares import CONTENDERS, REFERENCES, Shares, share_out, with_partner
from augtune.trials.lab import Lab

_SHARE_WITH_COPIES = 0.35
"""Each copy scores a fold, which does more for the user than a longer comparison would."""


class Tune:
    name: ClassVar[StudyName] = "tune"
    usual_steps = 20_000

    def __init__(self, options: TuneOptions) -> None:
        self.options = options
        self.recipe = choose_recipe(options)
        self.factors = Factors.of(options)

    def plan(self, lab: Lab) -> list[Stage]:
        _, screen, finale, shares = self._prepare(lab)
        seconds, trials = lab.allowance.seconds_left, lab.allowance.trials
        stages = [stage(lab, "Frozen partner", finale.delivery.partner_trials())]
        if not shares.screens:
            final = finale.delivery.affordable(REFERENCES[1], shares.final_steps, 4)
            stages.append(stage(lab, "Final model", final, f"a screen needs {shares.needed}"))
        else:
            seconds, trials = seconds - stages[0].seconds, trials - stages[0].trials
            screening = lab.runner.fitting(
                screen.pairs, seconds - shares.keep_seconds, trials - shares.keep_trials
            )
            screening = max(screening, screen.first(screen.least), key=len)
            stages.append(stage(lab, "Screen", screening, f"{screening[0].steps} steps each"))
            stages += finale.plan(
                CONTENDERS, seconds - stages[1].seconds, trials - stages[1].trials, least=0
            )
        return [each for each in stages if each.trials]

    def run(self, lab: Lab) -> Conclusion:
        factors, screen, finale, shares = self._prepare(lab)
        delivery = finale.delivery
        lab.runner.start(delivery.partner_trials())
        natural = natural_symmetries(delivery.folds, lab.seed)
        screened = contest = None
        if shares.screens:
            ran = lab.runner.run_while_affordable(
                "Screening transforms",
                screen.pairs,
                least=screen.least,
                keep_seconds=shares.keep_seconds,
                keep_trials=shares.keep_trials,
            )
            screened = screen.analyse(ran)
        decisions = decide(factors, natural, screened)
        tuned = candidates(factors, decisions)
        policy = tuned[0]
        standing = f"it is the default{', as the screen amended it' * bool(screened)}, and untested"
        if screened:
            contest = finale.compare([*REFERENCES, *(p for p in tuned if p.limits())], least=0)
        if contest:
            chosen = best_policy(contest, None if lab.recipe.has_length else shares.final_steps)
            policy, standing = contest.policies[chosen], contest.standing(chosen)
        delivered = delivery.deliver(
            policy, steps=shares.final_steps, optimism=contest.optimism(lab.seed) if contest else 0
        )

        short = (
            f"This run was too short to {'compare policies' if screened else 'test transforms'}, "
            f"so the model uses the default policy. Run the command again with {shares.needed} or "
            "more; finished trials are reused."
        )
        findings = Findings(
            recommendation=wording.recommend(policy, standing, delivered.score),
            effects=effect_rows(decisions, screened) if screened else (),
            class_effects=screened.class_effects if screened else (),
            comparison=contest.rows(chosen) if contest else (),
            model=delivered.score,
            policy=policy,
            recipe=delivered.recipe,
            method=(
                wording.cross_validation(delivery.folds, lab.recipe),
                *(part.method() for part in (screened, contest) if part),
                delivered.method,
                wording.INTERVALS,
            ),
            notes=(
                *(contest.notes(self.options.repeats) if contest else [short]),
                *delivered.notes,
            ),
        )
        shown = {step.transform: factors.policy(step.transform, [step]) for step in factors.steps}
        return Conclusion(findings, delivered.saved, shown)

    def _prepare(self, lab: Lab) -> tuple[Factors, Screen, Finale, Shares]:
        options = self.options
        folds = make_folds(lab.dataset, options.per_class, lab.seed)
        factors = self.factors.suited_to(lab.dataset.pixels[folds.development[:2000]])
        screen = Screen(lab, folds, factors)
        # Someone who names a network or a recipe wants that network.
        blends = not (options.single or options.network or options.recipe or options.weights)
        partner = RECIPES["dinov2"] if blends else None
        delivery = Delivery(lab, folds, averaged=not options.single, partner=partner)
        shares = Shares(**lab.journal.decide("shares", lambda: vars(share_out(delivery, screen))))
        delivery = with_partner(delivery, shares.partner_side)
        finale = Finale(delivery, shares.final_steps, options.repeats, _SHARE_WITH_COPIES)
        return factors, screen, finale, shares
