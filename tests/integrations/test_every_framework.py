"""What holds for an agent of any framework."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from dataclasses import dataclass
from importlib import import_module

import pytest

from scorekit import UsageError, annotate, scorer
from scorekit.core.turn import Turn
from scorekit.integrations.adapters import adapter_for
from scorekit.scorers import answer_relevancy, no_tool_errors
from scorekit.testing import ScriptedJudge
from tests.support.frameworks.shop import INSTRUCTIONS, SECRET, OutageError
from tests.support.live import brief, eventually, run_python, scores_of, the_run


@pytest.fixture(params=["pydantic_ai", "openai_agents", "langgraph"])
def framework(request):
    return import_module(f"tests.support.frameworks.{request.param}")


@pytest.fixture
def shop(kit, framework):
    return kit.agent(framework.agent(), scorers=[brief])


def said(run):
    return [(message.role, message.content) for message in run.history]


def lookups(run):
    """LangGraph's tools give their results to the model as JSON."""
    return [(call.name, call.arguments) for call in run.tool_calls], [text.replace(" ", "") for text in run.context]


LOOKED_UP = ([("stock", {"item": "kites"})], ['{"kites":4}'])


async def test_a_reply_becomes_one_run(kit, framework, shop):
    assert await framework.ask(shop, "Hi") == "Re: Hi"
    (score,) = scores_of(kit)
    run = score.run
    assert (score.value, run.target, run.input_text, run.output_text) == (1, "shop", "Hi", "Re: Hi")
    assert (run.instructions, run.history, run.tool_calls) == (INSTRUCTIONS, [], [])
    assert (run.usage.calls, run.usage.input_tokens, run.usage.output_tokens) == (1, 10, 2)


def test_blocking_calls_from_many_threads(kit, framework, shop):
    questions = [f"Q{n}" for n in range(8)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda question: framework.ask_sync(shop, question), questions))
    runs = [score.run for score in scores_of(kit)]
    assert sorted((run.input_text, run.output_text) for run in runs) == [(q, f"Re: {q}") for q in questions]


async def test_it_keeps_its_type_and_the_original_is_not_watched(kit, framework):
    original = framework.agent()
    watched = kit.agent(original, scorers=[brief])
    await framework.ask(original, "Hi")
    assert type(watched) is type(original)
    assert scores_of(kit) == []


async def test_watching_twice_adds_scorers_and_makes_one_run(kit, framework, shop):
    await framework.ask(kit.agent(shop, scorers=[scorer(name="other")(lambda run: 1)]), "Hi")
    scores = scores_of(kit)
    assert sorted(score.scorer for score in scores) == ["brief", "other"]
    assert scores[0].run.id == scores[1].run.id


async def test_a_stream_passes_through_and_is_scored_once(kit, framework, shop):
    chunks = [chunk async for chunk in framework.stream(shop, "Weather?")]
    assert chunks == [chunk async for chunk in framework.stream(framework.agent(), "Weather?")]
    assert "".join(chunks) == the_run(kit).output_text == "Sunny"


async def test_an_abandoned_stream_is_not_graded(kit, framework, shop):
    async with aclosing(framework.stream(shop, "Weather?")) as chunks:
        await anext(chunks)
    (score,) = await asyncio.to_thread(eventually, lambda: scores_of(kit), 10)
    assert (score.status, score.run.input_text) == ("skipped", "Weather?")
    assert "abandoned" in score.run.error


@pytest.mark.parametrize("streamed", [False, True])
async def test_a_failure_reaches_the_caller_and_is_not_graded(kit, framework, shop, streamed):
    with pytest.raises(OutageError):
        await (anext(framework.stream(shop, "Fail")) if streamed else framework.ask(shop, "Fail"))
    (score,) = scores_of(kit)
    assert (score.status, score.value, score.run.input_text) == ("skipped", None, "Fail")
    assert "The model is down" in score.run.error


@pytest.mark.parametrize("streamed", [False, True])
async def test_the_answer_after_a_tool_is_graded_with_its_result_as_context(kit, framework, shop, streamed):
    if streamed:
        assert [chunk async for chunk in framework.stream(shop, "Stock of kites")]
    else:
        await framework.ask(shop, "Stock of kites")
    run = the_run(kit)
    assert (run.output_text, lookups(run), run.usage.calls) == ("Four kites left.", LOOKED_UP, 2)


