import pytest
from opentelemetry import logs
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from scorekit import Grade, Scorekit, Skip, annotate, scorer
from tests.support.live import eventually, the_run


@scorer
def polite(run):
    if run.output == "skip":
        raise Skip("Nothing to grade.")
    return 1 / 0 if run.output == "fail" else Grade(0.0, "No greeting.")


def echo(question):
    annotate(thread_id="t-7")
    return question


@pytest.fixture(scope="session")
def _exporter():
    """A process has one logger provider, which cannot be replaced."""
    exporter, provider = InMemoryLogRecordExporter(), LoggerProvider()
    provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
    logs.set_logger_provider(provider)
    return exporter


@pytest.fixture
def events(_exporter):
    _exporter.clear()
    return lambda: [log.log_record for log in _exporter.get_finished_logs()]


@pytest.fixture
def spans():
    return InMemorySpanExporter()


@pytest.fixture
def provider(spans):
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    return provider


@pytest.mark.parametrize(
    ("output", "attributes"),
    [
        ("Go away.", {"gen_ai.evaluation.score.value": 0.0, "gen_ai.evaluation.explanation": "No greeting."}),
        ("skip", {"gen_ai.evaluation.score.label": "skipped", "gen_ai.evaluation.explanation": "Nothing to grade."}),
        ("fail", {"error.type": "ZeroDivisionError"}),
    ],
)
def test_a_score_is_an_event_on_the_runs_span(kit, provider, spans, events, output, attributes):
    with provider.get_tracer("app").start_as_current_span("request"):
        kit.agent(echo, scorers=[polite])(output)
    run, (span,), (event,) = the_run(kit), spans.get_finished_spans(), eventually(events, 20)
    assert (int(run.trace_id, 16), int(run.span_id, 16)) == (span.context.trace_id, span.context.span_id)
    assert (event.trace_id, event.span_id) == (span.context.trace_id, span.context.span_id)
    assert event.event_name == "gen_ai.evaluation.result"
    expected = {"gen_ai.evaluation.name": "polite", "gen_ai.conversation.id": "t-7", **attributes}
    assert expected.items() <= event.attributes.items()
    assert ("gen_ai.evaluation.score.value" in event.attributes) == (output == "Go away.")


async def test_an_instrumented_agents_score_is_on_its_own_span(kit, provider, spans, events):
    from pydantic_ai import InstrumentationSettings
    from pydantic_ai.capabilities import Instrumentation

    from tests.support.frameworks import pydantic_ai as shop

    agent = shop.agent(capabilities=[Instrumentation(InstrumentationSettings(tracer_provider=provider))])
    await kit.agent(agent, scorers=[polite]).run("Hi")
    (root,) = [span for span in spans.get_finished_spans() if span.parent is None]
    assert [event.span_id for event in eventually(events, 20)] == [root.context.span_id]


def test_a_run_outside_any_trace_has_no_event(kit, events):
    kit.agent(echo, scorers=[polite])("Hi")
    assert (the_run(kit).trace_id, events()) == (None, [])


def test_events_can_be_switched_off(provider, events):
    with Scorekit(otel=False) as kit, provider.get_tracer("app").start_as_current_span("request"):
        kit.agent(echo, scorers=[polite])("Hi")
        assert the_run(kit).trace_id
    assert events() == []
