import os
import subprocess
import sys

from scorekit import Scorekit, compare
from tests.support.postgres import free_port


def demo(*arguments, **environment):
    command = [sys.executable, "-m", "scorekit", "demo", "--no-serve", *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_with_no_key_it_shows_good_and_bad_scores_and_finds_the_regression():
    result = demo()
    assert result.returncode == 0, result.stderr
    assert "free helmet" in result.stdout
    with Scorekit("scorekit-demo.db") as kit:
        for name in ("faithfulness", "answer_relevancy"):
            scores = kit.scores(scorer=name)
            assert min(score.value for score in scores) < max(score.value for score in scores) == 1
            assert all(score.evidence for score in scores)
        assert compare(kit.experiment("support"), kit.experiment("support_v2")).regressed


def test_an_llm_can_answer_and_judge(llm):
    result = demo("--model", "openai:writer", SCOREKIT_JUDGE="openai:judge", OPENAI_BASE_URL=llm.url)
    assert (result.returncode, "bias" in result.stdout) == (0, True)
    assert {request["model"] for request in llm.requests} == {"writer", "judge"}


def test_a_judge_that_is_down_is_reported():
    result = demo(SCOREKIT_JUDGE="openai:judge", OPENAI_BASE_URL=f"http://127.0.0.1:{free_port()}/v1")
    assert (result.returncode, "cannot be reached" in result.stderr) == (3, True)
