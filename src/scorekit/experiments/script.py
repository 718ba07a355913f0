"""One case, played against a target turn by turn."""

import time
from collections.abc import Iterator
from typing import Any

from scorekit.core.errors import describe
from scorekit.core.messages import Message, read_transcript
from scorekit.core.recording import Recording
from scorekit.core.run import Run, new_id
from scorekit.core.turn import Turn
from scorekit.core.values import snapshot
from scorekit.experiments.datasets import Case

Fields = dict[str, Any]

_GOLDEN = ("expected", "expected_tools")


class Exchange(Recording):
    """One turn. Enter it around the call to the target, and set `reply`."""

    __slots__ = ("asked", "reply", "started", "turn")

    def __init__(self, asked: Fields, thread_id: str) -> None:
        super().__init__("experiment")
        value, metadata = asked["input"], asked.get("metadata", {})
        history = Run(history=asked["history"]).history if "history" in asked else ()
        extras = metadata | {name: asked[name] for name in ("context", "instructions") if name in asked}
        self.turn = Turn(value, history, str(asked.get("thread_id", thread_id)), extras)
        self.asked = asked | {"input": snapshot(value)}  # The target may change what it is given.
        self.reply: Any = None
        self.started = time.time()
        if metadata:
            self.note(metadata=metadata)

    def ended(self, is_watched: bool) -> Run:
        """What the target retrieved wins over the dataset's context, and the dataset's golden answer over its own."""
        defaults = dict(self.asked)
        if is_watched and self.steps:
            own = self.steps[-1]
            self.reply = self.reply if own.output is None else own.output
            defaults = {name: getattr(own, name) for name in (*_GOLDEN, "history")} | defaults
        if "output" not in self.fields:
            self.note(output=self.reply)
        for name in self.asked.keys() & _GOLDEN:
            self.fields.pop(name, None)
        context = defaults.pop("context", None)
        run = self.run(**defaults, created_at=self.started, duration=time.time() - self.started)
        return run.replace(context=context) if context and not (run.context or self.retrieved) else run


class Script:
    """Yields an exchange for each turn. Each later turn sees the replies to the earlier ones."""

    def __init__(self, case: Case, target: str, is_watched: bool) -> None:
        self._thread_id = new_id()
        self._turns = _turns(case, self._thread_id)
        self._identity: Fields = {"id": case.id, "target": target}
        self._is_watched = is_watched
        self.runs: list[Run] = []

    def __iter__(self) -> Iterator[Exchange]:
        for fields in self._turns:
            exchange = Exchange(fields | self._identity | self._history(), self._thread_id)
            yield exchange
            self.runs.append(exchange.ended(self._is_watched))

    def failed(self, error: BaseException) -> list[Run]:
        """The runs so far, and a failed one for each turn that is left."""
        runs, why = self.runs.copy(), describe(error)
        for fields in self._turns[len(runs) :]:
            runs.append(Recording("experiment").run(**fields | self._identity, error=why))
            why = f"an earlier turn failed with {describe(error)}"
        return runs

    def _history(self) -> Fields:
        if not self.runs:
            return {}
        last = self.runs[-1]
        return {"history": [*last.history, Message("user", last.input_text), Message("assistant", last.output_text)]}


def _turns(case: Case, thread_id: str) -> list[Fields]:
    """Beside a script, a case's golden answer is for its own input if it has one, and else for the last turn."""
    fields = _unanswered(case.fields)
    if not case.turns:
        return [fields]
    own = {name: fields[name] for name in ("input", *_GOLDEN) if name in fields}
    shared = {"thread_id": thread_id} | {name: value for name, value in fields.items() if name not in own}
    turns = [own, *case.turns] if "input" in own else [*case.turns[:-1], own | case.turns[-1]]
    return [shared | turn | {"metadata": shared.get("metadata", {}) | turn.get("metadata", {})} for turn in turns]


def _unanswered(fields: Fields) -> Fields:
    """The target must not see the reply that ends a saved transcript. That reply is a golden answer."""
    messages = fields.get("input")
    if not isinstance(messages, list) or not (saved := read_transcript(snapshot(messages))) or not saved.answer:
        return fields
    for end in range(len(messages), 0, -1):
        if (last := read_transcript(snapshot(messages[end - 1 : end]))) and last.question is not None:
            return {"expected": saved.answer} | fields | {"input": messages[:end]}
    return fields
