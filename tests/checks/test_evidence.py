"""A check passes only if enough was checked."""

import json
import random
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scorekit import Prompt, Scorekit, UsageError, annotate, check, compare, create_scorer, save_baseline, scorer
from scorekit.core.errors import Skip, Unchecked
from scorekit.scorers import exact_match, tone
from scorekit.testing import ScriptedJudge


@scorer
def value(run):
    if run.output in ("skip", "unread"):
        raise Skip("No claims.") if run.output == "skip" else Unchecked("Not English.")
    return float(run.output)


@scorer
def grounded(run):
    if not run.context:
        raise Skip("Nothing was retrieved.")
    return run.output_text in run.context


def made(kit, outputs, name="trial", scorers=(value,), **columns):
    cases = [{"id": f"c{n}", "input": f"Q{n}", "output": str(output), **columns} for n, output in enumerate(outputs)]
    return kit.evaluate(cases, scorers=list(scorers), name=name)


def test_a_gate_needs_values_for_most_cases(kit):
    thin = made(kit, [1] + ["skip"] * 19)
    assert check(thin, "value>=0.95").exit_code == 3
    assert "1 of 20 cases" in str(check(thin, "value>=0.95"))
    assert check(thin, "value>=0.95", min_coverage=0.05)
    assert check(made(kit, [1] * 16 + ["skip"] * 4), "value>=0.95")
    assert not check(made(kit, [1] * 79 + ["skip"] * 21), "value>=0.95")


def test_text_that_could_not_be_read_never_helps_a_gate(kit):
    some = made(kit, [1] * 90 + ["unread"] * 10)
    assert not check(some, "value>=0.95", min_coverage=0)
    assert check(some, "value>=0.9")
    assert not check(made(kit, [0] * 90 + ["unread"] * 10), "value<=0.05")
    insults = made(
        kit, ["Thank you, I am glad to help."] + ["Vous êtes un imbécile et je vous déteste."] * 99, "t", [tone()]
    )
    assert not check(insults, "tone>=0.5", min_coverage=0)


def test_five_of_twenty_cases_that_break_fail_and_are_named(kit):
    checks = check(made(kit, [0] * 5 + [1] * 15), baseline=made(kit, [1] * 20))
    assert checks.exit_code == 1
    assert all(f"c{n} (Q{n})" in str(checks) for n in range(5))


def test_an_unclear_pass_says_what_fell_and_what_it_could_have_seen(kit):
    before, after = made(kit, [1] * 20), made(kit, [0] * 2 + [1] * 18)
    checks = check(after, baseline=before)
    assert checks
    assert "These fell: c0 (Q0), c1 (Q1). These cases could have detected a fall of about 0.25" in str(checks)
    assert [check(after, baseline=before, max_regressions=n).exit_code for n in (0, 1, 2)] == [1, 1, 0]


def test_a_baseline_needs_pairs_on_every_scorer(kit):
    before = made(kit, [1] * 20)
    other = scorer(name="other")(lambda run: 0.01)
    assert check(made(kit, [1] * 20, scorers=[value, other]), baseline=before).exit_code == 3
    assert check(made(kit, [1] * 30), baseline=before).exit_code == 3


@pytest.mark.parametrize(("output", "code"), [(1, 0), (0.5, 1), ("skip", 1), ("unread", 1)])
def test_a_case_that_must_pass_fails_alone(kit, output, code):
    rows = "".join(f"Q{n},{output if n == 7 else 1},{'Yes' if n == 7 else ''}\n" for n in range(50))
    Path("golden.csv").write_text(f"input,output,Must pass\n{rows}")
    checks = check(kit.evaluate("golden.csv", scorers=[value]), "value>=0.9")
    assert (checks.exit_code, "(Q7)" in str(checks)) == (code, bool(code))


def test_an_incomplete_experiment_gets_no_verdict(kit):
    def agent(question):
        if question == "21":
            raise KeyboardInterrupt
        return "1"

    cases = [{"input": str(n)} for n in range(60)]
    before = kit.evaluate(cases, target=lambda question: "0", scorers=[value])
    with pytest.raises(KeyboardInterrupt):
        kit.evaluate(cases, target=agent, scorers=[value], name="cut", concurrency=1)
    cut = kit.experiment("cut")
    assert compare(before, cut)["value"].verdict == "unclear"
    assert "no verdict" in " ".join(compare(before, cut).notes)
    assert check(cut, baseline=before).exit_code == check(before, baseline=cut).exit_code == 3
    with pytest.raises(UsageError, match="not complete"):
        save_baseline(cut, "baseline.json")


def test_a_change_is_shown_by_the_repeat_that_failed(kit):
    calls = []

    def flaky(question):
        calls.append(question)
        return "1" if calls.count(question) == 1 else "0"

    cases = [{"input": str(n)} for n in range(10)]
    before = kit.evaluate(cases, target=lambda question: "1", scorers=[value])
    after = kit.evaluate(cases, target=flaky, scorers=[value], repeats=3, concurrency=1)
    assert {(case.before.value, case.after.value) for case in compare(before, after)["value"].changed_cases()} == {
        (1, 0)
    }


