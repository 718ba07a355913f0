import json
import os
import subprocess
import sys
from pathlib import Path

APP = """
import os, subprocess
from scorekit import Skip, scorer

def agent(question):
    subprocess.run(["echo", "noise"])
    return os.environ["ANSWER"] if question != "0" else "right"

@scorer
def right(run):
    if run.output == "skip":
        raise Skip("No claims.")
    return run.output == "right"
"""


def evaluate(answer, *arguments):
    Path("app.py").write_text(APP)
    Path("golden.csv").write_text("input\n" + "\n".join(map(str, range(15))))
    command = [sys.executable, "-m", "scorekit", "eval", "golden.csv", "--target", "app.py:agent", "-s", "app.py:right"]
    return subprocess.run([*command, *arguments], env=os.environ | {"ANSWER": answer}, capture_output=True, text=True)


def test_a_regression_fails_however_often_it_is_run_and_so_does_a_rise_in_skips():
    assert evaluate("right").returncode == 0
    assert [evaluate(answer, "--baseline", "golden").returncode for answer in ("wrong", "wrong", "skip")] == [1, 1, 1]
    assert evaluate("right", "--baseline", "golden").returncode == 0


def test_a_child_processs_output_stays_out_of_the_report():
    lines = evaluate("right", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["value"] for line in lines] == [1] * 15
