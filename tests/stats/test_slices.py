import numpy as np
import pytest

from scorekit.stats.slices import slice_of_drift, slice_of_pairs

LATER = np.arange(2000) >= 1000


def tags(topics):
    return [{"topic": str(t), "id": str(n), "day": str(n // 300), "app": "shop"} for n, t in enumerate(topics)]


def passes(rng, rates):
    return (rng.random(len(rates)) < rates).astype(float)


def trials(trial):
    rng = np.random.default_rng(0)
    return [found and (found.key, found.value, found.kind) for found in (trial(rng) for _ in range(60))]


def in_drift(fall):
    def trial(rng):
        topics = rng.integers(0, 20, 2000)
        return slice_of_drift(passes(rng, 0.95 - fall(topics) * LATER), LATER, tags(topics))

    return trial


def in_pairs(fall):
    def trial(rng):
        topics = rng.integers(0, 20, 800)
        return slice_of_pairs(passes(rng, np.full(800, 0.95)), passes(rng, 0.95 - fall(topics)), tags(topics))

    return trial


@pytest.mark.parametrize("study", [in_drift, in_pairs])
def test_a_fall_in_one_of_twenty_slices_is_named_and_an_even_one_is_not(study):
    assert trials(study(lambda topics: 0.7 * (topics == 7))).count(("topic", "7", "within")) >= 54
    assert trials(study(lambda topics: 0.15 + 0 * topics)).count(None) >= 57


@pytest.mark.parametrize("earlier_share", [0, 0.1])
def test_a_shift_towards_a_hard_slice_is_a_change_of_mix(earlier_share):
    def trial(rng):
        is_hard = rng.random(2000) < np.where(LATER, 0.5, earlier_share)
        return slice_of_drift(passes(rng, 0.9 - 0.4 * is_hard), LATER, tags(is_hard))

    assert trials(trial).count(("topic", "True", "mix")) >= 57


def test_a_slice_that_falls_as_it_grows_is_no_change_of_mix():
    def trial(rng):
        grows = rng.random(2000) < np.where(LATER, 0.4, 0.1)
        return slice_of_drift(passes(rng, 0.9 - 0.4 * (grows & LATER)), LATER, tags(grows))

    assert trials(trial).count(("topic", "True", "within")) >= 57


def test_a_key_that_follows_the_clock_explains_nothing():
    releases = [{"release": str(is_later)} for is_later in LATER]
    assert slice_of_drift(1.0 - LATER, LATER, releases) is None


def test_a_slice_that_is_most_of_the_traffic_is_not_named_for_its_size():
    after = (np.arange(1000) // 10 % 4 > 0).astype(float)
    assert slice_of_pairs(np.ones(1000), after, tags(np.arange(1000) % 10 > 0)) is None


def test_the_figures_are_in_the_scorers_own_direction_and_units():
    topics = np.arange(100) % 10
    found = slice_of_pairs(np.ones(100), np.where(topics == 3, 5.0, 1), tags(topics), higher_is_better=False)
    assert found.explains == pytest.approx(1)
    assert found.describe() == "The change lies in topic=3: 1.00 to 5.00 there, and 1.00 elsewhere."
    assert slice_of_pairs(np.ones(100), np.where(topics == 3, 5.0, 1), tags(topics)) is None


def test_the_narrower_of_two_nested_slices_is_named():
    nested = [{"country": str(n % 12), "region": str(n % 3)} for n in range(240)]
    found = slice_of_pairs(np.ones(240), (np.arange(240) % 12 != 4).astype(float), nested)
    assert (found.key, found.value) == ("country", "4")


def test_no_metadata_and_no_runs_name_nothing():
    assert slice_of_drift(1.0 - LATER, LATER, [{}] * 2000) is None
    assert slice_of_pairs(np.array([]), np.array([]), []) is None


def test_the_lack_of_a_key_is_named_unless_a_value_names_the_same_runs():
    after = (np.arange(120) % 3 > 0).astype(float)
    coupons = [{"coupon": str(n)} if n % 3 else {} for n in range(120)]
    found = slice_of_pairs(np.ones(120), after, coupons)
    assert (found.key, found.value) == ("coupon", None)
    found = slice_of_pairs(np.ones(120), after, [each | {"plan": str(n % 3)} for n, each in enumerate(coupons)])
    assert (found.key, found.value) == ("plan", "0")
