"""Putting trained networks together as the model that the user gets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from augtune.core.model import KnownLabel, Member, Model
from augtune.core.recipe import Recipe
from augtune.core.reference import Scored
from augtune.core.results import Contribution, ModelScore
from augtune.data.dataset import Dataset
from augtune.stats.blending import Blend, fit_blend
from augtune.stats.evidence import Evidence, HeldOut
from augtune.studies.folds import Folds, Ran
from augtune.studies.scoring import score_model
from augtune.studies.study import SavedModel
from augtune.trials.trial import TEST, Checkpoint

_ALONE = Blend((1.0,), 1.0)


@dataclass(frozen=True)
class Delivered:
    saved: SavedModel
    score: ModelScore | None
    """None only if no image was held out from any trial."""
    recipe: Recipe
    method: str
    notes: tuple[str, ...] = ()


def assemble(
    folds: Folds, main: Sequence[Ran], partner: Sequence[Ran], optimism: float
) -> Delivered:
    """`main` and `partner` are each a final network followed by its copies, fold by fold."""
    scored = [index for index in range(1, len(main)) if not main[index][1].failure]
    usable = scored and partner and not any(outcome.failure for _, outcome in partner)
    members = [main, partner] if usable else [main]

    def out_of_fold(member: Sequence[Ran], checkpoint: Checkpoint = "averaged") -> Evidence:
        return folds.evidence([member[index] for index in scored], checkpoint)

    def on_test(member: Sequence[Ran], checkpoint: Checkpoint = "averaged") -> Evidence:
        predictions = HeldOut(0, folds.test, member[0][1].on(TEST, checkpoint))
        return replace(folds.evidence([]), trials=[predictions])

    blend = _fit(list(map(out_of_fold, members))) if scored else _ALONE
    saved = save_model(folds.dataset, [member[0] for member in members], blend)
    final, description = main[0][0], describe_model(saved.model)
    which = "all" if len(final.train) == len(folds.development) else "a sample of"
    method = f"The final model is {description}, trained on {which} {len(final.train)} "
    method += "training images"
    fine_tuned = not final.recipe.head_only
    method += f" for {final.steps} steps of {final.recipe.batch} images." if fine_tuned else "."
    tested = folds.tested
    if not tested and not scored:
        return Delivered(saved, None, final.recipe, method)

    sources = [out_of_fold] * bool(scored) + [on_test] * tested
    unseen = [_blended(list(map(source, members)), blend) for source in sources]
    saved = replace(saved, scored=_scored(folds.dataset, unseen))
    predictions = on_test if tested else out_of_fold
    joint = unseen[-1]
    ingredients = {"The network, trained with the policy": predictions(main, "kept")}
    if len(final.views) > 1:
        ingredients[f"Averaged over {len(final.views)} flips and turns"] = predictions(main)
    if len(saved.model.members) > 1:
        ingredients["Blended with frozen DINOv2 features"] = joint
    images = sum(len(trial.images) for trial in joint.trials)
    score = score_model(
        folds.dataset,
        joint,
        description=description,
        measured_on=f"the {images} images that you held out, scored once after every choice"
        if tested
        else f"{images} images, each scored by a copy of the model that was trained without it",
        retrained=not tested,
        optimism=0.0 if tested else optimism,
        contributions=[
            Contribution(ingredient=name, accuracy=evidence.accuracy())
            for name, evidence in ingredients.items()
        ],
    )
    return Delivered(saved, score, final.recipe, method, tuple(_gaps(folds, score)))


def _gaps(folds: Folds, score: ModelScore) -> Iterator[str]:
    if len(folds.test) and not folds.tested:
        yield "Your held-out images are all of one class, so the accuracy comes from the folds."
    scored = {each.name for each in score.per_class}
    if missing := [name for name in folds.dataset.classes if name not in scored]:
        yield f"The accuracy leaves out {', '.join(missing)}: no held-out image has that label."


def save_model(dataset: Dataset, networks: Sequence[Ran], blend: Blend = _ALONE) -> SavedModel:
    """`networks` are trials that kept their weights."""
    members, kept = [], []
    for number, ((trial, outcome), share) in enumerate(zip(networks, blend.shares, strict=True)):
        if share > 0:
            name = f"network-{number + 1}.safetensors"
            members.append(
                Member(recipe=trial.recipe, share=share, views=trial.views, weights=name)
            )
            kept.append((trial, outcome))
    model = Model(
        classes=dataset.classes,
        framing=dataset.framing,
        members=tuple(members),
        temperature=blend.temperature,
        labels=_known_labels(dataset),
    )
    return SavedModel(model, kept)


def describe_model(model: Model) -> str:
    main, *partners = model.members
    words = f"{main.recipe.network} at {model.framing.size} px"
    if len(main.views) > 1:
        words += f", averaged over {len(main.views)} flips and turns of each image"
    for partner in partners:
        words += f", blended with a linear classifier on frozen {partner.recipe.network}"
    return words


def _known_labels(dataset: Dataset) -> tuple[KnownLabel, ...]:
    pairs = zip(dataset.records, dataset.labels.tolist(), strict=False)
    found = {(each.label, each.hierarchy, each.label_id, label) for each, label in pairs}
    return tuple(
        KnownLabel(name=name, hierarchy=hierarchy, id=label_id, class_name=dataset.classes[label])
        for name, hierarchy, label_id, label in sorted(found)
    )


def _scored(dataset: Dataset, unseen: Sequence[Evidence]) -> Scored:
    trials = [trial for evidence in unseen for trial in evidence.trials]
    images, probabilities = Evidence(dataset.labels, dataset.groups, trials).pooled()
    return Scored(probabilities, dataset.labels[images], dataset.groups[images])


def _fit(members: Sequence[Evidence]) -> Blend:
    images, probabilities = zip(*(each.pooled() for each in members), strict=True)
    return fit_blend(members[0].labels[images[0]], *probabilities)


def _blended(members: Sequence[Evidence], blend: Blend) -> Evidence:
    trials = [
        replace(same[0], probabilities=blend.apply(*(trial.probabilities for trial in same)))
        for same in zip(*(member.trials for member in members), strict=True)
    ]
    return replace(members[0], trials=trials)
