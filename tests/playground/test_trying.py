"""Trying agents and workflows, and saving what they answered."""

import csv
import json
from enum import Enum
from pathlib import Path

import pytest

from scorekit import annotate
from scorekit.scorers import exact_match
from tests.support.live import brief, scores_of, the_run
from tests.support.playground import links_of, text_of


def say(client, agent, message, **more):
    response = client.post(f"/agents/{agent}", json={"message": message, "thread": "t", **more})
    return [json.loads(line) for line in response.text.splitlines()]


def plain(question):
    return "Hello there"


async def awaited(question):
    return "Hello there"


def streamed(question):
    yield from ("Hello ", "there")


async def streamed_async(question):
    for piece in ("Hello ", "there"):
        yield piece


@pytest.mark.parametrize("function", [plain, awaited, streamed, streamed_async])
def test_a_chat_is_scored_whatever_the_rate_and_apart_from_live_runs(kit, client, function):
    kit.agent(function, name="bot", scorers=[brief.sampled(0)])
    *pieces, end = say(client, "bot", "Hi")
    assert "".join(piece["text"] for piece in pieces) == end["answer"] == "Hello there"
    run = the_run(kit, source="playground")
    assert (run.id, run.thread_id) == (end["run"], "t")
    assert (kit.scores(), kit.health()[0].seen) == ([], 0)


def test_an_agent_gets_the_earlier_messages_and_its_other_parameters(kit, client):
    @kit.agent(name="bot")
    def bot(messages: list[dict], times: int):
        return " ".join(message["content"] for message in messages * times)

    history = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]
    assert say(client, "bot", "c", history=history, settings={"times": "2"})[-1]["answer"] == "a b c a b c"
    assert "times is required" in say(client, "bot", "c")[-1]["error"]


def test_a_chat_is_there_again_when_its_agent_has_no_scorers(kit, client):
    kit.agent(plain, name="bot")
    say(client, "bot", "Anyone in?")
    assert "Anyone in? Hello there" in text_of(client.get("/agents/bot?thread=t"))


class Size(Enum):
    SMALL = 1
    LARGE = 2


def test_a_workflow_shows_its_steps_up_to_the_one_that_failed(kit, client):
    first = kit.step(lambda size: size.name.lower(), name="first", scorers=[brief])
    second = kit.step(lambda text: 1 / 0, name="second")

    @kit.workflow(name="flow")
    def flow(size: Size):
        return second(first(size))

    address = client.post("/workflows/flow", data={"size": "2"}).url
    assert kit.flush()
    page = text_of(client.get(address))
    assert page.index("Output large brief ✓ 1.00") < page.rindex("The run failed: ZeroDivisionError")


@pytest.mark.parametrize("file", ["golden.csv", "evals/golden.jsonl", "golden.json", "golden.yaml"])
@pytest.mark.parametrize("answer", ['Two lines,\n"quoted" é', "=1+1", "007", {"total": 5}])
def test_a_saved_case_is_evaluated_as_it_was_written(kit, client, file, answer):
    @kit.agent(name="bot", scorers=[brief])
    def bot(question):
        annotate(context=["One, two.", "Three."])
        return answer

    history = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]
    bot([*history, {"role": "user", "content": "Why?"}])
    run = the_run(kit)
    form = {"key": run.id, "file": file, "expected": run.output_text.replace("\n", "\r\n"), "with_answer": "on"}
    assert f"Saved to {file}" in text_of(client.post("/golden", data=form))
    (score,) = kit.evaluate(file, scorers=[exact_match()]).scores
    saved = score.run
    assert (score.value, saved.input_text, saved.history, saved.context) == (1, "Why?", run.history, run.context)


def test_a_case_joins_a_files_own_columns(kit, client):
    Path("golden.csv").write_text("question,expected\nOld?,Yes")
    kit.agent(plain, name="bot", scorers=[brief])("New?")
    (score,) = scores_of(kit)
    client.post("/golden", data={"key": score.run.id, "file": "golden.csv", "expected": "No"})
    rows = csv.reader(Path("golden.csv").read_text().splitlines())
    assert list(rows) == [["question", "expected"], ["Old?", "Yes"], ["New?", "No"]]


def test_a_comparison_gives_its_verdict_and_then_every_changed_case(any_kit, open_playground):
    for name, answer in (("old", "It is 30 days"), ("new", "It is <90> days")):
        cases = [{"input": f"Case {n}?", "output": answer, "expected": "It is 30 days"} for n in range(23)]
        any_kit.evaluate(cases, scorers=[exact_match()], name=name)
    client, pages = open_playground(any_kit), []
    addresses = ["/compare?before=old&after=new"]
    while addresses:
        pages.append(client.get(addresses[0]))
        addresses = links_of(pages[-1], 'rel="next"')
    text = " ".join(map(text_of, pages))
    assert text.index("✕ Worse −1.00 −1.00 to") < text.index("Case 0?")
    assert [text.count(f"Case {n}?") for n in range(23)] == [1] * 23
    assert "It is <ins>&lt;90&gt; </ins>days" in pages[0].text
