import pytest

from augtune.core.framing import Framing
from augtune.core.model import KnownLabel, Member, Model
from augtune.core.recipes import RECIPES
from augtune.data.records import Missing, Record
from augtune.prediction.answers import Answers
from augtune.prediction.checking import check_labels

MODEL = Model(
    classes=("Algae", "branching", "other"),
    framing=Framing(size=32),
    members=(Member(recipe=RECIPES["default"], share=1, weights="a.safetensors"),),
    labels=(
        KnownLabel(name="Algae", hierarchy=("Life", "Algae"), class_name="Algae"),
        KnownLabel(name="branching", hierarchy=("Coral", "branching"), class_name="branching"),
        KnownLabel(name="litter", hierarchy=("litter",), class_name="other"),
    ),
)


@pytest.mark.parametrize(
    ("name", "hierarchy", "expected"),
    [
        ("kelp", ("Life", "Algae", "kelp"), "Algae"),
        ("ALGAE", ("ALGAE",), "Algae"),
        ("Coral > branching", ("Coral", "branching"), "branching"),
        ("branching", ("Sponge", "branching"), None),
        ("litter", ("litter",), "other"),
        ("other", (), "other"),
    ],
)
def test_a_label_finds_its_class_as_it_did_in_training(name, hierarchy, expected):
    answers = Answers([Record(Missing("a", ""), name, hierarchy=hierarchy)], len(MODEL.classes))
    answers.labels[0] = 0

    accuracy, unseen = check_labels(answers, MODEL)

    assert (accuracy and accuracy.per_class[0].name) == expected
    assert unseen == ({} if expected else {name: 1})
