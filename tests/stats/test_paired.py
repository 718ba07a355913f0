import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from scorekit.core.errors import UsageError
from scorekit.stats import Pairs, compare_pairs


def flips(fell, rose, count, **options):
    steady = [1] * (count - fell - rose)
    return Pairs([1] * fell + [0] * rose + steady, [0] * fell + [1] * rose + steady, **options)


def compare(pairs):
    return compare_pairs({"score": pairs})["score"]


def test_twelve_falling_and_two_rising_is_worse():
    result = compare(flips(12, 2, 100))
    assert (result.verdict, result.fell, result.rose, result.pairs) == ("worse", 12, 2, 100)
    assert result.low < result.difference == pytest.approx(-0.1) and result.high < 0
    assert result.p_value == pytest.approx(binomtest(2, 14).pvalue)


def test_direction_decides_between_better_and_worse():
    assert compare(flips(12, 2, 100, higher_is_better=False)).verdict == "better"
    toxicity = compare(Pairs([1] * 10, [4] * 10, higher_is_better=False, scale=10))
    assert (toxicity.verdict, toxicity.difference) == ("worse", pytest.approx(3))


@pytest.mark.parametrize("pairs", [flips(1, 0, 10), flips(0, 0, 10), flips(4, 0, 4), Pairs([], [])])
def test_little_evidence_gives_an_interval_around_zero(pairs):
    result = compare(pairs)
    assert result.verdict == "unclear" and result.low < -0.1 and result.high > 0.1


def test_rounding_is_no_change():
    assert compare(Pairs([0.1 + 0.2] * 50, [0.3] * 50)).fell == 0


def test_only_scorers_that_could_be_significant_cost_power():
    alone = compare(flips(12, 2, 100))
    quiet = {f"quiet {count}": flips(count, 0, 100) for count in range(5)}
    assert compare_pairs({"score": flips(12, 2, 100), **quiet})["score"] == alone
    noisy = compare_pairs({"score": flips(12, 2, 100), "a": flips(9, 9, 100), "b": flips(7, 8, 100)})["score"]
    assert (noisy.verdict, noisy.p_value) == ("worse", pytest.approx(3 * alone.p_value))
    assert noisy.low < alone.low and noisy.high > alone.high


@pytest.mark.parametrize("count", [4, 30, 1000])
def test_identical_systems_are_rarely_called_different(count):
    rng = np.random.default_rng(0)

    def is_called_different():
        draws = rng.binomial(1, 0.7, (2, count)), rng.random((2, count)), rng.beta(3, 0.3, (2, count))
        results = compare_pairs({str(number): Pairs(*draw) for number, draw in enumerate(draws)})
        return any(result.verdict != "unclear" for result in results.values())

    assert np.mean([is_called_different() for _ in range(300)]) <= 0.05


def test_the_interval_covers_a_real_change():
    rng = np.random.default_rng(0)
    results = [compare(Pairs(rng.uniform(0.4, 1, 20), rng.uniform(0.2, 0.8, 20))) for _ in range(300)]
    assert np.mean([result.low <= -0.2 <= result.high for result in results]) >= 0.95


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 0.5) | st.just(1)), max_size=40))
def test_verdict_interval_and_p_value_agree(pairs):
    result = compare(Pairs([pair[0] for pair in pairs], [pair[1] for pair in pairs]))
    assert -1 <= result.low <= result.difference <= result.high <= 1
    assert (result.verdict == "unclear") == (result.low <= 0 <= result.high) == (result.p_value > 0.04)


def test_unpaired_values_are_refused():
    with pytest.raises(UsageError, match="same length"):
        compare(Pairs([1, 0], [1]))
