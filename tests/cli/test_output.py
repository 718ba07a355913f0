import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from scorekit import annotate
from scorekit.scorers import did_not_call
from tests.support.live import brief, scores_of

SCOREKIT = [sys.executable, "-m", "scorekit"]
SEEN = """
from scorekit import scorer
@scorer
def seen(run): return len(run.history) == 2 and run.instructions == "=Be kind." and run.metadata == {"n": 1}
"""


@pytest.mark.parametrize("file", ["runs.csv", "runs.jsonl"])
def test_an_export_scores_the_same_when_read_back(kit, cli, file):
    @kit.agent(scorers=[did_not_call("refund"), brief])
    def agent(question):
        history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
        calls = [{"name": "refund", "arguments": {"order": 7}, "result": "done"}] if question == "42" else []
        annotate(tool_calls=calls, history=history, instructions="=Be kind.", metadata={"n": 1})
        if question == "crash":
            raise OSError("down")
        return {"42": "=1+1", "[1]": {"a": [1, "é"]}, "null": " 007 "}.get(question, "")

    for question in ("42", "[1]", "null", "blank"):
        agent(question)
    with pytest.raises(OSError, match="down"):
        agent("crash")
    live = scores_of(kit)
    Path("mine.py").write_text(SEEN + "@scorer\ndef brief(run): return len(run.output_text) < 10")
    assert cli("export", file, "--db", "scores.db").code == 0
    scorers = ["-s", 'did_not_call("refund")', "-s", "mine.py:brief", "-s", "mine.py:seen"]
    cli("eval", file, *scorers, "--name", "again", "--db", "scores.db")
    again = list(kit.experiment("again").scores)

    def essence(scores):
        return sorted((s.run.id, s.scorer, s.value, repr(s.run.input), repr(s.run.output)) for s in scores)

    assert essence(score for score in again if score.scorer != "seen") == essence(live)
    assert [score.value for score in again if score.scorer == "seen" and not score.run.error] == [1] * 4


def test_an_export_to_a_terminal_holds_no_escape_character(kit):
    kit.agent(lambda question: "\x1b[2Jgone\x9b", name="shop", scorers=[brief])("\x1b]0;title\x07")
    kit.flush()
    for form in ("csv", "jsonl"):
        screen, terminal = pty.openpty()
        subprocess.run([*SCOREKIT, "export", "--format", form, "--db", "scores.db"], stdout=terminal, check=True)
        shown = os.read(screen, 100_000).decode()
        assert "gone" in shown
        assert not set(shown) & set("\x1b\x07\x9b")


def test_markdown_is_utf8_whatever_the_locale():
    Path("cases.jsonl").write_text(json.dumps({"input": "Café 東京", "output": "é", "expected": "e…"}))
    command = [*SCOREKIT, "eval", "cases.jsonl", "-s", "exact_match", "--format", "markdown"]
    result = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert "Café 東京" in result.stdout.decode()


def test_ctrl_c_again_and_again_shows_no_traceback(processes):
    Path("app.py").write_text("import time\ndef agent(question):\n    print('asked', flush=True)\n    time.sleep(600)")
    Path("cases.csv").write_text("input,expected\n1,1\n")
    command = [*SCOREKIT, "eval", "cases.csv", "--target", "app.py:agent", "-s", "exact_match"]
    processes.append(process := subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
    next(line for line in process.stderr if "asked" in line)
    for _ in range(3):
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.01)
    assert "Traceback" not in process.stderr.read()
    assert process.wait(60) in (130, -signal.SIGINT)


def test_a_judge_that_passes_what_people_failed_has_missed_it(cli):
    rows = ["1,pass"] * 6 + ["0,fail"] * 6 + ["1,fail"] * 3
    Path("labels.csv").write_text("input,output,label\n" + "".join(f"Q{n},{row}\n" for n, row in enumerate(rows)))
    Path("mine.py").write_text("from scorekit import scorer\n@scorer\ndef value(run): return float(run.output)\n")
    lines = cli("calibrate", "labels.csv", "-s", "mine.py:value", "--label", "label").out.splitlines()
    assert next(line for line in lines if "half of the scale" in line).split()[-2:] == ["3", "0"]
