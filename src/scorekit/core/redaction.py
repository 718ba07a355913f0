from collections.abc import Callable
from typing import Any

from scorekit.core.run import Run
from scorekit.core.values import map_text

Redact = Callable[[str], str]

_CONTENT = ("input", "output", "expected", "context", "instructions", "metadata", "error", "unreadable")


def redacted(run: Run, redact: Redact) -> Run:
    """The run with `redact` applied to each of its texts. If that fails, none of them is kept."""

    def checked(text: str) -> str:
        if not isinstance(changed := redact(text), str):
            raise TypeError
        return changed

    fields = run.to_dict()
    holders: list[tuple[dict[str, Any], tuple[str, ...]]] = [(fields, _CONTENT)]
    holders += [(turn, ("content",)) for turn in fields.get("history", ())]
    calls = fields.get("tool_calls", []) + fields.get("expected_tools", [])
    holders += [(call, ("arguments", "result", "error")) for call in calls]
    try:
        for holder, names in holders:
            holder.update({name: map_text(holder[name], checked) for name in names if name in holder})
        if fields.get("expected") != run.expected:
            fields["expected_is_redacted"] = True
        return Run(**fields)
    except Exception as error:
        # The exception's message may quote the very text.
        why = f"redact= failed with {type(error).__name__}, so no text was kept. It takes a text and returns one."
        return Run.unreadable_one(fields, why)
