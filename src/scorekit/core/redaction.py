"""What is done to every run before it is stored or judged, whichever way it came."""

import hashlib
import json
from collections.abc import Callable, Collection
from typing import Any

from scorekit.core.run import Run
from scorekit.core.secrets import MASK, masked, secrets_in, without_named_secrets
from scorekit.core.values import as_text, map_text

Redact = Callable[[str], str]
Fields = dict[str, Any]

_CONTENT = ("input", "output", "expected", "context", "instructions", "metadata", "error", "unreadable")
_SHORTEST_SECRET = 6


def protected(run: Run, redactors: Collection[Redact] = ()) -> Run:
    """The run with its secrets masked and its texts redacted. If a redactor fails, none of the texts is kept."""
    is_plain = not (run.error or run.unreadable or run.metadata or run.tool_calls or run.expected_tools)
    if is_plain and not redactors and not isinstance(run.input, dict | list):
        return run
    before = run.to_dict()
    fields = _masked(run)
    try:
        for redact in redactors:
            fields = _redacted(fields, redact)
        if fields == before:
            return run
        for name in ("expected", "expected_tools"):
            if fields.get(name) != before.get(name):
                fields[f"{name}_is_redacted"] = True
        return Run(**fields)
    except Exception as error:
        # The exception's message may quote the very text.
        why = f"redact= failed with {type(error).__name__}, so no text was kept. It takes a text and returns one."
        return Run.unreadable_one(fields | {"thread_id": run.thread_id and pseudonym(run.thread_id)}, why)


def pseudonym(thread_id: str) -> str:
    """Stands for an id that redaction would change, since the conversation must still be found by it."""
    return hashlib.sha256(thread_id.encode(errors="replace")).hexdigest()


def _masked(run: Run) -> Fields:
    """What the agent said is left as it is, so that a scorer can see it give a secret away."""
    fields = run.to_dict()
    failures = [
        call.result["error"] for call in run.tool_calls if isinstance(call.result, dict) and "error" in call.result
    ]
    quoting = [run.metadata, *failures, *(call.error for call in run.tool_calls)]
    found = {secret for each in quoting if each for secret in secrets_in(as_text(each).replace("\\", " "))}

    def without_found(text: str) -> str:
        for secret in found:
            text = text.replace(secret, MASK) if len(secret) >= _SHORTEST_SECRET else text
        return text

    for name in fields.keys() & {"input", "metadata", "tool_calls", "expected_tools"}:
        fields[name] = without_named_secrets(fields[name])
    if run.context and fields.get("tool_calls") != run.to_dict().get("tool_calls"):
        fields["context"] = run.replace(tool_calls=fields["tool_calls"]).context
    if found:
        said = {"output": run.output} if isinstance(run.output, str) else {}
        fields = _changed(fields, lambda value: map_text(value, without_found)) | said
    for holder in (fields, *fields.get("tool_calls", ())):
        holder.update({name: masked(holder[name]) for name in ("error", "unreadable") if holder.get(name)})
    return fields


def _redacted(fields: Fields, redact: Redact) -> Fields:
    def checked(text: str) -> str:
        if not isinstance(changed := redact(text), str):
            raise TypeError
        return changed

    def within(value: Any) -> Any:
        if isinstance(value, str):
            return checked(inside_json(value) if "\\" in value and value.lstrip().startswith(("{", "[")) else value)
        if isinstance(value, list):
            return list(map(within, value))
        if isinstance(value, dict):
            return {within(key): within(member) for key, member in value.items()}
        if type(value) in (int, float) and (changed := checked(str(value))) != str(value):
            return changed
        return value

    def inside_json(text: str) -> str:
        """Escapes such as \\n would hide a match from the redactor."""
        try:
            value = json.loads(text)
        except ValueError:
            return text
        return text if (changed := within(value)) == value else as_text(changed)

    thread_id = fields.get("thread_id")
    hidden = {"thread_id": pseudonym(thread_id)} if thread_id and checked(thread_id) != thread_id else {}
    return _changed(fields, within) | hidden


def _changed(fields: Fields, change: Callable[[Any], Any]) -> Fields:
    """With every part changed that holds users' content."""

    def parts(holder: Fields, *names: str) -> Fields:
        return holder | {name: change(holder[name]) for name in names if name in holder}

    lists = {
        "history": ("content",),
        **dict.fromkeys(("tool_calls", "expected_tools"), ("arguments", "result", "error")),
    }
    members = {name: [parts(each, *names) for each in fields[name]] for name, names in lists.items() if name in fields}
    return parts(fields, *_CONTENT) | members
