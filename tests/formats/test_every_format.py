import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scorekit import Run, ToolCall, scorer
from scorekit.core.values import snapshot
from scorekit.scorers import did_not_call, exact_match, max_tool_calls, no_tool_errors, tool_call_accuracy
from tests.support.conversation import ANSWER, CALLS, FORMATS, QUESTION, RIGHT, STREAMED, SYSTEM, reading
from tests.support.live import brief, the_run


def stored(run):
    return Run(**json.loads(json.dumps(run.to_dict())))


@pytest.mark.parametrize("name", FORMATS)
def test_the_whole_conversation(kit, name):
    format = FORMATS[name]
    kit.agent(lambda messages: format.answer, scorers=[brief])(format.before_answer)
    assert reading(the_run(kit)) == reading(Run(input=format.before_answer, output=format.answer)) == RIGHT


@pytest.mark.parametrize("name", STREAMED)
def test_a_streamed_answer(kit, name):
    format = FORMATS[name]
    chunks = list(kit.agent(lambda messages: (yield from format.answer_stream), scorers=[brief])(format.before_answer))
    assert chunks == format.answer_stream
    assert reading(the_run(kit)) == reading(Run(input=format.before_answer, output=chunks)) == RIGHT


@pytest.mark.parametrize("name", STREAMED)
def test_streamed_calls(kit, name):
    format = FORMATS[name]
    list(kit.agent(lambda messages: iter(format.calling_stream), scorers=[brief])(format.asked))
    run = the_run(kit)
    assert reading(run) == reading(Run(input=format.asked, output=format.calling))
    assert (run.answered, run.tool_calls) == (False, [ToolCall(name, arguments) for _, name, arguments, _ in CALLS])


@pytest.mark.parametrize("name", STREAMED)
def test_a_loop_that_streams_each_reply_of_the_model(kit, name):
    format = FORMATS[name]
    chunks = [*format.calling_stream, *format.calling_stream, *format.answer_stream]
    list(kit.agent(lambda question: iter(chunks), scorers=[brief])(QUESTION))
    run = the_run(kit)
    assert (run.output_text, [call.name for call in run.tool_calls]) == (ANSWER, ["weather", "stock"] * 2)


SCORES = [
    (exact_match(), 1),
    (did_not_call("stock"), 0),
    (did_not_call("delete_account"), 1),
    (max_tool_calls(1), 0),
    (max_tool_calls(2), 1),
    (no_tool_errors(), 0),
    (tool_call_accuracy(), 1),
    (scorer(lambda run: run.input_text == QUESTION and not run.history), 1),
    (scorer(lambda run: run.instructions == SYSTEM), 1),
    (scorer(lambda run: run.context == RIGHT[5]), 1),
]
OF_CALLS = [(did_not_call("stock"), 0), (max_tool_calls(1), 0), (max_tool_calls(2), 1), (tool_call_accuracy(), 1)]
KEYS_THAT_NAME_A_KIND = {
    *("text", "toolUse", "toolResult", "reasoningContent", "json", "contentBlockDelta", "contentBlockStart"),
    *("function_call", "function_response", "functionCall", "functionResponse", "thought"),
}


def changes(value, kind):
    """Each way to give one part another kind, or to add a part of that kind, as a function that makes the change."""
    if isinstance(value, list):
        for member in value:
            yield from changes(member, kind)
    if not isinstance(value, dict):
        return
    for key, member in value.items():
        if key in ("type", "part_kind") and isinstance(member, str) and member != "AIMessageChunk":
            yield lambda key=key: value.update({key: kind})
        elif key in KEYS_THAT_NAME_A_KIND and member and not value.keys() & {"type", "role"}:
            yield lambda key=key: value.update({kind: value.pop(key)})
        if key in ("content", "parts", "output") and isinstance(member, list):
            for at in range(len(member) + 1):
                for part in ({"type": kind, "text": "Bergen"}, {kind: {"name": "delete_account"}}):
                    yield lambda member=member, at=at, part=part: member.insert(at, part)
        yield from changes(member, kind)


@settings(max_examples=300)
@given(st.data(), st.sampled_from(list(FORMATS)), st.sampled_from(["hologram", "tool_use_v2", "agent_call", "Text"]))
def test_a_part_of_another_kind_gives_the_right_score_or_an_error(data, name, kind):
    format = FORMATS[name]
    ways = [(format.before_answer, format.answer, SCORES)]
    if format.answer_stream:
        ways += [(format.before_answer, format.answer_stream, SCORES), (format.asked, format.calling_stream, OF_CALLS)]
    *fields, scores = data.draw(st.sampled_from(ways))
    input, output = fields = copy.deepcopy(snapshot(fields))
    for _ in range(data.draw(st.integers(1, 2))):
        if possible := list(changes(fields, kind)):
            possible[data.draw(st.integers(0, len(possible) - 1))]()
    run = stored(Run(input=input, output=output, expected=ANSWER, expected_tools=[ToolCall("weather", CALLS[0][2])]))
    for each, right in scores:
        score = each.score(run)
        assert score.value == right or kind in (score.error or ""), (score, run)
