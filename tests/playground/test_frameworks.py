import json

from scorekit import scorer


@scorer
def answered(run):
    return bool(run.output_text)


def pydantic_ai_agent():
    from pydantic_ai import Agent
    from pydantic_ai.models.test import TestModel

    return Agent(TestModel(custom_output_text="Within 30 days."))


def langgraph_graph():
    from langgraph.graph import START, MessagesState, StateGraph

    graph = StateGraph(MessagesState)
    graph.add_node("reply", lambda state: {"messages": [{"role": "assistant", "content": "Within 30 days."}]})
    return graph.add_edge(START, "reply").compile()


def test_frameworks_agents_can_be_chatted_with(kit, client):
    history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello."}]
    for make in (pydantic_ai_agent, langgraph_graph):
        kit.agent(make(), name=make.__name__, scorers=[answered.sampled(0)])
        chat = {"message": "When?", "thread": "t", "history": history}
        *pieces, end = map(json.loads, client.post(f"/agents/{make.__name__}", json=chat).text.splitlines())
        assert "".join(piece["text"] for piece in pieces) == end["answer"] == "Within 30 days."
        assert "When?" in client.get(f"/agents/{make.__name__}?thread=t").text
    assert kit.flush()
    assert [score.value for score in kit.scores(source="playground")] == [1, 1]


def test_a_graph_runs_as_a_workflow(kit, client):
    kit.workflow(langgraph_graph(), name="graph", nodes={"reply": [answered]})
    result = client.post("/workflows/graph", data={"input": "When?"})
    assert result.is_success and "Within 30 days." in result.text and "answered" in result.text