def test_a_saved_baseline_is_stable_and_holds_no_text(kit):
    save_baseline(made(kit, [1] * 19 + ["skip"]), "one.json")
    save_baseline(made(kit, [1] * 19 + ["skip"], "again"), "ci/two.json")
    assert Path("one.json").read_bytes() == Path("ci/two.json").read_bytes()
    assert json.loads(Path("one.json").read_text())["cases"]["c19"] == {"value": None}
    assert "Q1" not in Path("one.json").read_text()
    with Scorekit("elsewhere.db") as fresh:
        assert check(made(fresh, [1] * 19 + ["skip"]), baseline="one.json")
        assert check(made(fresh, [0] * 6 + [1] * 14), baseline="one.json").exit_code == 1


@pytest.mark.parametrize("text", ["", "[]", '{"input": "Hi"}', '<<<<<<< HEAD\n{"scorekit_baseline": 1}'])
def test_a_file_that_is_no_baseline_is_refused(kit, text):
    Path("file.json").write_text(text)
    with pytest.raises(UsageError, match="no baseline"):
        check(made(kit, [1]), baseline="file.json")


def test_saving_a_baseline_overwrites_no_other_file(kit):
    Path("golden.json").write_text('[{"input": "Hi"}]')
    with pytest.raises(UsageError, match="left alone"):
        save_baseline(made(kit, [1]), "golden.json")
    assert Path("golden.json").read_text() == '[{"input": "Hi"}]'


def test_a_choice_of_none_skips():
    judge = ScriptedJudge("n/a")
    prompt = Prompt(lambda step: step.run.output_text, choices={"yes": 1, "n/a": None})
    polite = create_scorer("polite", judge=judge).generate_score(prompt)
    assert polite.score(input="Hi", output="Hello").status == "skipped"


FAULTS = ["wrong", "blank", "raising", "late", "no retrieval", "French", "reworded"]


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(FAULTS), min_size=1, unique=True), st.integers(25, 100), st.randoms(use_true_random=True)
)
def test_no_broken_agent_passes(kit, kinds, count, chance):
    def evaluate(faults):
        def agent(question):
            number = int(question.split()[-1])
            fault, right = faults.get(number), f"It costs {number}."
            annotate(context=[] if fault == "no retrieval" else [right])
            if fault == "raising":
                raise OSError("down")
            time.sleep(0.6 * (fault == "late"))
            return {"wrong": "It is free.", "reworded": "No.", "blank": "", "French": "C'est gratuit."}.get(
                fault, right
            )

        wording = {number: "Cost of" for number, fault in faults.items() if fault == "reworded"}
        cases = [{"input": f"{wording.get(n, 'Price of')} {n}", "expected": f"It costs {n}."} for n in range(100)]
        timeout = 0.3 if "late" in faults.values() else 60
        return kit.evaluate(cases, target=agent, scorers=[exact_match(), grounded], timeout=timeout, concurrency=100)

    good, broken = evaluate({}), evaluate({n: chance.choice(kinds) for n in chance.sample(range(100), count)})
    gates = ["exact_match>=0.9", "grounded>=0.9"]
    save_baseline(good, "baseline.json")
    assert check(good, gates, baseline="baseline.json")
    assert not check(broken, gates)
    assert not check(broken, baseline=good)
    assert not check(broken, baseline="baseline.json")


def test_an_unchanged_noisy_agent_seldom_fails_its_baseline(kit):
    chance = random.Random(0)
    rates = [chance.choice((0.5, 0.8, 0.95)) for _ in range(100)]
    trials = [made(kit, [int(chance.random() < rate) for rate in rates]) for _ in range(21)]
    passes = [bool(check(new, baseline=old)) for old in trials for new in trials if old is not new]
    assert passes.count(False) / len(passes) <= 0.05


@pytest.mark.parametrize("is_saved", [False, True])
def test_turns_that_go_blank_do_not_pass_a_baseline(kit, is_saved):
    def evaluate(later):
        scripts = [{"turns": [f"Q{n}", "And?", "And?"]} for n in range(20)]
        answered = scorer(name="answered", if_blank="skip")(lambda run: 1)
        return kit.evaluate(scripts, lambda question, history: later if history else "Yes", [answered])

    good, blank = evaluate("Yes"), evaluate("")
    save_baseline(good, "good.json")
    save_baseline(blank, "blank.json")
    assert check(blank, baseline="good.json" if is_saved else good).exit_code == 1
    assert check(blank, baseline="blank.json" if is_saved else blank, max_regressions=0)


def test_dropping_most_cases_does_not_pass_a_baseline(kit):
    assert check(made(kit, [1]), baseline=made(kit, [1] * 20)).exit_code == 3


def test_another_column_can_be_mapped_to_must_pass(kit):
    cases = [{"input": "Hi", "output": "0", "critical": "yes"}]
    assert check(kit.evaluate(cases, scorers=[value], columns={"must_pass": "critical"})).exit_code == 1


def test_a_pass_names_the_cases_that_lost_their_value(kit):
    checks = check(made(kit, ["unread"] + [1] * 19), baseline=made(kit, [1] * 20))
    assert (bool(checks), "on one side only: c0 (Q0)." in str(checks)) == (True, True)