async def test_a_tool_may_annotate_the_run(kit, framework):
    async def stock(item: str) -> int:
        """How many are left."""
        annotate(context=["Four are left."], metadata={"shelf": 2})
        return 4

    await framework.ask(kit.agent(framework.agent(stock), scorers=[brief]), "Stock of kites")
    run = the_run(kit)
    assert (run.context, run.metadata, len(run.tool_calls)) == (["Four are left."], {"shelf": 2}, 1)


async def test_the_judge_sees_the_earlier_turns(kit, framework):
    judge = ScriptedJudge("relevant")
    shop = kit.agent(framework.agent(), scorers=[answer_relevancy(judge=judge)])
    await framework.converse(shop, ["Stock of kites", "The second."], "t-7")
    second, first = (score.run for score in scores_of(kit, thread_id="t-7"))
    assert (said(first), lookups(first)) == ([], LOOKED_UP)
    assert said(second) == [("user", "Stock of kites"), ("assistant", "Four kites left.")]
    assert (second.input_text, second.output_text, second.tool_calls) == ("The second.", "Re: The second.", [])
    assert second.usage.calls == 1
    assert any("Four kites left." in prompt and "Re: The second." in prompt for prompt in judge.prompts)


async def test_text_parts_are_kept_in_order_and_a_picture_is_a_placeholder(kit, framework, shop):
    await framework.ask(shop, framework.with_picture(["Price of", "a kite?"], bytes(2_000_000)))
    run = the_run(kit)
    assert run.input_text.startswith("Price of\na kite?\n[")
    assert len(repr(run)) < 2000


async def test_an_agent_inside_a_tool_has_a_run_of_its_own(kit, framework):
    inner = kit.agent(framework.agent(name="warehouse"), scorers=[brief])

    async def stock(item: str) -> str:
        """How many are left."""
        return await framework.ask(inner, f"Count {item}")

    await framework.ask(kit.agent(framework.agent(stock), scorers=[brief]), "Stock of kites")
    outer, nested = the_run(kit, target="shop"), the_run(kit, target="warehouse")
    assert (nested.input_text, nested.output_text, nested.parent_id) == ("Count kites", "Re: Count kites", outer.id)
    assert (outer.output_text, outer.context) == ("Four kites left.", ["Re: Count kites"])


async def test_concurrent_runs_never_mix(kit, framework, shop):
    await asyncio.gather(*(framework.ask(shop, f"Stock of k{n}") for n in range(50)))
    runs = {score.run.input_text: score.run for score in scores_of(kit)}
    assert len(runs) == len(scores_of(kit)) == 50
    for n in range(50):
        run = runs[f"Stock of k{n}"]
        assert (run.output_text, run.usage.calls, run.parent_id) == (f"Four k{n} left.", 2, None)
        assert lookups(run) == ([("stock", {"item": f"k{n}"})], [f'{{"k{n}":4}}'])


async def test_dependencies_and_config_are_never_stored(kit, framework, shop, tmp_path):
    await framework.ask(shop, "Stock of kites")
    assert kit.flush()
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("scores.db*"))
    assert b"Four kites left." in stored
    assert SECRET.encode() not in stored


async def test_unsampled_runs_are_counted(kit, framework):
    await framework.ask(kit.agent(framework.agent(), scorers=[brief.sampled(0)]), "Hi")
    assert scores_of(kit) == []
    assert [(health.seen, health.sampled) for health in kit.health()] == [(1, 0)]


async def test_a_workflow_gathers_its_agents_tool_calls_once(kit, framework, shop):
    @kit.workflow(scorers=[brief])
    async def answer(question):
        return await framework.ask(shop, question)

    await answer("Stock of kites")
    whole = the_run(kit, target="answer")
    assert (lookups(whole), the_run(kit, target="shop").parent_id) == (LOOKED_UP, whole.id)


