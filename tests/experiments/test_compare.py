import pytest

from scorekit import Skip, compare, scorer


def as_given(run):
    if run.output == "skip":
        raise Skip("Nothing to judge.")
    return float(run.output)


@pytest.fixture
def run(kit):
    def evaluate(outputs, first=0, repeats=1, **traits):
        cases = [{"input": f"q{n}", "output": str(output)} for n, output in enumerate(outputs, first)]
        return kit.evaluate(cases, scorers=[scorer(as_given, name="s", **traits)], repeats=repeats)

    return evaluate


@pytest.mark.parametrize(("higher_is_better", "verdict"), [(True, "worse"), (False, "better")])
def test_twelve_falls_and_two_rises_are_a_change(run, higher_is_better, verdict):
    before = run([1] * 98 + [0] * 2, higher_is_better=higher_is_better)
    change = compare(before, run([0] * 12 + [1] * 88, higher_is_better=higher_is_better))["s"]
    assert (change.verdict, change.pairs, change.difference) == (verdict, 100, pytest.approx(-0.1))
    assert len(change.changed_cases(100)) == 14


def test_one_flip_in_ten_is_reported_but_unclear_however_often_it_is_repeated(run):
    change = compare(run([1] * 10, repeats=20), run([1] * 9 + [0], repeats=20))["s"]
    assert (change.verdict, change.pairs) == ("unclear", 10)
    assert change.low < 0 < change.high
    (flip,) = change.changed_cases()
    assert (flip.before.run.input, flip.before.run.output, flip.after.run.output) == ("q9", "1", "0")


def test_a_case_that_errored_before_is_not_an_improvement(run):
    change = compare(run(["oops", 1]), run([1, 1]))["s"]
    assert (change.improved, change.not_comparable) == (0, 1)
    assert change.not_comparable_cases()[0].before.status == "error"


@pytest.mark.parametrize("lost", ["oops", "skip"])
def test_a_rise_in_errors_or_skips_is_never_better(run, lost):
    change = compare(run([0] * 30), run([1] * 20 + [lost] * 10))["s"]
    assert change.verdict == "unclear"
    assert "never an improvement" in change.notes[-1]


def test_differing_cases_and_versions_are_named(run):
    comparison = compare(run([1, 0, 1]), run([0, 10, 10], first=1, scale=10))
    assert (comparison["s"].pairs, comparison["s"].difference) == (2, 0)
    assert "version differs" in comparison["s"].notes[0]
    assert "2 are in both" in comparison.notes[0]


def test_nothing_in_common_is_unclear(run):
    change = compare(run([1]), run([0], first=5))["s"]
    assert (change.verdict, change.pairs, change.after) == ("unclear", 0, None)
