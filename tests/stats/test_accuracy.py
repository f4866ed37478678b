import numpy as np
import pytest
from sklearn import metrics

from augtune.stats.accuracy import accuracy_interval, optimism
from augtune.stats.confusion import class_results, confusion_matrix
from augtune.stats.temperature import fit_temperature, tempered

IMAGES = np.arange(100)


@pytest.mark.parametrize("retrained", [True, False])
@pytest.mark.parametrize("groups", [IMAGES, IMAGES // 50, IMAGES * 0, IMAGES % 7])
@pytest.mark.parametrize("right", [0, 60, 100])
def test_the_interval_is_a_real_one_in_every_corner(evidence_of, right, groups, retrained):
    evidence = evidence_of(IMAGES // 50, [(0, IMAGES, right > IMAGES)], groups)
    value, low, high = accuracy_interval(evidence, retrained=retrained)
    assert value == pytest.approx(right)
    assert 0 <= low <= value <= high <= 100
    assert high - low > 3


def test_accuracy_is_balanced_and_bias_comes_off(evidence_of):
    evidence = evidence_of(IMAGES // 90, [(0, IMAGES, IMAGES < 95)])
    assert accuracy_interval(evidence, retrained=False).value == pytest.approx(75)
    assert accuracy_interval(evidence, retrained=True, bias=2).value == pytest.approx(73)


def test_bias_lowers_only_the_lower_limit(evidence_of):
    evidence = evidence_of(IMAGES % 2, [(0, IMAGES, IMAGES < 80)])

    plain, corrected = (accuracy_interval(evidence, retrained=True, bias=b) for b in (0, 3))

    assert corrected.low == pytest.approx(plain.low - 3, abs=0.7)
    assert corrected.high == plain.high


def test_trainings_that_disagree_widen_the_interval(evidence_of):
    def width(*rights):
        evidence = evidence_of(IMAGES % 2, [(0, IMAGES, right > IMAGES) for right in rights])
        _, low, high = accuracy_interval(evidence, retrained=True)
        return high - low

    assert width(60, 75, 90) > 2 * width(75, 75, 75)


@pytest.mark.parametrize("rights", [(100, 100), (95, 30), (80,)])
def test_no_optimism_without_a_close_choice(evidence_of, rights):
    evidence = evidence_of(IMAGES % 2, [(0, IMAGES, right > IMAGES) for right in rights])
    assert optimism(evidence, np.arange(len(rights)), 0) == pytest.approx(0, abs=0.2)


def test_confusion_and_classes_agree_with_scikit_learn():
    labels, predicted = np.random.default_rng(0).integers(3, size=(2, 100))
    peer = metrics.confusion_matrix(labels, predicted, labels=range(4))
    assert (confusion_matrix(labels, predicted, 4) == peer).all()
    *found, absent = class_results(labels, IMAGES, predicted, 4)
    precision, recall, _, images = metrics.precision_recall_fscore_support(labels, predicted)
    assert [each.precision.value for each in found] == pytest.approx(100 * precision)
    assert [each.recall.value for each in found] == pytest.approx(100 * recall)
    assert [each.images for each in found] == images.tolist()
    assert (absent.recall, absent.precision) == (None, None)


def test_recall_has_nearly_wilsons_limits():
    [found, _] = class_results(IMAGES * 0, IMAGES, IMAGES // 80, 2)
    assert found.recall == pytest.approx((80, 71.1, 86.7), abs=0.3)


def test_the_temperature_undoes_overconfidence():
    generator = np.random.default_rng(1)
    honest = generator.dirichlet([0.7] * 3, 5000)
    labels = generator.multinomial(1, honest).argmax(axis=1)
    assert fit_temperature(tempered(honest, 1 / 3), labels) == pytest.approx(3, rel=0.06)


def test_ten_right_answers_do_not_justify_certainty():
    labels = np.arange(10) % 2
    probabilities = 0.2 + 0.6 * np.eye(2)[labels]
    calibrated = tempered(probabilities, fit_temperature(probabilities, labels))
    assert calibrated.max() == pytest.approx(23 / 24, abs=1e-3)
