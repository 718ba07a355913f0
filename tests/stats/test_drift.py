import numpy as np
import pytest

from scorekit.stats import drift

STABLE = {
    "half pass": lambda rng: rng.binomial(1, 0.5, 2000),
    "most pass": lambda rng: rng.binomial(1, 0.9, 2000),
    "skewed": lambda rng: rng.beta(3, 0.3, 2000),
    "rare zeros": lambda rng: rng.binomial(1, 0.98, 2000) * rng.uniform(0.78, 0.82, 2000),
}


def falling(rng):
    return np.concatenate([rng.binomial(1, 0.9, 500), rng.binomial(1, 0.75, 300)])


@pytest.mark.parametrize("kind", STABLE)
def test_stable_streams_rarely_alarm(kind):
    rng = np.random.default_rng(0)
    assert np.mean([drift(STABLE[kind](rng)).alarm for _ in range(400)]) <= 0.05


def test_a_fall_from_90_to_75_percent_is_caught_within_300():
    rng = np.random.default_rng(0)
    results = [drift(falling(rng)) for _ in range(400)]
    caught = [result for result in results if result.alarm and result.alarm_at >= 500]
    assert len(caught) >= 360
    assert np.median([abs(result.changed_at - 500) for result in caught]) < 30


def test_an_alarm_is_raised_at_its_score_and_stays_after_a_recovery():
    values = list(falling(np.random.default_rng(1)))
    result = drift(values)
    assert not drift(values[: result.alarm_at]).alarm
    assert drift(values[: result.alarm_at + 1]).alarm
    recovered = drift(values + [1] * 5000)
    assert recovered.alarm_at == result.alarm_at and recovered.since > recovered.before > recovered.after


def test_only_a_change_for_the_worse_alarms():
    values = [2] * 50 + [6] * 50
    assert not drift(values, scale=10).alarm
    result = drift(values, higher_is_better=False, scale=10)
    assert (result.changed_at, result.before, result.after) == pytest.approx((50, 2, 6))


def test_a_small_fall_in_steady_values_is_caught():
    rng = np.random.default_rng(0)
    assert drift(np.concatenate([rng.normal(0.8, 0.02, 300), rng.normal(0.77, 0.02, 60)])).alarm


@pytest.mark.parametrize("values", [[], [1], [1, 0], [0.7] * 50_000, [1] * 2000 + [0] + [1] * 9])
def test_short_and_constant_streams_and_one_failure_do_not_alarm(values):
    assert drift(values).alarm is False
