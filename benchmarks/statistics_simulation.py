"""Error rates of Scorekit's statistics on seeded, simulated scores. Prints Markdown tables."""

import argparse
from dataclasses import astuple

import numpy as np

from scorekit.monitoring.alarms import find_episodes
from scorekit.stats import Pairs, compare_pairs, corrected_mean, drift, mean_interval
from scorekit.stats.falls import have_fallen
from scorekit.stats.slices import slice_of_drift, slice_of_pairs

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


def errs(missed, false_alarms):
    return lambda rng, truth: rng.random(len(truth)) < np.where(truth, 1 - false_alarms, missed)


JUDGES = {
    "perfect": errs(0, 0),
    "nearly perfect": errs(0.02, 0.02),
    "rarely lenient": errs(0.12, 0),
    "good": errs(0.1, 0.1),
    "lenient": errs(0.5, 0.01),
    "harsh": errs(0.02, 0.3),
    "graded": lambda rng, truth: rng.beta(1 + 3 * truth, 4 - 3 * truth),
    "reversed": errs(0.9, 0.9),
    "useless": lambda rng, truth: rng.random(len(truth)),
    "constant": lambda rng, truth: np.ones(len(truth)),
}
RATES, LABELS = (0.02, 0.5, 0.8, 0.95), (10, 30, 50, 200)


def corrected_trial(rng, judge, rate, count, runs=1000):
    """Whether the interval holds the truth, and its width as a share of the labels' own."""
    truth = rng.binomial(1, rate, runs)
    found = corrected_mean(judge(rng, truth), [*truth[:count].tolist(), *[None] * (runs - count)])
    own = mean_interval(truth[:count])
    return found.low <= rate <= found.high, (found.high - found.low) / (own.high - own.low)


def print_corrected(rng, trials):
    def cell(judge, count):
        means = np.array(
            [np.mean([corrected_trial(rng, judge, rate, count) for _ in range(trials)], axis=0) for rate in RATES]
        )
        return f"{means[:, 0].min():.1%}, {means[RATES.index(0.8), 1]:.2f}"

    rows = ((name, [cell(judge, count) for count in LABELS]) for name, judge in JUDGES.items())
    table("Lowest coverage, and width, by labels", LABELS, rows)


EVEN, UNEQUAL = np.full(20, 1 / 20), 1 / np.arange(1, 21) / (1 / np.arange(1, 21)).sum()
PLANTED = 4  # Of the unequal slices, the one with about a twentieth of the runs.
# The slices' shares and pass rates, and whether there are further keys.
TRAFFIC = {
    "equal slices": (EVEN, np.full(20, 0.9), False),
    "unequal slices": (UNEQUAL, np.full(20, 0.9), False),
    "rare failures": (UNEQUAL, np.full(20, 0.99), False),
    "rates of 50% to 99%": (UNEQUAL, np.resize([0.99, 0.99, 0.5, 0.99, 0.9], 20), False),
    "six keys, with ids and days": (UNEQUAL, np.full(20, 0.9), True),
}


