"""The scorers of autoevals."""

from typing import Any

from scorekit.core.errors import Skip
from scorekit.core.run import Run
from scorekit.integrations.metrics.kind import Kind, Measurement, as_given
from scorekit.pipeline.scorer import Traits

# They do not say what they need, and some give a number without it.
_COMPARE_TEXTS = {"AnswerCorrectness", "AnswerSimilarity", "EmbeddingSimilarity", "ExactMatch", "Levenshtein"}
_COMPARE_VALUES = {"JSONDiff", "ListContains", "NumericDiff"}
_COMPARE_CONTEXT = {"ContextEntityRecall", "ContextPrecision", "ContextRecall"}
_READ_CONTEXT = _COMPARE_CONTEXT | {"ContextRelevancy", "Faithfulness"}


class Autoevals(Kind):
    method = "eval"

    def traits(self, metric: Any) -> Traits:
        needs: list[Any] = ["answer"]
        if self.takes_one_answer(metric) or _is_one_of(metric, _COMPARE_VALUES):
            needs.append("expected")
        if _is_one_of(metric, _READ_CONTEXT):
            needs.append("context")
        return {**super().traits(metric), "needs": [need for need in needs if need not in _fixed(metric)]}

    def takes_one_answer(self, metric: Any) -> bool:
        prompt = str(getattr(metric, "messages", "")).replace(" ", "")
        return "{{expected}}" in prompt or _is_one_of(metric, _COMPARE_TEXTS | _COMPARE_CONTEXT)

    def call(self, metric: Any, run: Run) -> Any:
        known = {
            "expected": run.expected,
            "input": as_given(run.input, run.input_text),
            "context": run.context or None,
            "metadata": run.metadata or None,
        }
        given = {name: value for name, value in known.items() if value is not None and name not in _fixed(metric)}
        client = getattr(metric, "client", None)
        is_async = getattr(client, "is_async", False) or type(client).__name__.startswith("Async")
        return (metric.eval_async if is_async else metric.eval)(as_given(run.output, run.output_text), **given)

    def read(self, metric: Any, result: Any, key: str | None) -> Measurement:
        if result.error:
            raise result.error
        reason = result.metadata.get("rationale")
        if result.score is None:
            raise Skip(reason or "The metric gave no score for this run.")
        return Measurement(result.score, reason, result.metadata or None)


def _is_one_of(metric: Any, names: set[str]) -> bool:
    return any(cls.__name__ in names and cls.__module__.startswith("autoevals.") for cls in type(metric).__mro__)


def _fixed(metric: Any) -> Any:
    """The arguments that `.partial(...)` has set."""
    return getattr(metric, "_partial_args", dict)()
