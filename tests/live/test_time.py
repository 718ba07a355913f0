"""Neither an old backlog, a frozen process, a clock that steps nor a spent budget costs a score."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from scorekit import Scorekit, scorer
from scorekit.scorers import exact_match, toxicity, weighted
from tests.support.live import eventually, scores_of, write_app
from tests.support.mock_llm import failure, fitting_reply


def reply(number):
    return f"Reply {number}."


def test_an_old_backlog_waits_out_a_rate_limit(db, llm, clock):
    judged = toxicity(judge=llm.judge(retries=0))
    with Scorekit(db, worker=False) as kit:
        agent = kit.agent(reply, scorers=[judged])
        for number in range(60):
            agent(number)
    clock.ahead, llm.script = 7 * 3600, [*[failure(429)] * 50, fitting_reply]
    with Scorekit(db) as kit:
        kit.agent(reply, scorers=[judged])
        assert [score.status for score in scores_of(kit)] == ["scored"] * 60


def test_flush_waits_for_a_job_from_before_the_clock_stepped_back(kit, clock):
    release = threading.Event()
    kit.agent(reply, scorers=[scorer(lambda run: release.wait())])(1)
    clock.ahead = -3600
    assert kit.flush(timeout=0.3) is False
    release.set()
    assert len(scores_of(kit)) == 1


def test_a_frozen_process_does_not_time_its_scorers_out(processes):
    write_app(
        "scores.db",
        """
        import asyncio

        def blocking(run):
            open("started", "w")
            return all([time.sleep(0.05) is None for _ in range(10)])

        async def waiting(run):
            return all([await asyncio.sleep(0.05, True) for _ in range(10)])

        agent = kit.agent(lambda text: text, scorers=[scorer(blocking), scorer(waiting)])
        """,
        "scorer_timeout=3",
    )
    processes.append(app := subprocess.Popen([sys.executable, "-c", "import app; app.agent(1)"]))
    eventually(Path("started").exists)
    app.send_signal(signal.SIGSTOP)
    time.sleep(4)
    app.send_signal(signal.SIGCONT)
    assert app.wait(60) == 0
    with Scorekit("scores.db") as kit:
        assert [score.value for score in kit.scores()] == [1, 1]


@pytest.mark.parametrize("again", [Scorekit.retry, Scorekit.backfill])
def test_what_the_budget_left_out_can_be_scored_the_next_day(db, llm, clock, again):
    blend = weighted(toxicity(judge=llm.judge(price=(1000, 0))), scorer(lambda run: 1), exact_match())
    with Scorekit(db, daily_budget=1) as kit:
        agent = kit.agent(reply, scorers=[blend])
        for number in range(12):
            agent(number)
        skipped = scores_of(kit, status="skipped")
        assert 2 <= len(skipped) == 12 - len(llm.requests)
        assert "daily budget of $1" in skipped[0].reason
        clock.ahead = 86_400
        assert again(kit) == len(skipped)
        assert [score.value for score in scores_of(kit)] == [1] * 12
        assert [(row.seen, row.skipped) for row in kit.health()] == [(12, 0)]


def test_an_async_scorer_that_blocks_fails_only_that_run(kit):
    release = threading.Event()

    @scorer(timeout=1)
    async def blocking(run):
        return run.input != "hang" or release.wait(60)

    agent = kit.agent(lambda question: question, name="shop", scorers=[blocking])
    for question in ("hang", "next"):
        agent(question)
        kit.flush()
    assert [score.status for score in scores_of(kit)] == ["scored", "error"]
    release.set()
