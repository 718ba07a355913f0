"""The options that every built-in takes."""

from typing import Any, TypedDict

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.pipeline.verdicts import VerdictScorer, verdict_scorer


class Options(TypedDict, total=False):
    name: str
    scale: float


class JudgedOptions(Options, total=False):
    judge: object
    instructions: str
    """Added to the scorer's own."""
    language: str
    """Of the explanations. By default they follow the answer."""


def judged(name: str, options: JudgedOptions, /, **definition: Any) -> VerdictScorer:
    """A built-in's definition, as `verdict_scorer` takes it, with the user's options applied."""
    for option in options.keys() - JudgedOptions.__optional_keys__:
        raise UsageError(f"{name} has no option {option!r}. {did_you_mean(option, JudgedOptions.__optional_keys__)}")
    chosen: dict[str, Any] = {"name": name, **options}
    if added := chosen.pop("instructions", None):
        # Only a judge that reads instructions can follow these.
        definition |= {"instructions": f"{definition['instructions']}\n{added}", "task": None}
    return verdict_scorer(**definition, **chosen)
