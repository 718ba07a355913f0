import asyncio
import hashlib
import json
import os
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scorekit.core.concurrency import Executor, PerProcess
from scorekit.core.errors import UsageError
from scorekit.core.score import Evidence
from scorekit.judges.judge import Judge, Question
from scorekit.judges.local.rules import WEIGHTS, logistic, read_weights
from scorekit.judges.local.runtime.encoders import Encoders
from scorekit.judges.local.runtime.models import MODELS
from scorekit.judges.tab import Tab

if TYPE_CHECKING:
    from scorekit.judges.local.tasks.task import Task

_MOST_THREADS = 4
_REVISION = 2
"""Raise this when a change to the code changes verdicts."""


class LocalJudge(Judge):
    """Judges English text with small encoder models, on this machine's CPU.

    Args:
        models: A folder that holds the models. By default SCOREKIT_MODELS, else they come from the
            Hugging Face hub on first use.
        weights: Rules fitted to your own labels, in place of the shipped ones.
    """

    name = "local"

    def __init__(self, models: str | Path | None = None, weights: str | Path = WEIGHTS) -> None:
        folder = models or os.environ.get("SCOREKIT_MODELS")
        fitted = read_weights(Path(weights))
        self.encoders = Encoders(Path(folder).expanduser().absolute() if folder else None)
        self.rules = {task: logistic(rule) for task, rule in fitted.items()}
        self.identity = f"local:{hashlib.sha256(repr((_REVISION, MODELS, fitted)).encode()).hexdigest()[:16]}"
        self._executor = PerProcess(lambda: Executor("local judge", min(os.cpu_count() or 1, _MOST_THREADS)))

    def check(self, scorer: str, task: str | None) -> None:
        if task not in self.rules:
            lack = f"does not judge {task} well enough" if task else "cannot read prompts or instructions"
            raise UsageError(
                f"{scorer!r} needs an LLM judge, because the local judge {lack}. "
                'Pass one, such as judge="openai:gpt-4o", or set SCOREKIT_JUDGE.'
            )

    async def label(self, question: Question, tab: Tab) -> list[Evidence]:
        self.check(question.task or "The question", question.task)
        texts = [item.text for item in question.items]
        request = json.dumps([self.identity, question.task, texts, dict(question.material)])
        verdicts = json.loads(await tab.once(request, partial(self._judge, question)))
        return [
            Evidence(item.text, item.start, item.end, **verdict)
            for item, verdict in zip(question.items, verdicts, strict=True)
        ]

    async def _judge(self, question: Question) -> str:
        run = self._executor.get().call
        task = await run(partial(self._read, question))
        examinations = [asyncio.ensure_future(run(partial(task.examine, n))) for n in range(len(question.items))]
        try:
            verdicts = await asyncio.gather(*examinations)
        finally:
            for examination in examinations:
                examination.cancel()
        return json.dumps([asdict(verdict) for verdict in await run(partial(task.conclude, verdicts))])

    def _read(self, question: Question) -> "Task":
        from scorekit.judges.local.tasks import TASKS

        assert question.task
        return TASKS[question.task](question, self.encoders, self.rules[question.task])
