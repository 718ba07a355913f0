import json
from collections.abc import Callable
from typing import Any

from scorekit.core.run import Run
from scorekit.core.values import as_text, map_text

Redact = Callable[[str], str]

_CONTENT = ("input", "output", "expected", "context", "instructions", "metadata", "error", "unreadable")


def redacted(run: Run, redact: Redact) -> Run:
    """The run with `redact` applied to each of its texts. If that fails, none of them is kept."""

    def checked(text: str) -> str:
        if "\\" in text and text.lstrip().startswith(("{", "[")):
            text = inside_json(text)
        if not isinstance(changed := redact(text), str):
            raise TypeError
        return changed

    def inside_json(text: str) -> str:
        """Escapes such as \\n would hide a match from the redactor."""
        try:
            value = json.loads(text)
        except ValueError:
            return text
        changed = map_text(value, checked)
        return text if changed == value else as_text(changed)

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
