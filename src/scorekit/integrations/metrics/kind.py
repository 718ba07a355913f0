"""How one kind of metric is called and read. The plain kind has `measure(input, output)`."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scorekit.core.messages import read_transcript
from scorekit.core.run import Run
from scorekit.pipeline.scorer import Traits


@dataclass(frozen=True)
class Measurement:
    value: Any
    reason: str | None = None
    details: Any = None


class Kind:
    method = "measure"

    def name_of(self, metric: Any) -> str:
        name = getattr(metric, "name", None)
        return name if isinstance(name, str) and name else type(metric).__name__

    def traits(self, metric: Any) -> Traits:
        return {
            "description": inspect.cleandoc(type(metric).__doc__ or "").partition("\n")[0],
            "scale": getattr(metric, "scale", 1),
            "higher_is_better": getattr(metric, "higher_is_better", True),
            "needs": ["answer"],
        }

    def takes_one_answer(self, metric: Any) -> bool:
        """Whether it compares with a golden answer that must be a single text."""
        return False

    def call(self, metric: Any, run: Run) -> Any:
        """The metric's result, or an awaitable of it."""
        if {"input", "output"} <= {
            name
            for name, each in inspect.signature(metric.measure).parameters.items()
            if each.kind is not each.POSITIONAL_ONLY
        }:
            return metric.measure(input=run.input_text, output=run.output_text)
        return metric.measure(run.input_text, run.output_text)

    def read(self, metric: Any, result: Any, key: str | None) -> Measurement:
        info = _member(result, "info")
        reason = _member(info, "reason") or _member(result, "reason")
        return Measurement(_member(result, key or "score", default=result), reason, info)


def as_given(value: Any, text: str) -> Any:
    """A structured input or output as it is, and messages as their text."""
    return text if value is None or read_transcript(value) else value


def _member(value: Any, name: str, default: Any = None) -> Any:
    return value.get(name, default) if isinstance(value, Mapping) else getattr(value, name, default)
