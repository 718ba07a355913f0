import math

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from scorekit.core.errors import UsageError
from scorekit.stats import interval_from_sums, mean_interval


@pytest.mark.parametrize(("passed", "count"), [(0, 1), (1, 1), (3, 3), (0, 10), (7, 10), (450, 500)])
def test_passes_and_fails_get_the_exact_binomial_interval(passed, count):
    interval = mean_interval([1] * passed + [0] * (count - passed))
    assert interval.mean == passed / count
    assert (interval.low, interval.high) == pytest.approx(binomtest(passed, count).proportion_ci(), abs=1e-8)


@pytest.mark.parametrize("count", [3, 10, 50])
def test_every_pass_rate_is_covered(count):
    intervals = [interval_from_sums(count, passed, passed) for passed in range(count + 1)]
    for rate in np.linspace(0.01, 0.99, 25):
        holds = [interval.low <= rate <= interval.high for interval in intervals]
        assert binom.pmf(range(count + 1), count, rate) @ holds >= 0.95


@pytest.mark.parametrize("count", [4, 30, 200])
def test_rare_zeros_among_steady_values_are_covered(count):
    rng = np.random.default_rng(0)
    samples = rng.binomial(1, 0.97, (500, count)) * rng.uniform(0.78, 0.82, (500, count))
    assert np.mean([i.low <= 0.776 <= i.high for i in map(mean_interval, samples)]) >= 0.95


def test_steady_values_get_a_narrow_interval_but_never_a_point():
    interval = mean_interval([0.8] * 100)
    assert 0.77 < interval.low < 0.79 and 0.801 < interval.high < 0.81


def test_sums_and_scales_give_the_same_interval():
    unit, tens = mean_interval(iter([0.2, 0.9, 1.0])), interval_from_sums(3, 21, 185, scale=10)
    assert (tens.mean, tens.low, tens.high) == pytest.approx((unit.mean * 10, unit.low * 10, unit.high * 10))


@pytest.mark.parametrize("values", [[], [math.nan], [None], [7], ["high"], [[1, 0]]])
def test_what_is_not_a_score_is_refused(values):
    with pytest.raises(UsageError):
        mean_interval(values)
