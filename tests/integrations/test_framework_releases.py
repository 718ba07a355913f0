"""The releases of each framework that can be attached to."""

from importlib import import_module, metadata
from pathlib import Path
from pkgutil import resolve_name

import pytest

from scorekit import UsageError
from scorekit.integrations.frameworks import FRAMEWORKS
from tests.support.live import brief, run_python

ROOT = Path(__file__).parents[2]
each_framework = pytest.mark.parametrize("framework", FRAMEWORKS, ids=lambda framework: framework.adapter)


def agent_of(framework):
    return import_module(f"tests.support.frameworks.{framework.adapter}").agent()


@each_framework
def test_the_docs_and_the_pins_agree_with_the_declared_range(framework):
    assert f"{framework.distribution}=={framework.newest}\n" in (ROOT / "constraints.txt").read_text()
    docs = (ROOT / "docs/frameworks.md").read_text()
    assert f"| `{framework.distribution}` | {framework.oldest} | {framework.newest} |" in docs


@pytest.mark.parametrize(
    ("adapter", "owner", "name"),
    [
        ("pydantic_ai", "pydantic_ai.capabilities:AbstractCapability", "wrap_run"),
        ("openai_agents", "agents.run", "set_default_agent_runner"),
        ("openai_agents", "agents:Handoff", "_agent_ref"),
        ("langgraph", "langgraph.callbacks:GraphCallbackHandler", "on_interrupt"),
    ],
)
def test_a_hook_that_is_gone_is_named_when_attaching(kit, monkeypatch, adapter, owner, name):
    (framework,) = (each for each in FRAMEWORKS if each.adapter == adapter)
    agent, holder = agent_of(framework), resolve_name(owner)
    monkeypatch.delattr(holder, name)
    monkeypatch.delitem(vars(holder).get("__annotations__", {}), name, raising=False)
    message = f"{framework.distribution} {metadata.version(framework.distribution)}, which lacks .*{name}.*pip install"
    with pytest.raises(UsageError, match=message):
        kit.agent(agent, scorers=[brief])
    with pytest.raises(UsageError, match=message):
        kit.evaluate([{"input": "Hi"}], target=agent, scorers=[brief])


def test_a_parameter_that_is_gone_is_named_when_attaching(kit, monkeypatch):
    agent = agent_of(FRAMEWORKS[0])
    monkeypatch.setattr(type(agent), "iter", lambda self, prompt: None)
    with pytest.raises(UsageError, match=r"lacks pydantic_ai\.Agent\.iter\(capabilities\)"):
        kit.agent(agent)


@pytest.mark.parametrize(("version", "said"), [("1.1.10", "1.1.10, which is too old"), ("7.0.0rc1", "attached")])
def test_an_older_release_is_refused_and_a_newer_one_is_taken(tmp_path, version, said):
    record = tmp_path / f"langgraph-{version}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Name: langgraph\nVersion: {version}\n")
    result = run_python("""
        from langgraph.graph import START, MessagesState, StateGraph
        from scorekit import Scorekit, UsageError, scorer
        kit = Scorekit()
        one = scorer(name="one")(lambda run: 1)
        assert kit.evaluate([{"input": "Hi"}], target=lambda text: text, scorers=[one]).summary["one"].mean == 1
        try:
            kit.agent(StateGraph(MessagesState).add_node("a", lambda state: {}).add_edge(START, "a").compile())
            print("attached")
        except UsageError as error:
            print(error)
    """)
    assert said in result.stdout, result.stderr


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("Path('langgraph-1.1.10.dist-info/METADATA').write_text('Name: langgraph\\nVersion: 1.1.10')", "shielded"),
        ("del langgraph.callbacks.GraphCallbackHandler.on_interrupt", "shielded"),
        ("del langgraph.callbacks.GraphCallbackHandler", "pip install 'langgraph>="),
        ("del langgraph.cache.base.BaseCache.get", "pip install 'langgraph>="),
    ],
)
def test_a_function_on_an_unsupported_release_is_shielded_or_refused(tmp_path, change, said):
    if "METADATA" in change:
        (tmp_path / "langgraph-1.1.10.dist-info").mkdir()
    result = run_python(f"""
        from pathlib import Path
        import langgraph.cache.base, langgraph.callbacks
        from langgraph.graph import START, MessagesState, StateGraph
        from langgraph.store.memory import InMemoryStore
        from scorekit import Scorekit, UsageError, scorer
        def note(state, *, store):
            store.put(("notes",), "a", dict(text="Hi"))
        store = InMemoryStore()
        graph = StateGraph(MessagesState).add_node(note).add_edge(START, "note").compile(store=store)
        {change}
        ask, one = lambda text: str(graph.invoke(dict(messages=[text]))), scorer(name="one")(lambda run: 1)
        try:
            assert Scorekit().evaluate([dict(input="Hi")], target=ask, scorers=[one]).summary["one"].mean == 1
            print("shielded")
        except UsageError as error:
            print(error)
        print("kept:", store.search(("notes",)))
    """)
    assert said in result.stdout and "kept: []" in result.stdout, result.stderr
