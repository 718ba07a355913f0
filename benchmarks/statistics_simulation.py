"""Error rates of Scorekit's statistics on seeded, simulated scores. Prints Markdown tables."""

import argparse

import numpy as np

from scorekit.monitoring.alarms import find_episodes
from scorekit.stats import Pairs, compare_pairs, drift, mean_interval
from scorekit.stats.falls import have_fallen

# Each kind of score: how to draw n of them, and their true mean.
SCORES = {
    "50% pass": (lambda rng, n: rng.binomial(1, 0.5, n), 0.5),
    "90% pass": (lambda rng, n: rng.binomial(1, 0.9, n), 0.9),
    "99% pass": (lambda rng, n: rng.binomial(1, 0.99, n), 0.99),
    "fifths": (lambda rng, n: rng.binomial(5, 0.8, n) / 5, 0.8),
    "uniform": (lambda rng, n: rng.random(n), 0.5),
    "skewed": (lambda rng, n: rng.beta(3, 0.3, n), 3 / 3.3),
    "rare zeros": (lambda rng, n: rng.binomial(1, 0.98, n) * rng.uniform(0.78, 0.82, n), 0.784),
}
SIZES = (4, 10, 30, 100, 1000)


def mean_is_covered(rng, draw, mean, size):
    interval = mean_interval(draw(rng, size))
    return interval.low <= mean <= interval.high


def is_called_different(rng, draws, size):
    scorers = {str(index): Pairs(draw(rng, size), draw(rng, size)) for index, draw in enumerate(draws)}
    return any(result.verdict != "unclear" for result in compare_pairs(scorers).values())


def fall_is_caught(rng, rate, within):
    result = drift(np.concatenate([rng.binomial(1, 0.9, 500), rng.binomial(1, rate, within)]))
    return result.alarm and result.alarm_at >= 500


def raises_alarm(rng, draw, size, higher_is_better):
    return drift(draw(rng, size), higher_is_better).alarm


def fails_baseline(rng, draws, size):
    before, after = (np.column_stack([draw(rng, size) for draw in draws]).astype(float) for _ in range(2))
    changes = compare_pairs({str(n): Pairs(before[:, n], after[:, n]) for n in range(len(draws))})
    return have_fallen(after - before).any() or any(change.verdict == "worse" for change in changes.values())


def episodes_in(rng, values, skipped=0, errors=0, failed=0):
    has_failed, is_error, is_skipped = (rng.random(len(values)) < share for share in (failed, errors, skipped))
    found = find_episodes(np.where(has_failed | is_error | is_skipped, np.nan, values), is_error, has_failed)
    return [episode for _, episode in found]


def any_alarm_fires(rng, draw, shares):
    return bool(episodes_in(rng, draw(rng, 2000), *shares))


def fall_to_seventy(rng, stretches, is_right):
    values = np.concatenate([rng.binomial(1, rate, size) for rate, size in stretches])
    return is_right(episodes_in(rng, values))


def print_checks(share, systems):
    table(
        "An unchanged system fails its baseline, by cases",
        SIZES[1:4],
        (
            (name, [share(fails_baseline, systems[name], n) for n in SIZES[1:4]])
            for name in ("50% pass", "three scorers")
        ),
    )
    mixes = {"none": (0, 0, 0), "10%, 1%, 1%": (0.1, 0.01, 0.01), "30%, 10%, 10%": (0.3, 0.1, 0.1)}
    table(
        "Any alarm in 2,000 steady runs, by skips, errors and failures",
        mixes,
        ((name, [share(any_alarm_fires, draw, mix) for mix in mixes.values()]) for name, (draw, _) in SCORES.items()),
    )
    trials = {
        "is seen within 150 runs": ([(0.7, 150)], bool),
        "is one open episode after 1,000": ([(0.7, 1000)], lambda found: [each.end for each in found] == [None]),
        "of 150 runs has ended 150 later": ([(0.7, 150), (1, 150)], lambda found: bool(found and found[-1].end)),
    }
    earlier = (50, 150, 1000)
    table(
        "A fall from 100% to 70%, by earlier runs",
        earlier,
        (
            (name, [share(fall_to_seventy, [(1, size), *stretches], is_right) for size in earlier])
            for name, (stretches, is_right) in trials.items()
        ),
    )


def table(title, columns, rows):
    print(f"\n| {title} | {' | '.join(map(str, columns))} |\n{'|---' * (len(columns) + 1)}|")
    for name, cells in rows:
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--checks", action="store_true", help="Simulate baselines and the alarm rule instead.")
    arguments = parser.parse_args()
    trials = arguments.trials
    rng = np.random.default_rng(0)

    def share(trial, *arguments):
        return f"{np.mean([trial(rng, *arguments) for _ in range(trials)]):.1%}"

    systems = {name: [draw] for name, (draw, _) in SCORES.items()}
    systems["three scorers"] = systems["50% pass"] + systems["fifths"] + systems["uniform"]
    if arguments.checks:
        print_checks(share, systems)
        return
    table(
        "Interval holds the true mean, by cases",
        SIZES,
        ((name, [share(mean_is_covered, *kind, size) for size in SIZES]) for name, kind in SCORES.items()),
    )
    table(
        "Identical systems called different, by cases",
        SIZES,
        ((name, [share(is_called_different, draws, n) for n in SIZES]) for name, draws in systems.items()),
    )
    streams = {"2,000 scores": (2000, True), "2,000, lower is better": (2000, False), "20,000": (20000, True)}
    table(
        "False alarms in stable streams",
        streams,
        (
            (name, [share(raises_alarm, draw, *stream) for stream in streams.values()])
            for name, (draw, _) in SCORES.items()
        ),
    )
    delays = (30, 100, 200, 300)
    table(
        "Fall from 90% after 500 scores, caught within",
        delays,
        ((f"to {rate:.0%}", [share(fall_is_caught, rate, n) for n in delays]) for rate in (0.8, 0.75, 0.5)),
    )
    before, after = [1] * 12 + [0] * 2 + [1] * 86, [0] * 12 + [1] * 2 + [1] * 86
    print("\nOf 100 cases, 12 fall and 2 rise:", compare_pairs({"score": Pairs(before, after)})["score"])


if __name__ == "__main__":
    main()
