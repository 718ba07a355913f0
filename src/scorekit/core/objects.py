"""What may be kept of an object. Its attributes may be keys and connections, so an unknown one leaves only its name."""

import dataclasses
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from scorekit.core.results import converter

_DEEPEST_QUOTE = 6
_MACHINERY = (
    *("agents.", "pydantic_ai.", "langchain_core.runnables.", "langgraph.runtime.", "langgraph.prebuilt."),
    *("agno.", "autogen_agentchat.", "claude_agent_sdk.", "crewai.", "dspy.", "haystack.", "llama_index."),
    *("semantic_kernel.", "smolagents.", "strands."),
)
"""These frameworks' dataclasses and models look like a user's own, but hold agents, clients and dependencies."""


def contents(value: Any, field: str = "") -> object:
    """One level of an object that is no container, for this field of a run."""
    if isinstance(value, type):
        return value.__name__
    if convert := converter(value.__class__, class_names(value.__class__)):
        return convert(value)
    if not _is_machinery(value.__class__):
        if hasattr(value, "model_dump"):
            return value.model_dump(warnings=False)
        if dataclasses.is_dataclass(value):
            return {each.name: getattr(value, each.name) for each in dataclasses.fields(value) if each.repr}
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if isinstance(value, BaseException):
        return message_of(value)
    for name in ("page_content", "text", "content") if field == "context" else ():  # A retrieved document.
        if isinstance(text := getattr(value, name, None), str):
            return text
    if _has_wording(value) and (field in ("id", "thread_id") or _is_one_value(value)):
        return str(value)
    return _placeholder(value)


def is_opaque(value: Any) -> bool:
    """Whether a snapshot only stands for an object that has no text."""
    return isinstance(value, str) and value.startswith("[unreadable ") and value[12:-1].isidentifier()


def message_of(error: BaseException) -> str:
    """What an exception says, without the unknown objects that it was raised with."""
    return _without_objects(str(error), error.args)


def shown(value: Any) -> str:
    """A value that someone else's code gave us, for an error message."""
    return _without_objects(repr(value), [value])[:80]


@lru_cache(maxsize=1024)
def class_names(kind: type) -> tuple[str, ...]:
    """Such as "agents.RunResult", for the class and its bases. So an SDK's objects are known without importing it."""
    return tuple(f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in kind.__mro__ if _is_real(base))


@lru_cache(maxsize=1024)
def _is_machinery(kind: type) -> bool:
    return any(f"{base.__module__}.".startswith(_MACHINERY) for base in kind.__mro__ if _is_real(base))


def _is_real(base: type) -> bool:
    """Many projects have a module of their own named "agents"."""
    return base.__module__.partition(".")[0] != "agents" or hasattr(sys.modules.get("agents"), "RunContextWrapper")


def _has_wording(value: Any) -> bool:
    kind: Any = type(value)
    return kind.__str__ is not object.__str__


def _is_one_value(value: Any) -> bool:
    """A UUID, an amount or an address is its text. The text of an object with fields is likely to list them."""
    kind = type(value)
    if kind.__module__.partition(".")[0] in sys.stdlib_module_names:
        return True
    attributes = [*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())]
    return all(name.startswith("_") for name in attributes) and kind.__name__ not in str(value)


def _without_objects(text: str, values: Iterable[Any], depth: int = 0) -> str:
    for value in values if depth < _DEEPEST_QUOTE else ():
        if isinstance(value, str | bytes | int | float | None):
            continue
        with suppress(Exception):  # Asking an object anything runs its code.
            is_container = isinstance(value, Mapping | list | tuple | set)
            inside = value.args if isinstance(value, BaseException) else value if is_container else contents(value)
            if is_opaque(inside) or (_is_machinery(value.__class__) and not isinstance(value, BaseException)):
                for wording in (repr, str):
                    text = text.replace(wording(value) or repr(value), _placeholder(value))
            elif isinstance(inside, Mapping | list | tuple | set):
                text = _without_objects(text, inside.values() if isinstance(inside, Mapping) else inside, depth + 1)
    return text


def _placeholder(value: Any) -> str:
    return f"[unreadable {type(value).__name__.partition('[')[0]}]"
