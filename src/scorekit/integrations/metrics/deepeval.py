"""DeepEval's metrics, for one turn or for a conversation. They leave their result in their attributes."""

# mypy: disable-error-code="import-not-found"

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any

from deepeval import test_case
from deepeval.errors import MissingTestCaseParamsError
from deepeval.metrics import BaseConversationalMetric, BaseMetric

from scorekit.core.errors import ScorekitError, Skip
from scorekit.core.messages import ToolCall
from scorekit.core.run import Run
from scorekit.integrations.metrics.kind import Kind, Measurement
from scorekit.pipeline.scorer import Traits


class DeepEval(Kind):
    def traits(self, metric: Any) -> Traits:
        reads = _fields_read(metric)
        needs_answer = "actual_output" in reads or not reads
        return {
            **super().traits(metric),
            "higher_is_better": not (_passes(metric, 0) and not _passes(metric, 1)),
            "needs": ["answer"] if needs_answer else [],
        }

    def takes_one_answer(self, metric: Any) -> bool:
        return "expected_output" in _fields_read(metric)

    def call(self, metric: Any, run: Run) -> Any:
        case = _conversation(run) if isinstance(metric, BaseConversationalMetric) else _case(run)
        has_async = type(metric).a_measure not in (BaseMetric.a_measure, BaseConversationalMetric.a_measure)
        measure = metric.a_measure if has_async and metric.async_mode else metric.measure
        quietly = {"_show_indicator": False} if "_show_indicator" in inspect.signature(measure).parameters else {}
        metric.score = metric.reason = metric.error = None

        async def later() -> Any:
            with _skipping_incomplete_cases():
                return await measure(case, **quietly)

        with _skipping_incomplete_cases():
            return later() if inspect.iscoroutinefunction(measure) else measure(case, **quietly)

    def read(self, metric: Any, result: Any, key: str | None) -> Measurement:
        if metric.skipped:
            raise Skip(metric.error or metric.reason or "The metric skipped this run.")
        if metric.error:
            raise ScorekitError(metric.error)
        return Measurement(result if metric.score is None else metric.score, metric.reason, metric.score_breakdown)


@contextmanager
def _skipping_incomplete_cases() -> Iterator[None]:
    try:
        yield
    except MissingTestCaseParamsError as error:
        raise Skip(str(error)) from error


def _fields_read(metric: Any) -> set[str]:
    fields = getattr(metric, "evaluation_params", None) or getattr(metric, "_required_params", None)
    return {field.value for field in fields} if isinstance(fields, list) else set()


def _passes(metric: Any, score: float) -> bool:
    """A metric states its direction only by which scores pass, and that has changed between versions."""
    probe = copy(metric)
    probe.score, probe.threshold, probe.error = score, 0.5, None
    with suppress(Exception):
        return bool(probe.is_successful())
    return False


def _case(run: Run) -> Any:
    return test_case.LLMTestCase(
        input=run.input_text,
        actual_output=run.output_text,
        expected_output=next(iter(run.expected_texts), None),
        context=run.context or None,
        retrieval_context=[*run.context] or None,
        tools_called=_tools(run.tool_calls),
        expected_tools=None if run.expected_tools is None else _tools(run.expected_tools),
        metadata=run.metadata or None,
        completion_time=run.duration,
    )


def _conversation(run: Run) -> Any:
    turn: Any = test_case.Turn
    latest = [
        turn(role="user", content=run.input_text),
        turn(
            role="assistant",
            content=run.output_text,
            retrieval_context=run.context or None,
            tools_called=_tools(run.tool_calls),
        ),
    ]
    return test_case.ConversationalTestCase(
        turns=[turn(role=message.role, content=message.content) for message in run.history] + latest,
        chatbot_role=run.instructions,
        expected_outcome=next(iter(run.expected_texts), None),
    )


def _tools(calls: list[ToolCall]) -> list[Any]:
    return [
        test_case.ToolCall(
            name=call.name,
            input_parameters=call.arguments if isinstance(call.arguments, dict) else None,
            output=call.result,
        )
        for call in calls
    ]
