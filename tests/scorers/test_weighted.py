import pytest

from scorekit import scorer
from scorekit.core.errors import JudgeUnavailable
from scorekit.scorers import exact_match, includes, toxicity, weighted
from scorekit.testing import ScriptedJudge

YES, NO = includes("ferry", scale=10), includes("train")
ANSWER = "The ferry is late. Deal with it. It sails at ten. Goodbye."


@pytest.mark.parametrize(
    "blend",
    [
        weighted((YES, 3), (NO, 1)),
        weighted([(YES, 3), (NO, 1)]),
        weighted({YES: 0.75, NO: 0.25}),
        weighted(YES, NO, weights=[3, 1]),
        weighted([YES, NO], weights=[3, 1]),
        weighted(YES, weighted(YES, NO)),
    ],
)
async def test_weights_and_scales(blend):
    assert blend.score(output=ANSWER).value == (await blend.ascore(output=ANSWER)).value == 0.75


def test_lower_is_better_is_turned_round_and_usage_adds_up():
    rude = toxicity(judge=ScriptedJudge(["clean", "toxic", "clean", "clean"]))
    also_rude = toxicity(judge=ScriptedJudge("toxic"), name="strict")
    score = weighted(rude, also_rude, YES, scale=12).score(output=ANSWER)
    assert score.value == pytest.approx((0.75 + 0 + 1) / 3 * 12)
    assert score.higher_is_better
    assert score.usage.calls == 2
    assert "Deal with it." in score.reason


def test_an_inverted_part_whose_judge_is_down_is_still_an_error_to_retry():
    down = toxicity(judge=ScriptedJudge(JudgeUnavailable("It is down.")))
    score = weighted(YES, down).score(output=ANSWER)
    assert (score.status, score.value) == ("error", None)
    assert "toxicity" in score.error
    assert isinstance(score.cause, JudgeUnavailable)


def test_a_part_that_raises_is_named():
    @scorer
    def colour(run):
        return run.metadata["colour"]

    assert "colour: The generate_score step failed: KeyError" in weighted(YES, colour).score(output=ANSWER).error


def test_a_skipped_part_is_left_out_and_named():
    score = weighted(YES, exact_match()).score(output=ANSWER)
    assert score.value == 1
    assert "exact_match: skipped" in score.reason
    assert weighted(exact_match(), (YES, 0)).score(output=ANSWER).status == "skipped"
