import numpy as np
import pytest

from scorekit.core.errors import UsageError
from scorekit.stats import agreement, best_cutoff


def test_agreement_on_a_worked_example():
    result = agreement([1] * 20 + [0] * 5 + [1] * 10 + [0] * 15, [True] * 25 + [False] * 25)
    assert (result.true_positives, result.false_positives) == (20, 5)
    assert (result.false_negatives, result.true_negatives) == (10, 15)
    assert result.low < result.balanced_accuracy == pytest.approx((20 / 30 + 15 / 20) / 2)
    assert result.kappa == pytest.approx(0.4)
    assert result.disagreements == list(range(20, 35))


def test_always_saying_yes_is_chance():
    result = agreement([1] * 95 + [0] * 5, [1] * 100)
    assert (result.balanced_accuracy, result.kappa) == (0.5, 0)
    assert result.low < 0.5 < result.high


@pytest.mark.parametrize("labels", [[1, 1], [0, 0], []])
def test_labels_of_one_kind_are_refused(labels):
    with pytest.raises(UsageError, match="both positive and negative"):
        agreement(labels, labels)


def test_the_cutoff_separates_the_labels_in_either_direction():
    values, labels = [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0, 0, 0, 1, 1, 1]
    for result in (best_cutoff(values, labels), best_cutoff(values, labels[::-1], higher_is_positive=False)):
        assert (result.cutoff, result.balanced_accuracy) == (pytest.approx(0.5), 1)


def test_cross_validation_finds_nothing_in_noise():
    rng = np.random.default_rng(0)
    results = [best_cutoff(rng.random(30), [0, 1] * 15).balanced_accuracy for _ in range(100)]
    assert np.mean(results) == pytest.approx(0.5, abs=0.04)


def test_a_group_is_held_out_whole():
    values, labels = np.repeat([0.1, 0.3, 0.4, 0.9], 10), np.repeat([0, 0, 1, 1], 10)
    assert best_cutoff(values, labels).balanced_accuracy == 1
    assert best_cutoff(values, labels, groups=values).balanced_accuracy < 1


def test_a_constant_scorer_is_chance():
    assert best_cutoff([1] * 10, [0, 1] * 5).balanced_accuracy == 0.5
