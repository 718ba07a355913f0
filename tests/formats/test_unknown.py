"""What no format knows makes errors of the scores that depend on it, and of no others."""

import decimal
import pathlib
import uuid
from contextlib import suppress
from types import SimpleNamespace

import pytest

from scorekit import Grade, Run, ToolCall, annotate, create_scorer, scorer
from scorekit.scorers import did_not_call, exact_match, faithfulness, includes, no_tool_errors, weighted
from scorekit.testing import ScriptedJudge
from tests.support.conversation import typed
from tests.support.live import brief, everything_stored, scores_of, the_run

ODD = {"type": "hologram", "frames": 3}
CALL = typed("assistant", {"type": "tool_use", "id": "c", "name": "find", "input": {}})
FIELDS = ("output_text", "input_text", "instructions", "history", "context", "metadata")
READERS = [
    *(scorer(lambda run, name=name: getattr(run, name) is not ..., name=name) for name in FIELDS),
    did_not_call("pay", name="calls"),
    no_tool_errors(name="results"),
]


def result(*parts):
    return typed("user", {"type": "tool_result", "tool_use_id": "c", "content": list(parts)})


@pytest.mark.parametrize(
    ("input", "output", "errors"),
    [
        ("Hi", typed("assistant", "Yes.", ODD), {"output_text", "calls", "results", "context"}),
        ("Hi", [typed("assistant", ODD), typed("assistant", "Yes.")], {"calls", "results", "context"}),
        ("Hi", [CALL, result({"type": "text", "text": "A"}, ODD), typed("assistant", "Yes.")], {"results", "context"}),
        ([typed("user", "Hi", ODD)], "Yes.", {"input_text"}),
        ([typed("system", ODD), typed("user", "Hi")], "Yes.", {"instructions"}),
        ([typed("user", "Hi"), typed("assistant", ODD), typed("user", "So?")], "Yes.", {"history"}),
    ],
)
def test_it_survives_storage_and_fails_only_the_scores_that_read_it(kit, input, output, errors):
    kit.agent(lambda messages: output, scorers=READERS)(input)
    scores = scores_of(kit)
    assert {score.scorer for score in scores if score.status != "scored"} == errors
    assert all("'hologram'" in score.error and "annotate(" in score.error for score in scores if score.scorer in errors)


def test_the_error_shows_the_fix_and_the_fix_works(kit):
    @kit.agent(scorers=[brief])
    def reply(text):
        annotate(output=text)
        return typed("assistant", ODD)

    reply(None), reply("Yes.")
    fixed, broken = scores_of(kit)
    assert (fixed.value, "annotate(output=...)" in broken.error) == (1, True)


def test_calls_that_are_given_are_scored():
    assert did_not_call("pay").score(output=typed("assistant", ODD), tool_calls=["find"]).value == 1


def test_no_judge_is_asked():
    judge = ScriptedJudge("supported")
    assert faithfulness(judge=judge).score(output=typed("assistant", ODD), context="A page.").status == "error"
    assert judge.prompts == []


def test_a_scorer_cannot_make_a_number_of_it():
    def careless(run):
        with suppress(Exception):
            return bool(run.output_text)
        return 0

    for each in (scorer(careless), scorer(lambda run: bool(run.replace(expected="x").output_text))):
        assert "hologram" in each.score(output=typed("assistant", ODD)).error


def test_a_blend_fails_only_with_a_part_that_reads_it():
    output = [typed("assistant", ODD), typed("assistant", "Yes.")]
    assert weighted(brief, includes("Yes")).score(output=output).value == 1
    assert weighted(brief, did_not_call("pay")).score(output=output).status == "error"


def test_a_step_may_pass_the_run_on(kit):
    passing = create_scorer("passing").preprocess(lambda step: step.run).generate_score(lambda step: 1)
    kit.agent(lambda question: typed("assistant", ODD), scorers=[passing])("?")
    assert [score.value for score in scores_of(kit)] == [1]


