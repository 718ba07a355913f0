import asyncio
from dataclasses import dataclass, field

from scorekit.core.run import Run
from scorekit.judges.tab import Budget, ReplyCache

DEFAULT_TIMEOUT = 60.0


@dataclass(slots=True)
class Session:
    """What the caller of a scorer provides. Live scoring, experiments and direct calls differ only in this."""

    cache: ReplyCache | None = None
    budget: Budget | None = None
    repeat: int = 0
    timeout: float | None = None
    """For the code of a scorer that sets no timeout of its own."""
    loop: asyncio.AbstractEventLoop | None = None
    """Where users' async steps run. By default each scorer has a loop of its own."""
    under_way: dict[str, "asyncio.Future[None]"] = field(default_factory=dict)

    @classmethod
    def direct(cls, run: Run, scorer: str, loop: asyncio.AbstractEventLoop | None = None) -> "Session":
        replies = _OtherScorersReplies(run.scratch.setdefault("replies", {}), scorer)
        return cls(replies, loop=loop, under_way=run.scratch.setdefault("under_way", {}))


@dataclass(slots=True)
class _OtherScorersReplies:
    """Two scorers that ask the same about one Run share a call. A scorer that asks again gets a new reply."""

    replies: dict[str, tuple[str, str]]
    scorer: str

    def get(self, key: str) -> str | None:
        asker, reply = self.replies.get(key, (self.scorer, ""))
        return None if asker == self.scorer else reply

    def put(self, key: str, reply: str) -> None:
        self.replies[key] = (self.scorer, reply)
