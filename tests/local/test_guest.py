"""The local judge beside an app: its order, its memory and its backlog."""

import asyncio
import logging
import subprocess
import sys

from scorekit import Scorekit
from scorekit.scorers import toxicity
from tests.support.live import eventually, run_python, scores_of, write_app

APP = """
from scorekit.scorers import toxicity

@kit.agent(scorers=[toxicity(), toxicity(name="again")])
def agent(number):
    return f"Ferry {number} leaves at nine."
"""
SERVE = """
import sys, app
for line in sys.stdin:
    app.agent(line)
    assert app.kit.flush(120)
    print("onnxruntime" in sys.modules, flush=True)
"""


async def test_questions_finish_in_the_order_in_which_they_came():
    scorer, finished = toxicity(), []

    async def score(number):
        await scorer.ascore(output=f"Ferry {number} leaves at nine. " * 6)
        finished.append(number)

    await score(-1)
    await asyncio.gather(*map(score, range(24)))
    assert max(abs(place - number) for place, number in enumerate(finished[1:])) <= 8


def test_one_process_holds_the_models_and_another_takes_over_when_it_dies(db, processes):
    write_app(db, APP)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes += [subprocess.Popen([sys.executable, "-c", SERVE], **pipes) for _ in range(2)]

    numbers = iter(range(5))

    def holds_models_after_a_run(process):
        print(next(numbers), file=process.stdin, flush=True)
        return process.stdout.readline().strip()

    assert list(map(holds_models_after_a_run, processes * 2)) == ["True", "False"] * 2
    processes[0].kill()
    assert holds_models_after_a_run(processes[1]) == "True"
    with Scorekit(db) as kit:
        assert [score.status for score in kit.scores()] == ["scored"] * 10


def test_a_scorer_that_the_holder_lacks_is_not_kept_waiting(tmp_path, kit):
    kit.agent(lambda _: "Hello.", name="first", scorers=[toxicity()])("?")
    assert kit.flush(120)
    with Scorekit(tmp_path / "scores.db") as other:
        other.agent(lambda _: "Hello.", name="second", scorers=[toxicity()])("?")
        assert len(scores_of(other)) == 2


def test_a_backlog_is_said_once_with_a_rate_that_it_could_sustain(kit, caplog, monkeypatch):
    monkeypatch.setattr("scorekit.live.guest._WATCH_FOR", 1)
    monkeypatch.setattr("scorekit.live.worker._UPKEEP_EVERY", 0.5)
    agent = kit.agent(lambda n: f"Ferry {n} leaves at nine. " * 10, name="busy", scorers=[toxicity().sampled(0.5)])
    numbers = iter(range(10**9))

    def said():
        for _ in range(20):
            agent(next(numbers))
        return [record.message for record in caplog.records if record.levelno == logging.WARNING]

    (message,) = eventually(said, timeout=120)
    rate = float(message.partition(".sampled(")[2].partition(") on toxicity")[0])
    assert 0 < rate < 0.25
    scored = len(kit.scores(limit=None))
    eventually(lambda: said() and len(kit.scores(limit=None)) > scored + 15, timeout=120)
    assert said() == [message]


def test_under_gevent_other_greenlets_run_while_a_model_does():
    done = run_python("""
        from gevent import monkey; monkey.patch_all()
        import gevent
        from scorekit.scorers import toxicity

        scorer = toxicity()
        scorer.score(output="Hello.")
        scoring, turns = gevent.spawn(scorer.score, output="The ferry is late. " * 100), 0
        while not scoring.ready():
            gevent.sleep(0.001)
            turns += 1
        print(scoring.value.value, turns > 100)
    """)
    assert done.stdout.split() == ["0.0", "True"], done.stderr
