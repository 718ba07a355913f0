"""Which scorers are attached to which targets in this process."""

from typing import TYPE_CHECKING, Any

from scorekit.core.errors import UsageError, did_you_mean
from scorekit.pipeline.scorer import Scorer
from scorekit.store.jobs import Attachment, Job

if TYPE_CHECKING:
    from scorekit.live.target import Target


class Roster:
    def __init__(self) -> None:
        self.targets: dict[str, Target] = {}
        self.scorers: dict[Attachment, Scorer[Any, Any]] = {}
        self._versions: dict[tuple[str, str, str], Scorer[Any, Any]] = {}

    def add(self, target: "Target") -> None:
        # Replaced rather than changed, since other threads iterate over them.
        self.targets = self.targets | {target.name: target}
        self.scorers = self.scorers | dict(zip(target.attachments, target.scorers, strict=True))
        self._versions |= {(target.name, scorer.name, scorer.version): scorer for scorer in target.scorers}

    def target(self, name: str) -> "Target":
        if name not in self.targets:
            raise UsageError(f"No agent, step or workflow is named {name!r}. {did_you_mean(name, self.targets)}")
        return self.targets[name]

    def scorer_for(self, job: Job) -> Scorer[Any, Any]:
        """The version that the job was made for, if this process has it, else the latest."""
        return self._versions.get((job.target, job.scorer, job.version)) or self.scorers[job.attachment]

    def descriptions(self) -> dict[Attachment, str]:
        return {attachment: scorer.description for attachment, scorer in self.scorers.items()}