def test_a_workflow_and_a_later_turn_inherit_it(kit):
    step = kit.step(lambda question: typed("assistant", ODD), name="step")
    kit.workflow(lambda question: step(question) and "Yes.", scorers=[brief, did_not_call("pay")], name="flow")("?")
    assert {score.scorer for score in scores_of(kit) if score.error} == {'did_not_call("pay")'}

    chat = kit.agent(lambda reply: annotate(thread_id="t") or reply, scorers=[READERS[3]], name="chat")
    chat(typed("assistant", ODD)), chat("Yes.")
    assert [score.status for score in scores_of(kit, target="chat")] == ["error", "scored"]


def test_a_saved_row_is_an_error_and_not_a_refused_file(kit):
    rows = [{"input": [typed("user", "Hi"), typed("assistant", said)], "expected": "Yes."} for said in (ODD, "Yes.")]
    assert {score.status for score in kit.evaluate(rows, scorers=[exact_match()]).scores} == {"error", "scored"}


class Client:
    def __init__(self):
        self.text, self.login = "Yes.", "plain-words"


class Talkative(Client):
    def __repr__(self):
        return f"<{self.login}>"

    def __str__(self):
        return f"Logged in with {self.login}"


class Slotted:
    __slots__ = ("login",)
    __str__ = Talkative.__str__

    def __init__(self):
        self.login = "plain-words"


OBJECTS = [Client(), Talkative(), Slotted(), SimpleNamespace(login="plain-words")]


@pytest.mark.parametrize("thing", OBJECTS, ids=lambda thing: type(thing).__name__)
@pytest.mark.parametrize(
    "reply", [lambda it: it, lambda it: {"reply": [it]}, lambda it: iter(["Yes", it]), lambda it: iter([it])]
)
def test_an_unknown_object_is_refused_by_name(kit, thing, reply):
    returned = kit.agent(lambda question: reply(thing), scorers=[brief, did_not_call("pay")])("?")
    with suppress(TypeError):
        list(returned)
    assert [f"'{type(thing).__name__}'" in score.error for score in scores_of(kit)] == [True, True]
    assert "plain-words" not in everything_stored(kit)


@pytest.mark.parametrize("thing", OBJECTS, ids=lambda thing: type(thing).__name__)
def test_its_attributes_are_stored_nowhere(kit, thing):
    @kit.agent(scorers=[scorer(lambda run: thing)])
    def reply(question, fail):
        annotate(
            metadata={"a": thing, "b": KeyError(thing)}, tool_calls=[ToolCall("a", [thing], thing)], expected=thing
        )
        if fail:
            raise RuntimeError("It broke", {"with": Grade(0, thing)})
        return {"answer": "Yes.", "by": thing}

    reply(thing, False)
    with pytest.raises(RuntimeError):
        reply(thing, True)
    assert len(scores_of(kit)) == 2
    assert "plain-words" not in everything_stored(kit)


def test_an_object_that_is_one_value_is_its_text(kit):
    values = [uuid.uuid4(), decimal.Decimal("1.50"), pathlib.PurePosixPath("a/PurePosixPath"), ValueError("No")]
    assert Run(output=values).output == list(map(str, values))
    kit.agent(lambda question: annotate(thread_id=Talkative()) or "Yes.", scorers=[brief])("?")
    assert the_run(kit).thread_id == str(Talkative())


def test_it_survives_an_export(kit, cli):
    kit.agent(lambda question: typed("assistant", "Yes.", ODD), scorers=[brief])("?")
    scores_of(kit)
    pathlib.Path("runs.csv").write_text(cli("export", "--db", "scores.db", "--format", "csv").out, encoding="utf-8")
    scores = kit.evaluate("runs.csv", scorers=[includes("Yes"), did_not_call("pay")]).scores
    assert ["hologram" in score.error for score in scores] == [True, True]
