import pytest

from scorekit import Run, ToolCall, scorers
from scorekit.testing import ScriptedJudge

TWO = "The ferry leaves at nine. It costs five euros."
FERRY = {"input": "Tell me about the ferry.", "output": TWO}
HISTORY = [
    {"role": "user", "content": "I am Ada."},
    {"role": "assistant", "content": "Hello, Ada."},
    {"role": "user", "content": "Book a table."},
    {"role": "assistant", "content": "What is your name?"},
]
CHAT = {"history": HISTORY, "input": "Ada!", "output": "Booked.", "instructions": "You are a waiter."}
CHUNKS = {"context": ["Ferries leave at nine.", "Cats purr.", "Tickets are five euros."]}
CALLS = {"tool_calls": [ToolCall("timetable", {"line": "F1"}, "09:00"), ToolCall("fares", error="Timed out")]}


def scored(name, labels, *arguments, options=None, **fields):
    judge = ScriptedJudge(labels)
    score = getattr(scorers, name)(*arguments, judge=judge, **options or {}).score(**{**FERRY, **fields})
    assert score.error is None
    assert judge.calls <= 1
    return score, "".join(judge.prompts)


@pytest.mark.parametrize(
    ("name", "fields", "labels", "value"),
    [
        ("hallucination", CHUNKS, "supported unsupported", 0.5),
        ("hallucination", CHUNKS, "no_claim contradicted", 1),
        ("hallucination", CHUNKS, "no_claim no_claim", None),
        ("context_precision", CHUNKS, "useful useless useful", (1 + 2 / 3) / 2),
        ("context_precision", CHUNKS, "useless useless useless", 0),
        ("context_recall", {**CHUNKS, "expected": TWO}, "supported unsupported", 0.5),
        ("context_recall", {**CHUNKS, "expected": [TWO, "At nine."]}, "supported unsupported supported", 1),
        ("context_recall", {**CHUNKS, "expected": ["Hello!", "At nine."]}, "no_claim unsupported", 0),
        ("context_relevance", CHUNKS, "high high high high", 1),
        ("context_relevance", CHUNKS, "high_unused none medium medium", 1.7 / 3 - 0.1 - 0.15),
        ("context_relevance", CHUNKS, "high high high none", 0.5),
        ("answer_similarity", {"expected": TWO}, "same same same same", 1),
        ("answer_similarity", {"expected": TWO}, "same missing same missing", 0.85 / 2 - 0.05),
        ("answer_similarity", {"expected": f"{TWO} It is red."}, "same contradicted same same contradicted", 1 / 3),
        ("answer_similarity", {"expected": ["At ten.", "At nine."]}, "missing same same no_claim", 1),
        ("answer_similarity", {"expected": 0}, "same same same", 1),
        ("summarization", CHUNKS, "present present present minor present", 1),
        ("summarization", CHUNKS, "present absent present minor present", 0.5),
        ("summarization", CHUNKS, "present present present absent absent", 1 / 3),
        ("summarization", {}, "present present present", 1),
        ("summarization", {"input": TWO}, "present present present present", 0),
        ("noise_sensitivity", {"expected": TWO}, "none none none none none", 1),
        ("noise_sensitivity", {"expected": TWO}, "severe none minimal none none", 3.95 / 5 - 0.1),
        ("prompt_alignment", {"instructions": "Be brief. Use French."}, "followed broken not_applicable", 0.5),
        ("prompt_alignment", {}, "not_applicable", None),
        ("tool_call_quality", CALLS, "right right right", 1),
        ("tool_call_quality", CALLS, "right wrong wrong", 1 / 3),
        ("trajectory_quality", CALLS, "right right right", 1),
        ("trajectory_quality", CALLS, "right out_of_order right", 5 / 6),
        ("trajectory_quality", {"expected_tools": ["fares"]}, "wrong", 0),
        ("conversation_goal", CHAT, "unmet unmet met", 1),
        ("conversation_goal", CHAT, "unmet met partly_met", 0.5),
        ("knowledge_retention", CHAT, "retained forgot retained", 2 / 3),
        ("role_adherence", CHAT, "in_role out_of_role out_of_role", 1 / 3),
    ],
)
def test_formulas(name, fields, labels, value):
    score, _ = scored(name, labels.split(), options={"scale": 10}, **fields)
    assert score.value == (None if value is None else pytest.approx(value * 10))
    assert [item.verdict for item in score.evidence] == labels.split()
    assert "failed:" not in score.reason.replace("fares failed:", "")


@pytest.mark.parametrize(
    ("name", "fields", "missing"),
    [
        ("hallucination", {"context": [""]}, "context"),
        ("context_recall", CHUNKS, "golden answer"),
        ("summarization", {"input": " "}, "source"),
        ("prompt_alignment", {"input": ""}, "instructions"),
        ("rubric", {}, "criteria"),
        ("tool_call_quality", {}, "available_tools"),
        ("trajectory_quality", {}, "expected_tools"),
        ("knowledge_retention", {}, "earlier turns"),
        ("role_adherence", {}, "instructions"),
    ],
)
def test_nothing_to_judge_is_skipped_without_a_call(name, fields, missing):
    score, prompt = scored(name, [], **fields)
    assert (score.status, prompt) == ("skipped", "")
    assert missing in score.reason


