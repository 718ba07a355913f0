import numpy as np
import pytest

from scorekit import UsageError
from scorekit.stats import corrected_mean, mean_interval


def drawn(truth, count):
    return [*truth[:count].tolist(), *[None] * (len(truth) - count)]


def width(interval):
    return interval.high - interval.low


JUDGES = {
    "good": lambda rng, truth: truth ^ (rng.random(len(truth)) < 0.03),
    "lenient": lambda rng, truth: truth | (rng.random(len(truth)) < 0.5),
    "useless": lambda rng, truth: rng.random(len(truth)),
}


@pytest.mark.parametrize("judge", JUDGES)
@pytest.mark.parametrize(("rate", "count"), [(0.7, 10), (0.97, 30), (0.7, 100)])
def test_the_interval_holds_the_truth_and_is_never_wider_than_the_labels_own(judge, rate, count):
    rng, held = np.random.default_rng(0), 0
    for _ in range(300):
        truth = rng.random(500) < rate
        found = corrected_mean(JUDGES[judge](rng, truth), drawn(truth, count))
        assert 0 <= found.low <= found.mean <= found.high <= 1
        assert width(found) <= width(mean_interval(truth[:count]))
        held += found.low <= rate <= found.high
    assert held >= 280


def test_a_judge_that_has_always_agreed_saves_labels_but_is_not_taken_for_perfect():
    truth = np.arange(10_000) % 2 == 0
    found = corrected_mean(truth, drawn(truth, 50))
    assert found.mean == pytest.approx(0.5)
    assert 2 * (1 - 0.05 ** (1 / 50)) < width(found) < 0.6 * width(mean_interval(truth[:50]))


def test_a_sample_that_happens_to_be_lucky_is_corrected():
    values = [1] * 90 + [0] * 10 + [1] * 6910 + [0] * 2990
    assert corrected_mean(values, drawn(np.array(values), 100)).mean == pytest.approx(0.7, abs=0.03)


def test_the_scale_and_direction_of_the_scores_do_not_matter():
    rng = np.random.default_rng(1)
    truth = rng.random(400) < 0.6
    values, labels = truth + rng.normal(0, 0.2, 400), drawn(truth, 60)
    plain, turned = corrected_mean(values, labels), corrected_mean(100 - 20 * values, labels)
    assert (turned.mean, turned.low, turned.high) == pytest.approx((plain.mean, plain.low, plain.high))
    stars = corrected_mean(values, [label and 5 for label in labels], scale=5)
    assert stars.low == pytest.approx(5 * plain.low)


@pytest.mark.parametrize(
    ("values", "labels"),
    [([0.8] * 4, [True, False, None, float("nan")]), ([0.9, 0.1], [1, 0]), ([0] * 3, [1, 0, None])],
)
def test_scores_that_add_nothing_leave_the_labels_own_interval(values, labels):
    assert corrected_mean(iter(values), iter(labels)) == mean_interval([1, 0])


@pytest.mark.parametrize(
    ("values", "labels", "message"),
    [
        ([1, 0], [None, None], "needs labels"),
        ([], [], "needs labels"),
        ([1, 0], [1], "same length"),
        ([1, None], [1, None], "finite"),
        ([1, 0], [4, None], "scale"),
        ([1, 0], ["good", None], "numbers"),
    ],
)
def test_mistakes_are_named(values, labels, message):
    with pytest.raises(UsageError, match=message):
        corrected_mean(values, labels)