def tagged(rng, slices, has_more):
    tags = [{"topic": str(each)} for each in slices.tolist()]
    for row, (plan, region, user) in enumerate(rng.integers(0, (3, 8, 300), (len(tags) * has_more, 3)).tolist()):
        tags[row] |= {"plan": str(plan), "region": str(region), "user": str(user)}
        tags[row] |= {"id": str(row), "day": str(row // 450)}
    return tags


UNSEEN = object()


def stream(rng, traffic, falls, size, later_shares=None):
    shares, rates, _ = traffic
    slices = np.concatenate([rng.choice(20, size, p=each) for each in (shares, later_shares or shares)])
    return slices, rng.binomial(1, rates[slices] - falls[slices] * (np.arange(2 * size) >= size)).astype(float)


def named_in_drift(rng, traffic, falls, size, later_shares=None):
    """The whole rule: the alarm has to be raised, and to find the time of the change."""
    slices, values = stream(rng, traffic, falls, size, later_shares)
    if not (found := episodes_in(rng, values)):
        return UNSEEN
    read = np.arange(2 * size)[: found[-1].end]
    return slice_of_drift(values[read], read >= found[-1].start, tagged(rng, slices[read], traffic[2]))


def named_in_pairs(rng, traffic, falls, size):
    shares, rates, has_more = traffic
    slices = rng.choice(20, size, p=shares)
    before, after = (rng.binomial(1, each[slices]).astype(float) for each in (rates, rates - falls))
    gains = after - before
    # Near enough a baseline's test for one scorer, and far quicker.
    if gains.sum() >= -1.75 * np.sqrt(gains @ gains):
        return UNSEEN
    return slice_of_pairs(before, after, tagged(rng, slices, has_more))


def has_own_alarm(rng, falls, size, watched):
    """As with `drift --by`, each slice is a stream of its own."""
    slices, values = stream(rng, TRAFFIC["equal slices"], falls, size)
    parts = (values[slices == each] for each in watched)
    return any(find_episodes(part, 0 * part, 0 * part, margin=np.log(20)) for part in parts)


def print_slices(rng, trials, share):
    def cell(kind, named, *given):
        """Of the trials in which the fall was seen at all, and then how many those were."""
        seen = [found for _ in range(trials) if (found := named(rng, *given)) is not UNSEEN]
        hits = [
            found is not None and (not kind or astuple(found)[:3] == ("topic", str(PLANTED), kind)) for found in seen
        ]
        return f"{np.mean(hits):.1%} ({len(seen) / trials:.0%})"

    one, even = np.eye(20)[PLANTED], np.full(20, 0.1)
    studies = {
        "The slice that fell is named": ("within", 0.8 * one, 4000, 0.6 * one, (400, 1000)),
        "With an even fall, any slice is named": (None, even, 1000, even, (100, 1000)),
    }
    for title, (kind, in_drift, runs, in_pairs, sizes) in studies.items():
        trials_of_row = [(named_in_drift, in_drift, runs), *((named_in_pairs, in_pairs, size) for size in sizes)]
        rows = (
            (name, [cell(kind, named, traffic, falls, size) for named, falls, size in trials_of_row])
            for name, traffic in TRAFFIC.items()
        )
        table(title, (f"Drift, {2 * runs:,} runs", *(f"{size:,} pairs" for size in sizes)), rows)
    grown = list(0.7 * EVEN + 0.3 * one)
    causes = {
        "It passes 50%, and nothing falls": ("mix", (EVEN, 0.9 - 0.4 * one, True), 0 * one),
        "It falls from 90% to 50%": ("within", (EVEN, np.full(20, 0.9), True), 0.4 * one),
        "All fall evenly, and any is named": (None, (EVEN, np.full(20, 0.9), True), even),
    }
    rows = ((name, [cell(kind, named_in_drift, *cause, 1000, grown)]) for name, (kind, *cause) in causes.items())
    table("A slice grows from 5% to 34% of 2,000 runs", ("Named, with that cause",), rows)
    watches = {
        "The slice that fell from 90% to 50%": (0.4 * one, 2000, [PLANTED]),
        "The slice that fell from 90% to 30%": (0.6 * one, 2000, [PLANTED]),
        "Any slice, when none fell": (0 * one, 2000, range(20)),
    }
    table("With --by, in 4,000 runs", ("Has an alarm",), ((n, [share(has_own_alarm, *w)]) for n, w in watches.items()))


def table(title, columns, rows):
    print(f"\n| {title} | {' | '.join(map(str, columns))} |\n{'|---' * (len(columns) + 1)}|")
    for name, cells in rows:
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--checks", action="store_true", help="Simulate baselines and the alarm rule instead.")
    parser.add_argument("--corrected", action="store_true", help="Simulate the corrected mean instead.")
    parser.add_argument("--slices", action="store_true", help="Simulate the naming of slices instead.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    trials = arguments.trials
    rng = np.random.default_rng(arguments.seed)

    def share(trial, *arguments):
        return f"{np.mean([trial(rng, *arguments) for _ in range(trials)]):.1%}"

    systems = {name: [draw] for name, (draw, _) in SCORES.items()}
    systems["three scorers"] = systems["50% pass"] + systems["fifths"] + systems["uniform"]
    if arguments.corrected:
        print_corrected(rng, trials)
        return
    if arguments.slices:
        print_slices(rng, trials, share)
        return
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