@pytest.mark.parametrize("is_watched", [False, True])
def test_as_the_target_of_an_experiment(kit, framework, is_watched):
    shop = kit.agent(framework.agent(), scorers=[brief]) if is_watched else framework.agent()
    cases = [{"input": "Stock of kites"}, {"input": "Fail"}, {"turns": [{"input": "Hi"}, {"input": "Bye"}]}]
    scores = kit.evaluate(cases, target=shop, scorers=[brief]).scores
    looked_up, failed, last = scores[0].run, scores[1], scores[-1].run
    assert (looked_up.output_text, lookups(looked_up)) == ("Four kites left.", LOOKED_UP)
    assert (looked_up.instructions, looked_up.usage.calls, looked_up.target) == (INSTRUCTIONS, 2, "shop")
    assert failed.value is None
    assert "The model is down" in failed.run.error
    assert (said(last), last.output_text) == ([("user", "Hi"), ("assistant", "Re: Hi")], "Re: Bye")
    assert scores_of(kit) == []
    assert not any(health.seen for health in kit.health())


async def test_its_responder_streams(framework):
    shop = framework.agent()
    chunks = await adapter_for(shop).responder(shop)(Turn("Weather?", streamed=True))
    assert "".join([chunk async for chunk in chunks]) == "Sunny"


def test_an_unknown_node_is_refused(kit, framework):
    with pytest.raises(UsageError, match="node"):
        kit.agent(framework.agent(), nodes={"modle": [brief]})


def test_no_framework_is_imported_until_it_is_used():
    result = run_python("""
        import sys
        from scorekit import Scorekit, from_metric
        Scorekit().agent(lambda question: question)("Hi")
        print(sys.modules.keys() & {"pydantic_ai", "agents", "langgraph", "autoevals", "deepeval", "opentelemetry"})
    """)
    assert result.stdout == "set()\n", result.stderr


async def test_a_tool_that_raises_is_recorded_and_fails(kit, framework):
    with suppress(OutageError):  # The OpenAI Agents SDK tells the model, and goes on.
        await framework.ask(kit.agent(framework.agent(), scorers=[no_tool_errors()]), "Stock of ghosts")
    (score,) = scores_of(kit)
    (call,) = score.run.tool_calls
    assert (score.value, call.name, call.arguments) == (0, "stock", {"item": "ghosts"})
    assert call.error


@pytest.fixture(params=["pydantic_ai", "langgraph"])
def labelled(request):
    """A framework, and a way to make its agent with metadata."""
    framework = import_module(f"tests.support.frameworks.{request.param}")
    if request.param == "langgraph":
        return framework, lambda metadata: framework.agent().with_config(metadata=metadata)
    return framework, lambda metadata: framework.agent(metadata=metadata)


@pytest.mark.parametrize("question", ["Hi", "Fail"])
async def test_the_frameworks_metadata_is_kept_without_its_secrets(kit, labelled, question):
    @dataclass
    class Client:
        login: str

    framework, agent = labelled
    labels = {"plan": "pro", "tags": ["new"], "max_tokens": 9, "monkey": True, "user": {"id": 7}}
    secrets = dict.fromkeys(["key", "openai_key", "apiKey", "X-Api-Key", "auth", "githubToken", "_own"], SECRET)
    labels |= {
        "issue_key": "J-1",
        "cacheKey": "a",
        "token_count": 3,
        "auth_method": "sso",
        "author": "A",
        "pass_rate": 1,
    }
    secrets |= dict.fromkeys(["OPENAI_API_KEY_2", "api_key_prod", "secret_key_base", "access_token_v2", "pwd"], SECRET)
    secrets |= dict.fromkeys(["bearer", "passphrase", "PGPASSWORD", "APIKey2", "db_pass", "issue_key_secret"], SECRET)
    given = labels | secrets | {"user": {"id": 7, "password": SECRET}, "db": Client(SECRET), "all": [Client(SECRET)]}
    with suppress(OutageError):
        await framework.ask(kit.agent(agent(given), scorers=[brief]), question)
    assert the_run(kit).metadata == labels


@pytest.mark.parametrize("is_watched", [False, True])
def test_a_cases_metadata_outranks_the_frameworks(kit, labelled, is_watched):
    agent = labelled[1]({"plan": "pro", "release": 7})
    cases = [{"input": "Hi", "metadata": {"plan": "free"}}]
    (score,) = kit.evaluate(cases, target=kit.agent(agent) if is_watched else agent, scorers=[brief]).scores
    assert score.run.metadata == {"plan": "free", "release": 7}
