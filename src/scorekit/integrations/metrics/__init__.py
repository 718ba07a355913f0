"""Other tools' metrics as scorers, unchanged."""

import inspect
from collections import deque
from collections.abc import Callable, Mapping
from copy import copy
from importlib import import_module
from typing import Any, Unpack

from scorekit.core.errors import Skip, UsageError
from scorekit.core.run import Run
from scorekit.integrations.metrics.kind import Kind, Measurement
from scorekit.pipeline.scorer import Scorer, Traits, create_scorer
from scorekit.pipeline.step import Grade, Step
from scorekit.pipeline.version import fingerprint

_KINDS = {"deepeval": "DeepEval", "autoevals": "Autoevals", "pydantic_evals": "PydanticEvals"}


def from_metric(
    metric: Any,
    *,
    name: str | None = None,
    key: str | None = None,
    choices: Mapping[str, float | None] | None = None,
    **traits: Unpack[Traits],
) -> Scorer[None, Measurement]:
    """Make a scorer of a DeepEval metric, an autoevals scorer, a pydantic-evals evaluator, or any object with
    `measure(input, output)`. Each run is measured by its own copy, or by a new instance if given a class.

    Args:
        key: Which result to take, from an evaluator that gives several.
        choices: The value of each label, for a metric that gives labels.
    """
    fresh: Callable[[], Any] = metric if isinstance(metric, type) else lambda: _private_copy(metric, {})
    kind = _kind_of(metric)
    try:
        sample = fresh()
    except TypeError as error:
        raise UsageError(f"The metric cannot be made ({error}). Pass an instance of it.") from error
    given: Traits = {**kind.traits(sample), **traits}
    given["options"] = {**given.get("options", {}), "metric": _version(sample)}
    best = max if given.get("higher_is_better", True) else min

    def read(used: Any, result: Any) -> Measurement:
        return _valued(kind.read(used, result, key), choices)

    def measure(step: Step[None, None]) -> Any:
        runs = _one_per_golden_answer(step.run) if kind.takes_one_answer(sample) else [step.run]
        calls = [(used, kind.call(used, run)) for run in runs for used in [fresh()]]

        def choose(results: list[tuple[Any, Any]]) -> Measurement:
            return best((read(*result) for result in results), key=lambda measured: measured.value)

        async def later() -> Measurement:
            return choose([(used, await result) for used, result in calls])

        return later() if inspect.isawaitable(calls[0][1]) else choose(calls)

    return (
        create_scorer(name or kind.name_of(sample), **given)
        .analyze(measure)
        .generate_score(lambda step: Grade(step.analyzed.value, step.analyzed.reason))
    )


def _kind_of(metric: Any) -> Kind:
    cls = metric if isinstance(metric, type) else type(metric)
    for base in cls.__mro__:
        if (package := base.__module__.partition(".")[0]) in _KINDS:
            kind: Kind = getattr(import_module(f"{__package__}.{package}"), _KINDS[package])()
            if callable(getattr(metric, kind.method, None)):
                return kind
    if not callable(getattr(metric, Kind.method, None)):
        raise UsageError(
            f"A {cls.__name__} is not a metric. Pass an object with measure(input, output), a DeepEval metric, "
            "an autoevals scorer or a pydantic-evals evaluator. For a function, use @scorer."
        )
    return Kind()


def _valued(measured: Measurement, choices: Mapping[str, float | None] | None) -> Measurement:
    label = measured.value
    if not isinstance(label, str):
        return measured
    if not choices or label not in choices:
        raise UsageError(f"the metric gave the label {label!r:.80}; give each label its value with choices=")
    if (value := choices[label]) is None:
        raise Skip(measured.reason or label)
    return Measurement(value, measured.reason or label, measured.details)


def _one_per_golden_answer(run: Run) -> list[Run]:
    """A list of golden texts means any of these."""
    is_choice = isinstance(run.expected, list) and not isinstance(run.output, list | dict)
    return [run.replace(expected=text) for text in run.expected_texts if is_choice] or [run]


def _private_copy(value: Any, copies: dict[int, Any]) -> Any:
    """A metric with its own attributes, collections and inner metrics. Its models and clients stay shared."""
    if id(value) in copies:
        return copies[id(value)]
    if inspect.ismethod(value) and id(value.__self__) in copies:
        return getattr(copies[id(value.__self__)], value.__name__)
    is_metric = not copies or (callable(getattr(type(value), Kind.method, None)))
    if not (is_metric or isinstance(value, list | dict | set | deque)):
        return value
    copies[id(value)] = own = copy(value)
    if isinstance(own, list):
        own[:] = [_private_copy(member, copies) for member in own]
    elif (members := own if isinstance(own, dict) else getattr(own, "__dict__", None)) is not None:
        for name, member in list(members.items()):
            members[name] = _private_copy(member, copies)
    return own


def _version(metric: Any) -> str:
    """Changes with the metric's code, constants and settings."""
    written = {
        name: member
        for cls in reversed(type(metric).__mro__)
        for name, member in vars(cls).items()
        if inspect.isfunction(member) or (isinstance(member, str | int | float) and not name.startswith("__"))
    }
    return fingerprint(written, getattr(metric, "__dict__", None))
