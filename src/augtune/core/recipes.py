"""The built-in recipes, and how options change one."""

from pathlib import Path

from augtune.core.errors import AugtuneError, unknown
from augtune.core.options.training import TrainingOptions
from augtune.core.own import with_own_network
from augtune.core.recipe import PRETRAINED, RANDOM, Recipe

MOBILENET_V2 = "mobilenetv2_100.ra_in1k"
OTTONI_NETWORKS = ("cnn8", "keras_densenet121", "keras_mobilenet")
"""These have no pretrained weights."""

_FULL = Recipe(network=MOBILENET_V2, learning_rate=1e-3, weight_decay=0.01, label_smoothing=0.1)
_TAN = Recipe(
    network=MOBILENET_V2,
    size=224,
    optimizer="adam",
    learning_rate=1e-4,
    schedule="step",
    decay_epochs=7,
    batch=32,
    epochs=25,
    balance_classes=False,
    checkpoints="best",
)

RECIPES = {
    # The first blocks see the largest maps, so they cost most and have least to learn.
    "default": _FULL.changed(
        learning_rate=5e-4,
        frozen=("conv_stem", "bn1", "blocks.0", "blocks.1"),
        statistics="frozen",
    ),
    "full": _FULL,
    "dinov2": Recipe(network="vit_small_patch14_dinov2.lvd142m", optimizer="layers_head"),
    "tan": _TAN,
    "tan_literal": _TAN.changed(decay_epochs=1),
    "ottoni": Recipe(
        network="keras_mobilenet",
        weights=RANDOM,
        size=50,
        resample="nearest",
        optimizer="adagrad",
        learning_rate=0.01,
        schedule="constant",
        batch=32,
        epochs=10,
        epoch_steps=100,
        balance_classes=False,
    ),
}


def choose_recipe(
    options: TrainingOptions, default: str = "default", *, augments: bool = True
) -> Recipe:
    """The recipe that `--recipe` names, or else `default`, with the other options applied."""
    recipe = _named(options.recipe or default)
    if augments and recipe.head_only:
        raise AugtuneError(
            "--recipe must fine-tune a network here. A linear head on frozen features is fitted "
            "without augmentation, so it goes only with train -p none."
        )
    if options.network and options.network != recipe.network:
        recipe = recipe.changed(network=options.network, frozen=(), weights=PRETRAINED)
    if recipe.network in OTTONI_NETWORKS and recipe.weights == PRETRAINED:
        recipe = recipe.changed(weights=RANDOM)
    if options.weights:
        recipe = recipe.changed(weights=str(options.weights))
    recipe = with_own_network(recipe)
    if recipe.weights == RANDOM:
        statistics = "running" if recipe.statistics == "frozen" else recipe.statistics
        recipe = recipe.changed(frozen=(), statistics=statistics)
    elif recipe.weights != PRETRAINED:
        if not Path(recipe.weights).is_file():
            raise AugtuneError(
                f"weights must be '{PRETRAINED}', '{RANDOM}' or a file, got {recipe.weights!r}."
            )
        recipe = recipe.changed(weights=str(Path(recipe.weights).resolve()))
    if options.size:
        recipe = recipe.changed(size=options.size)
    if options.epochs:
        recipe = recipe.changed(epochs=options.epochs, steps=None)
    return recipe


def _named(name: str | Path | Recipe) -> Recipe:
    if isinstance(name, Recipe):
        return name
    if name in RECIPES:
        return RECIPES[str(name)]
    if Path(name).suffix or Path(name).is_file():
        return Recipe.load(Path(name))
    raise unknown("recipe", str(name), RECIPES)
