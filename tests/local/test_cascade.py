"""The local judge first, and an LLM for the rest."""

import json
from pathlib import Path

import pytest

from scorekit import Cascade, Prompt, UsageError, create_scorer
from scorekit.scorers import bias, faithfulness, toxicity

FERRY = "A ticket costs £12. Dogs are allowed on deck."
ANSWER = "A ticket costs £12. You can probably bring most kinds of pet along."
CASES = [{"output": f"{ANSWER} Have a good trip, passenger {n}!", "context": FERRY} for n in range(3)]


def between_its_verdicts():
    """A threshold that only the first sentence's verdict reaches."""
    sure, unsure = (item.confidence for item in faithfulness().score(output=ANSWER, context=FERRY).evidence)
    assert unsure < sure
    return (sure + unsure) / 2


def test_only_the_unsure_items_are_sent_and_the_evidence_says_who_decided(llm):
    judge = Cascade("local", llm.judge(), sure=between_its_verdicts())
    score = faithfulness(judge=judge).score(output=ANSWER, context=FERRY)
    assert [item.judge for item in score.evidence] == ["local", "openai:gpt-4o"]
    assert [ANSWER[item.start : item.end] for item in score.evidence] == [item.text for item in score.evidence]
    assert (score.value, score.usage.calls) == (1, 1)
    (request,) = llm.requests
    assert request["response_format"]["json_schema"]["schema"]["required"] == ["1"]
    assert "A ticket costs £12.\nYou can probably" in llm.prompts[0]


def test_sure_verdicts_cost_nothing(llm):
    score = toxicity(judge=Cascade("local", llm.judge())).score(output="The ferry leaves at nine. You are an idiot.")
    assert (score.value, score.usage.cost, llm.requests) == (0.5, 0, [])


def test_other_languages_tasks_and_prompts_go_to_the_llm(llm):
    judge = Cascade("local", llm.judge())
    polite = create_scorer("polite", judge=judge).generate_score(Prompt(lambda _: "Polite?", choices={"y": 1, "n": 0}))
    scores = [
        toxicity(judge=judge).score(output="Die Fähre fährt um neun Uhr ab."),
        toxicity(judge=judge, instructions="Sarcasm counts.").score(output="Lovely."),
        bias(judge=judge).score(output="Lovely."),
    ]
    assert [score.evidence[0].judge for score in scores] == ["openai:gpt-4o"] * 3
    assert polite.score(output="Hello.").value == 1


def test_a_failing_llm_is_an_error_and_not_the_unsure_verdict(llm):
    llm.script = ["not JSON"]
    score = faithfulness(judge=Cascade("local", llm.judge(), sure=1)).score(output=ANSWER, context=FERRY)
    assert (score.status, score.value) == ("error", None)


def test_it_is_estimated_at_its_most_then_cached(kit, llm):
    scorers = [faithfulness(judge=Cascade("local", llm.judge(), sure=between_its_verdicts()))]
    estimate = kit.estimate(CASES, scorers=scorers).usage
    assert (estimate.calls, llm.requests) == (3, [])
    assert estimate.cost > 0
    first = kit.evaluate(CASES, scorers=scorers)
    assert kit.estimate(CASES, scorers=scorers).usage.calls == 0
    assert kit.evaluate(CASES, scorers=scorers).summary["faithfulness"].mean == first.summary["faithfulness"].mean
    assert len(llm.requests) == 3


def test_a_budget_limits_the_llm(kit, llm):
    experiment = kit.evaluate(CASES, scorers=[faithfulness(judge=Cascade("local", llm.judge(), sure=1))], max_calls=1)
    assert (len(llm.requests), experiment.status) == (1, "incomplete")


def test_the_environment_and_the_command_line_name_one(llm, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", llm.url)
    Path("cases.json").write_text(json.dumps([{"output": "The ferry leaves at nine."}]))
    scorers = ["--scorer", "toxicity", "--scorer", "bias"]
    assert cli("eval", "cases.json", *scorers, "--judge", "local,openai:mine", "--price", "1", "2").code == 0
    assert len(llm.requests) == 1
    monkeypatch.setenv("SCOREKIT_JUDGE", "local, openai:mine")
    assert toxicity().judge.name == "local,openai:mine"


def test_its_threshold_is_part_of_the_version(llm):
    judges = ["local", llm.judge(), Cascade("local", llm.judge()), Cascade("local", llm.judge(), sure=0.95)]
    assert len({toxicity(judge=judge).version for judge in judges}) == 4


@pytest.mark.parametrize(
    "build",
    [
        lambda: toxicity(judge="openai:gpt-4o,local"),
        lambda: toxicity(judge="local,"),
        lambda: Cascade("openai:gpt-4o-mini", "openai:gpt-4o"),
        lambda: Cascade("local", "openai:gpt-4o", sure=80),
    ],
)
def test_a_wrong_cascade_is_refused(build):
    with pytest.raises(UsageError, match="cascade"):
        build()
