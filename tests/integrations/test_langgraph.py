from typing import TypedDict

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.language_models import GenericFakeChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from scorekit import UsageError, annotate
from scorekit.core.recording import current
from tests.support.frameworks import langgraph as shop
from tests.support.frameworks.shop import SECRET
from tests.support.live import brief, scores_of, the_run


class Research(TypedDict, total=False):
    api_key: str
    question: str
    pages: list
    draft: str
    answer: str


def search(state):
    pages = [Document("Kites fly.")]
    annotate(context=pages)
    return {"pages": pages}


def write(state):
    return {"draft": f"re: {state['question']}"}


def polish(state):
    return state | {"answer": state["draft"].capitalize()}


def research(*nodes, **options):
    nodes = nodes or (search, write, polish)
    graph = StateGraph(Research).add_sequence(nodes).add_edge(START, nodes[0].__name__)
    return graph.compile(name="research", **options)


@pytest.mark.parametrize("how", ["invoke", "ainvoke", "stream", "astream_events"])
async def test_nodes_are_scored_by_name(kit, how):
    graph = kit.agent(research(), scorers=[brief], nodes={"write": [brief], "polish": [brief]})
    result = getattr(graph, how)({"api_key": SECRET, "question": "hi"})
    if how == "ainvoke":
        await result
    else:
        assert [event async for event in result] if how == "astream_events" else list(result)
    runs = {score.run.target: score.run for score in scores_of(kit)}
    assert {name: (run.input, run.output) for name, run in runs.items()} == {
        "research": ("hi", "Re: hi"),
        "research.write": ("hi", "re: hi"),
        "research.polish": ("hi", "Re: hi"),
    }
    assert runs["research.write"].parent_id == runs["research"].id
    assert runs["research"].context == ["Kites fly."]
    assert SECRET not in repr(runs)
    assert current.get() is None


async def test_a_node_that_runs_twice_is_scored_on_its_answer(kit):
    await shop.ask(kit.agent(shop.agent(), nodes={"model": [brief]}), "Stock of kites")
    answer, lookup = scores_of(kit, target="shop.model")
    assert (answer.run.output_text, answer.run.context) == ("Four kites left.", ['{"kites": 4}'])
    assert (lookup.run.output_text, [call.name for call in lookup.run.tool_calls]) == ("", ["stock"])


def test_the_apps_callbacks_still_fire(kit):
    class Counting(BaseCallbackHandler):
        calls = 0

        def on_llm_end(self, response, **_):
            self.calls += 1

    before, after, per_call = Counting(), Counting(), Counting()
    graph = kit.agent(shop.agent().with_config(callbacks=[before]), scorers=[brief]).with_config(callbacks=[after])
    graph.invoke(shop.asking("Hi"), {"callbacks": [per_call]})
    assert (before.calls, after.calls, per_call.calls, the_run(kit).output_text) == (1, 1, 1, "Re: Hi")


def test_a_watched_graph_as_a_node_of_another(kit):
    inner = kit.agent(shop.agent(), scorers=[brief])
    outer = StateGraph(MessagesState).add_node("ask", inner).add_edge(START, "ask").compile(name="desk")
    kit.agent(outer, scorers=[brief]).invoke({"messages": [("user", "Hi")]})
    desk, nested = the_run(kit, target="desk"), the_run(kit, target="shop")
    assert (desk.output_text, nested.output_text, nested.parent_id) == ("Re: Hi", "Re: Hi", desk.id)
    assert desk.usage.calls == 1


def test_langchains_own_fake_model_streamed(kit):
    model = GenericFakeChatModel(messages=iter(["It is sunny."]))
    graph = StateGraph(MessagesState).add_node("chat", lambda state: {"messages": model.invoke(state["messages"])})
    graph = kit.agent(graph.add_edge(START, "chat").compile(), scorers=[brief])
    chunks = [message.text for message, _ in graph.stream({"messages": "Weather?"}, stream_mode="messages")]
    run = the_run(kit)
    assert len(chunks) > 1
    assert (run.input_text, run.output_text) == ("Weather?", "".join(chunks))


def test_an_abandoned_blocking_stream_is_not_graded(kit):
    updates = kit.agent(research(), scorers=[brief]).stream({"question": "hi"})
    next(updates)
    updates.close()
    assert [score.status for score in scores_of(kit)] == ["skipped"]


def test_an_interrupt_is_no_answer(kit):
    def approve(state):
        interrupt("May I?")

    graph = kit.agent(research(write, approve, polish, checkpointer=InMemorySaver()), scorers=[brief])
    config = {"configurable": {"thread_id": "t-7"}}
    graph.invoke({"question": "hi"}, config)
    graph.invoke(Command(resume=True), config)
    resumed, waiting = scores_of(kit, thread_id="t-7")
    assert (waiting.status, resumed.run.input, resumed.run.output) == ("skipped", "hi", "Re: hi")


def test_input_picks_the_questions_field(kit):
    kit.agent(research(polish), scorers=[brief], input="draft").invoke({"question": "hi", "draft": "text"})
    assert the_run(kit).input == "text"


def test_an_experiment_leaves_the_apps_threads_alone(kit):
    memory = InMemorySaver()
    cases = [{"thread_id": "t-7", "turns": [{"input": "Hi"}, {"input": "Bye"}]}]
    scores = kit.evaluate(cases, target=shop.agent(checkpointer=memory), scorers=[brief]).scores
    assert (scores[-1].run.output_text, len(scores[-1].run.history)) == ("Re: Bye", 2)
    assert list(memory.list(None)) == []


@pytest.mark.parametrize("is_watched", [False, True])
def test_an_experiment_on_a_graph_without_messages(kit, is_watched):
    graph = kit.agent(research(), nodes={"search": [brief]}) if is_watched else research()
    (score,) = kit.evaluate([{"input": "hi"}], target=graph, scorers=[brief]).scores
    assert (score.run.output, score.run.context) == ("Re: hi", ["Kites fly."])
    assert scores_of(kit) == []


def test_mistakes_are_refused_with_the_fix(kit):
    with pytest.raises(UsageError, match="'write'"):
        kit.agent(research(), nodes={"wirte": [brief]})
    with pytest.raises(UsageError, match=r"compile\(\)"):
        kit.agent(StateGraph(Research))
