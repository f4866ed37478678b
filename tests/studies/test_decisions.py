import numpy as np
import pytest

from augtune.core.options.training import TransformOptions
from augtune.stats.effects import Estimate
from augtune.studies.tune.choice import expected_gains
from augtune.studies.tune.decisions import candidates, decide
from augtune.studies.tune.factors import Factors
from augtune.studies.tune.screen import Screened

FACTORS = Factors.of(TransformOptions())
EXACT = ("horizontal_flip", "vertical_flip", "quarter_turn")


def reachable(natural=(), factors=FACTORS, **gains):
    """The limits of all candidates together, after a screen with a standard error of 2."""

    def found(gain):
        return Estimate(gain, 2, gain - 4, gain + 4, 1e-6 if abs(gain) > 7 else 0.4, 3, 1, 20)

    estimates = [found(gains.get(step.transform, -0.1)) for step in factors.steps]
    policies = candidates(factors, decide(factors, natural, Screened(estimates, (), 40, 100)))
    limits = [limit for policy in policies for limit in policy.limits().items()]
    return dict(sorted(limits))


def test_what_hurts_is_taken_out_of_the_default_policy_with_its_relatives():
    assert {"brightness", "width_shift", "solarize"} <= set(reachable())
    assert not {"brightness", "width_shift", "solarize", "hue"} & set(
        reachable(brightness=-9, translate=-9, hue=-9)
    )


def test_upright_images_are_not_turned_on_a_lucky_estimate():
    limits = reachable(vertical_flip=2, quarter_turn=2, rotation=2)

    assert limits["rotation"] <= 45
    assert not {"vertical_flip", "quarter_turn"} & set(limits)


def test_images_with_no_way_up_are_turned_unless_that_does_harm():
    assert set(EXACT) <= set(reachable(EXACT))
    assert "quarter_turn" not in reachable(EXACT, quarter_turn=-5)


def test_a_mild_transform_follows_its_estimate_without_a_verdict():
    assert "hue" in reachable(hue=1)
    assert "hue" not in reachable(hue=-1)


@pytest.mark.parametrize(
    ("options", "barred"),
    [
        ({"exclude": ["rotation", "translate"]}, {"rotation", "width_shift", "height_shift"}),
        ({"only": ["brightness"]}, {"rotation", "solarize", "contrast", *EXACT}),
    ],
)
def test_the_users_choice_of_transforms_binds_every_candidate(options, barred):
    limits = reachable(EXACT, Factors.of(TransformOptions(**options)))

    assert "brightness" in limits
    assert not barred & set(limits)


@pytest.mark.parametrize(
    ("lead", "shorter", "wins"), [(3, 1, True), (3, 4, False), (8, 4, True), (8, 64, True)]
)
def test_a_small_lead_of_no_augmentation_counts_only_at_the_final_length(lead, shorter, wins):
    measured = Estimate(lead, 1.5, lead - 3, lead + 3, 0.05, 3, 1, 20)

    assert (expected_gains({"none": measured}, shorter)["none"] > 0) == wins


def test_grey_objects_on_a_plain_background_skip_colour_and_continue_the_background():
    colourful = np.random.default_rng(0).integers(0, 256, (5, 16, 16, 3), dtype=np.uint8)
    plain = np.full((5, 16, 16, 3), 255, np.uint8)
    plain[:, 4:12, 4:12] = 30

    assert FACTORS.suited_to(colourful) == FACTORS
    assert FACTORS.suited_to(plain).fill == "edge"
    assert "hue" not in [step.transform for step in FACTORS.suited_to(plain).steps]
