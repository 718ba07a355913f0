import numpy as np

from scorekit.monitoring.alarms import find_episodes


def outcomes(chance, size, passing, skipped=0.0, errors=0.0, failed=0.0):
    has_failed, is_error = chance.random(size) < failed, chance.random(size) < errors
    has_value = ~(has_failed | is_error | (chance.random(size) < skipped))
    return np.where(has_value, chance.random(size) < passing, np.nan), is_error & ~has_failed, has_failed


def test_all_alarms_together_seldom_fire_on_a_steady_stream():
    chance = np.random.default_rng(1)
    fired = [bool(find_episodes(*outcomes(chance, 2000, 0.8, 0.2, 0.05, 0.05))) for _ in range(300)]
    assert np.mean(fired) <= 0.05


def test_a_fall_to_seventy_percent_is_seen_within_150_runs_and_does_not_end_by_itself():
    chance = np.random.default_rng(1)

    def episodes(length):
        parts = zip(outcomes(chance, 150, 1), outcomes(chance, length, 0.7), strict=True)
        return [episode for _, episode in find_episodes(*map(np.concatenate, parts))]

    assert np.mean([bool(episodes(150)) for _ in range(200)]) >= 0.95
    assert np.mean([[each.end for each in episodes(1000)] == [None] for _ in range(100)]) >= 0.95
