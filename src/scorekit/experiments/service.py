"""A kit's experiments: starting, resuming and finding them."""

import asyncio
import concurrent.futures
import logging
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scorekit.core.background import BackgroundLoop, PerProcess
from scorekit.core.errors import UsageError, did_you_mean
from scorekit.core.redaction import Redact
from scorekit.core.run import new_id
from scorekit.experiments import work
from scorekit.experiments.agent import Agent, Player
from scorekit.experiments.agent_version import agent_version
from scorekit.experiments.budget import unknown_price
from scorekit.experiments.datasets import Data, read_cases
from scorekit.experiments.estimate import Estimate, estimate
from scorekit.experiments.experiment import Experiment
from scorekit.experiments.options import Options
from scorekit.experiments.owner import this_process
from scorekit.experiments.runner import Runner
from scorekit.pipeline.scorer import Scorer, distinct_scorers
from scorekit.store.database import Database
from scorekit.store.experiments import Header, Headers
from scorekit.store.replies import Replies

log = logging.getLogger("scorekit")

_TARGET_CALLS_AT_ONCE = 8


@dataclass
class Plan:
    """An experiment that is checked and ready to start."""

    name: str
    tasks: Iterator[work.Task]
    scorers: list[Scorer[Any, Any]]
    options: Options
    identity: dict[str, Any]
    """With the scorers, what must be the same for an experiment to resume."""
    agent: Agent | None = None
    unfinished: str | None = None


class Experiments:
    def __init__(self, database: Database, redact: Redact | None, scorer_timeout: float) -> None:
        self._database, self._redact, self._scorer_timeout = database, redact, scorer_timeout
        self._headers = Headers(database)
        # One loop for all evaluations, since an agent's HTTP client stays bound to the first that it meets.
        self._loop = PerProcess(lambda: BackgroundLoop("scorekit targets"))

    def plan(self, data: Data, agent: Agent | None, scorers: Any, options: Options) -> Plan:
        scorers = _checked(scorers, options)
        dataset = read_cases(data, columns=options.columns, has_target=agent is not None)
        identity = {
            "size": len(dataset),
            "repeats": options.repeats,
            "target": agent and agent.name,
            "source": [dataset.fingerprint, agent and agent_version(agent.source)],
        }
        name = options.name or (Path(data).stem if isinstance(data, str | os.PathLike) else "experiment")
        return Plan(
            name, work.from_dataset(dataset, options.repeats, agent is not None), scorers, options, identity, agent
        )

    def plan_rescoring(self, stored: Experiment | str, scorers: Any, options: Options) -> Plan:
        stored = self.find(stored) if isinstance(stored, str) else stored
        if options.repeats != 1 or options.columns:
            raise UsageError("Rescoring keeps an experiment's cases and repeats. Leave out repeats and columns.")
        identity = {"size": stored.size, "repeats": stored.repeats, "target": stored.target, "source": [stored.id]}
        tasks = work.from_stored_runs(stored)
        plan = Plan(options.name or stored.name, tasks, _checked(scorers, options), options, identity)
        if stored.status != "complete" and not stored.results.has_runs_of(stored.size * stored.repeats):
            plan.unfinished = f"The experiment that it rescores lacks some replies. {stored.stopped}"
        return plan

    def run(self, plan: Plan) -> Experiment:
        runner = self._runner(plan, None)
        ended = runner.start()
        try:
            return ended.result()
        finally:
            runner.interrupt()
            concurrent.futures.wait([ended])

    async def arun(self, make_plan: Callable[[], Plan]) -> Experiment:
        loop = asyncio.get_running_loop()
        runner = await asyncio.to_thread(lambda: self._runner(make_plan(), loop))
        ended = asyncio.wrap_future(runner.start())
        try:
            return await asyncio.shield(ended)
        finally:
            runner.interrupt()
            await asyncio.wait([ended])

    def estimate(self, plan: Plan) -> Estimate:
        replies = Replies(self._database) if plan.options.cache else None
        return estimate(plan.tasks, plan.identity["size"], plan.scorers, bool(plan.agent), replies, self._redact)

    def find(self, name_or_id: str) -> Experiment:
        for experiment in self.newest(1, named=name_or_id):
            return experiment
        hint = did_you_mean(name_or_id, set(self._headers.names()))
        raise UsageError(f"There is no experiment {name_or_id!r} in {self._database.name}. {hint}")

    def baseline(self, name_or_id: str) -> Experiment:
        """The latest that is complete, scored something and was not rejected, if there is one."""
        for each in self.newest(named=name_or_id):
            has_values = each.status == "complete" and any(summary.scored for summary in each.summary.values())
            if has_values and not each.header.data.get("rejected"):
                return each
        return self.find(name_or_id)

    def reject(self, experiment: Experiment) -> None:
        """It failed against an earlier one of its own name. As the next baseline, it would pass a second try."""
        header = experiment.header
        self._headers.take_over(header, header._replace(data=header.data | {"rejected": True}))

    def newest(self, limit: int | None = None, offset: int = 0, *, named: str | None = None) -> list[Experiment]:
        return [Experiment(self._database, header) for header in self._headers.newest(limit, offset, named=named)]

    def count(self) -> int:
        return len(self._headers.names())

    def _runner(self, plan: Plan, loop: asyncio.AbstractEventLoop | None) -> Runner:
        options, player = plan.options, None
        experiment, tasks = self._open(plan)
        if plan.agent:
            at_once = int(options.concurrency or _TARGET_CALLS_AT_ONCE)
            player = Player(plan.agent, loop or self._loop.get().loop, at_once, options.timeout)
        settings = (options, self._redact, self._scorer_timeout, loop, plan.unfinished)
        return Runner(experiment, tasks, plan.scorers, player, *settings)

    def _open(self, plan: Plan) -> tuple[Experiment, Iterator[work.Task]]:
        """The name's latest experiment if it is this one left unfinished, and else a new one."""
        identity = plan.identity | {"scorers": list(map(_described, plan.scorers))}
        data = identity | {"owner": this_process(), "has_turns": False}
        for latest in self.newest(1, named=plan.name) if plan.options.resume else ():
            if latest.status == "incomplete" and all(latest.header.data[key] == identity[key] for key in identity):
                header = latest.header._replace(status="running", data=data | {"has_turns": latest.has_turns})
                if self._headers.take_over(latest.header, header):
                    log.warning("Resuming %r. To start afresh, pass --no-resume or resume=False.", plan.name)
                    experiment = Experiment(self._database, header)
                    return experiment, work.resumed(plan.tasks, experiment)
        header = Header(new_id()[:20], plan.name, time.time(), "running", data)
        self._headers.add(header)
        return Experiment(self._database, header), plan.tasks


def _checked(given: Any, options: Options) -> list[Scorer[Any, Any]]:
    scorers = distinct_scorers(given, "The evaluation")
    if not scorers:
        raise UsageError("An evaluation needs a scorer. Pass scorers=[...], or on the command line -s NAME.")
    for judge in (scorer.judge for scorer in scorers if scorer.judge and options.max_cost is not None):
        if (prices := getattr(judge, "prices", None)) and prices.cost(1, 1) is None:
            raise UsageError(unknown_price(judge.name))
    return scorers


def _described(scorer: Scorer[Any, Any]) -> dict[str, Any]:
    return {"scorer": scorer.name} | {name: getattr(scorer, name) for name in ("version", "scale", "higher_is_better")}
