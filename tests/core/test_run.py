import base64
import datetime
import json
from contextlib import suppress
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from scorekit import Run, ToolCall, UsageError, scorer

IMAGE = base64.b64encode(b"\xff" * 2_000_000).decode()


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


OPENAI_CALL = {"id": "c1", "type": "function", "function": {"name": "stock", "arguments": '{"item": "kite"}'}}
TOOL_TURNS = {
    "openai": [
        assistant("Checking.", tool_calls=[OPENAI_CALL]),
        {"role": "tool", "tool_call_id": "c1", "content": '{"stock":4}'},
        assistant("Four left."),
    ],
    "anthropic": [
        assistant(
            [
                {"type": "thinking", "thinking": "Hmm."},
                {"type": "text", "text": "Checking."},
                {"type": "tool_use", "id": "c1", "name": "stock", "input": {"item": "kite"}},
            ]
        ),
        user([{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": '{"stock":4}'}]}]),
        assistant([{"type": "text", "text": "Four left."}]),
    ],
    "responses": [
        {"type": "function_call", "call_id": "c1", "name": "stock", "arguments": '{"item": "kite"}'},
        {"type": "function_call_output", "call_id": "c1", "output": '{"stock":4}'},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Four left."}]},
    ],
}


@pytest.mark.parametrize("turn", TOOL_TURNS.values(), ids=TOOL_TURNS)
@pytest.mark.parametrize("where", ["output", "input", "both in output"])
def test_the_final_answer_is_graded_with_tool_results_as_context(turn, where):
    whole = [user("Kites?"), *turn]
    fields = {"output": {"input": "Kites?", "output": turn}, "input": {"input": whole}}.get(where, {"output": whole})
    run = Run(**fields)
    assert (run.input_text, run.output_text, run.context) == ("Kites?", "Four left.", ['{"stock":4}'])
    assert run.tool_calls == [ToolCall("stock", {"item": "kite"}, '{"stock":4}')]


def test_text_parts_are_read_in_order():
    parts = [{"type": "text", "text": "Price of"}, {"type": "text", "text": "a kite?"}]
    assert Run(input=[user(parts)]).input_text == Run(input=parts).input_text == "Price of\na kite?"


def test_the_latest_user_message_is_the_question():
    messages = [{"role": "system", "content": "Be brief."}, user("Hi"), assistant("Tea or cocoa?"), user("The second.")]
    run = Run(input=messages, output="Cocoa it is.")
    assert (run.instructions, run.input_text) == ("Be brief.", "The second.")
    assert [turn.content for turn in run.history] == ["Hi", "Tea or cocoa?"]


def test_a_turn_that_only_calls_a_tool_has_no_answer():
    run = Run(output=assistant(None, tool_calls=[OPENAI_CALL]))
    assert (run.answered, run.output_text, run.tool_calls[0].name) == (False, "", "stock")


def test_a_providers_whole_response_is_read():
    assert Run(output={"choices": [{"message": assistant("Hello.")}]}).output_text == "Hello."


class City(BaseModel):
    city: str


@dataclass
class Town:
    city: str


@pytest.mark.parametrize("output", [{"city": "Tromsø"}, City(city="Tromsø"), Town("Tromsø")])
def test_structured_values_read_as_json(output):
    assert Run(output=output).output_text == '{"city": "Tromsø"}'


@pytest.mark.parametrize(
    "output",
    [
        {"role": "admin", "content": "x"},
        {"messages": ["a", "b"]},
        [{"type": "cat", "name": "Tom"}],
        [{"type": "function", "name": "parse"}],
        [{"type": "image", "title": "Sunset"}],
        {"type": "user", "content": "A review", "stars": 4},
    ],
)
def test_data_that_only_resembles_messages_stays_whole(output):
    assert json.loads(Run(output=output).output_text) == output


def test_bytes_are_decoded_and_binary_is_a_placeholder():
    assert Run(output=b"red kite").output_text == "red kite"
    assert Run(output=b"\xff\xd8\xff").output_text == "[3 bytes of binary data]"


@pytest.mark.parametrize(
    "image",
    [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{IMAGE}"}},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": IMAGE}},
        {"type": "input_audio", "input_audio": {"format": "wav", "data": IMAGE}},
    ],
)
def test_media_is_a_placeholder(image):
    run = Run(input=[user([{"type": "text", "text": "What is this?"}, image])])
    assert run.input_text == f"What is this?\n[{image['type']}]"
    assert len(json.dumps(run.to_dict())) < 1000


def test_a_run_is_a_snapshot():
    metadata = {"on": datetime.date(2027, 1, 2), "tags": ["a"]}
    metadata["self"] = metadata
    run = Run(metadata=metadata)
    metadata["tags"].append("b")
    assert run.metadata == {"on": "2027-01-02", "tags": ["a"], "self": "[cycle]"}


def test_a_misspelt_field_names_the_right_one():
    with pytest.raises(UsageError, match="Did you mean 'expected'"):
        Run(expeted="x")


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("make", "cause"),
    [(lambda: "x" * 10_000_001, "longer"), (lambda: nested(5000), "nested"), (lambda: range(10**9), "values")],
)
def test_a_run_past_a_limit_is_an_error_and_never_a_score(make, cause):
    score = scorer(lambda run: True).score(output=make())
    assert (score.status, score.value) == ("error", None)
    assert cause in score.error


KEYS = "role type content parts text tool_calls function name arguments id tool_call_id messages choices message output"
WORDS = "user assistant tool system text tool_use tool_result function_call image hello {"
message_like = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(WORDS.split()) | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


@settings(max_examples=400)
@given(message_like, st.sampled_from(["input", "output", "history", "tool_calls", "context", "usage"]))
def test_anything_gives_a_run_that_survives_storage_or_our_own_error(value, field):
    with suppress(UsageError):
        run = Run(**{field: value})
        again = Run(**json.loads(json.dumps(run.to_dict(), allow_nan=False, ensure_ascii=False).encode()))
        assert (again, again.input_text, again.output_text) == (run, run.input_text, run.output_text)


def test_context_may_be_documents_or_a_view_but_never_a_placeholder():
    class Hit:
        text = "A page."

    assert Run(context=[Hit()]).context == Run(context={"a": "A page."}.values()).context == ["A page."]
    with pytest.raises(UsageError, match="generator"):
        Run(context=(page for page in ["A page."]))


def test_what_was_filled_from_a_field_changes_with_it():
    run = Run(
        input=[("system", "Be brief."), ("user", "Hi")], output="Old.", tool_calls=[{"name": "a", "result": "old"}]
    )
    assert run.replace(tool_calls=[{"name": "a", "result": "new"}]).context == ["new"]
    assert run.replace(context="given").replace(tool_calls=[]).context == ["given"]
    run.output, run.input = "New.", "Bye"
    assert (run.input_text, run.output_text, run.instructions, run.context) == ("Bye", "New.", None, ["old"])