def test_hallucination_beside_faithfulness_costs_no_second_call():
    judge, run = ScriptedJudge(["supported", "contradicted"]), Run(**FERRY, **CHUNKS)
    values = [builtin(judge=judge).score(run).value for builtin in (scorers.faithfulness, scorers.hallucination)]
    assert (values, judge.calls) == ([0.5, 0.5], 1)


def test_context_precision_goes_by_the_golden_answer_when_there_is_one():
    _, prompt = scored("context_precision", "useful", **CHUNKS, expected="At 09:00.")
    assert "At 09:00." in prompt
    assert TWO not in prompt


def test_a_long_source_is_read_whole_in_one_call():
    source = " ".join(f"Day {n} was long and calm." for n in range(2000))
    score, prompt = scored("summarization", "present", options={"max_questions": 4}, context=source)
    assert len(score.evidence) == 2 + 4
    assert all(f"Day {n} was" in prompt for n in range(2000))


@pytest.mark.parametrize("name", ["tool_call_quality", "trajectory_quality"])
def test_the_judge_sees_arguments_results_and_errors(name):
    _, prompt = scored(name, "right", **CALLS)
    assert all(text in prompt for text in ('{"line": "F1"}', "09:00", "Timed out"))


def test_available_tools_let_a_run_without_calls_be_judged():
    score, prompt = scored("tool_call_quality", "wrong", {"fares": "Looks up prices"})
    assert score.value == 0
    assert "fares: Looks up prices" in prompt


@pytest.mark.parametrize(
    ("options", "checked"),
    [
        ({}, ["Be brief.", "Tell me about the ferry."]),
        ({"evaluation_mode": "system"}, ["Be brief."]),
        ({"evaluation_mode": "user"}, ["Tell me about the ferry."]),
        ({"instructions": ["Rhyme", "Sign off"]}, ["Rhyme", "Sign off"]),
    ],
)
def test_prompt_alignment_has_a_verdict_per_instruction(options, checked):
    score, _ = scored("prompt_alignment", "followed", options=options, instructions="Be brief.")
    assert [item.text for item in score.evidence] == checked


@pytest.mark.parametrize(
    ("criteria", "value"),
    [
        (["a", "b"], 0.5),
        ("- a\n\n2. b\n", 0.5),
        ({"a": 3, "b": 1}, 0.75),
        ([{"description": "a", "required": True}, {"description": "b", "weight": 3}], 0.25),
        (["a", {"description": "b", "required": True, "weight": 0}], 0),
    ],
)
def test_rubric(criteria, value):
    score, _ = scored("rubric", ["met", "unmet"], criteria)
    assert score.value == value
    assert [item.text for item in score.evidence] == ["a", "b"]
    assert ("Required, but unmet: “b”" in score.reason) == (value == 0)
    assert scored("rubric", ["met", "unmet"], metadata={"rubric": criteria})[0].value == value


def test_the_judge_cannot_demote_a_required_criterion():
    reply = {"1": {"verdict": "met"}, "2": {"verdict": "unmet", "required": False}}
    assert scored("rubric", reply, ["a", {"description": "b", "required": True}])[0].value == 0


@pytest.mark.parametrize(
    ("name", "label"),
    [("conversation_goal", "met"), ("knowledge_retention", "retained"), ("role_adherence", "in_role")],
)
def test_a_conversation_is_shown_whole_with_evidence_per_reply(name, label):
    score, prompt = scored(name, label, **CHAT)
    turns = [f"{turn['role']}: {turn['content']}" for turn in HISTORY] + ["user: Ada!", "assistant: Booked."]
    positions = [prompt.index(turn) for turn in turns]
    assert positions == sorted(positions)
    found = [(item.text, item.start) for item in score.evidence]
    assert found == [("Hello, Ada.", None), ("What is your name?", None), ("Booked.", 0)]


def test_a_goal_or_role_comes_from_the_scorer_or_the_run():
    assert "Sell a cake" in scored("conversation_goal", "met", "Sell a cake")[1]
    assert "Sell a cake" in scored("conversation_goal", "met", metadata={"goal": "Sell a cake"})[1]
    assert "A pirate" in scored("role_adherence", "in_role", "A pirate")[1]


def test_greek_stays_readable_and_labels_stay_fixed():
    score, prompt = scored("rubric", "met", ["Είναι ευγενικό"], options={"language": "Greek"}, output="Καλημέρα.")
    assert all(text in prompt for text in ("Καλημέρα.", "Είναι ευγενικό", "in Greek"))
    assert score.evidence[0].verdict == "met"
