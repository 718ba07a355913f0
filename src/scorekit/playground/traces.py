"""Runs with their steps and scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scorekit.core.messages import Message
from scorekit.core.run import Run
from scorekit.core.score import Score
from scorekit.playground.site import Site
from scorekit.store.labels import Label

MAX_STEPS = 200
_TURNS = 20


@dataclass
class Trace:
    key: str
    run: Run
    scores: list[Score] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)
    """The scorers that have yet to finish."""
    labels: list[Label] = field(default_factory=list)
    steps: list["Trace"] = field(default_factory=list)
    has_more_steps: bool = False

    @property
    def is_settled(self) -> bool:
        return not self.pending and all(step.is_settled for step in self.steps)


def traces(site: Site, runs: Mapping[str, Run]) -> list[Trace]:
    found = {key: Trace(key, run) for key, run in runs.items()}
    parents = list(found)
    while parents and (room := len(runs) + MAX_STEPS - len(found)) >= 0:
        steps = site.browser.steps(parents, room + 1)
        for number, step in enumerate(steps):
            parent = found[step.parent_id or ""]
            if number == room:
                parent.has_more_steps = True
            elif step.id not in found:
                parent.steps.append(found.setdefault(step.id, Trace(step.id, step)))
        parents = [step.key for parent in parents for step in found[parent].steps]
    # Jobs are read first, so that one which ends meanwhile is seen twice rather than not at all.
    owed = site.browser.owed(site.kit.store.queue, found)
    for key, scorer in sorted(owed):
        found[key].pending.append(scorer)
    for score in site.browser.of_runs(found):
        trace = found[score.run_key or ""]
        if score.scorer not in trace.pending:
            trace.scores.append(score)
    for key, labels in site.kit.store.labels.of_runs(found).items():
        found[key].labels = labels
    return [found[key] for key in runs]


def trace_of(site: Site, key: str) -> Trace:
    return traces(site, {key: site.run(key)})[0]


@dataclass(frozen=True)
class Conversation:
    history: list[Message]
    earlier: list[Run]
    later: list[Run]


def conversation(site: Site, run: Run) -> Conversation:
    earlier, later = site.browser.turns_around(run, _TURNS)
    is_turn = not run.parent_id or run.target in site.targets("agent")
    return Conversation(run.history or (messages(earlier) if is_turn else []), earlier, later)


def messages(turns: list[Run]) -> list[Message]:
    answered = (turn for turn in turns if turn.answered and not turn.error)
    return [m for turn in answered for m in (Message("user", turn.input_text), Message("assistant", turn.output_text))]
