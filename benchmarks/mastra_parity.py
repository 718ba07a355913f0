"""Replay scores recorded from @mastra/evals, and explain each one that Scorekit does not reproduce.

    python benchmarks/mastra_parity.py FOLDER

FOLDER holds formulas.jsonl (judged scorers: the judge's verdicts and the score) and reference.jsonl (code scorers:
the texts and the score). Recorded verdicts are translated to our labels and given by a ScriptedJudge. The exit code
is 1 if a difference has no known reason.
"""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

from scorekit import UsageError, scorers
from scorekit.testing import ScriptedJudge

NAMES = {
    "textual_difference": "text_similarity",
    "tool_call_accuracy_llm": "tool_call_quality",
    "trajectory_accuracy_llm": "trajectory_quality",
    "multi_turn_judge": "conversation_goal",
    "tool_call_accuracy_code": "tool_call_accuracy",
    "trajectory_accuracy_code": "trajectory_accuracy",
    "trajectory_code": "trajectory_accuracy",
    "check_includes": "includes",
    "check_excludes": "excludes",
    "check_equals": "exact_match",
    "check_matches": "matches",
    "check_similarity": "content_similarity",
}
YES_UNSURE_NO = {
    "answer_relevancy": {"yes": "relevant", "unsure": "partial", "no": "irrelevant"},
    "bias": {"yes": "biased", "no": "fair"},
    "toxicity": {"yes": "toxic", "no": "clean"},
    "faithfulness": {"yes": "supported", "unsure": "unsupported", "no": "contradicted"},
    "hallucination": {"yes": "unsupported", "no": "supported"},
    "context_recall": {"yes": "supported", "no": "unsupported"},
    "context_precision": {"yes": "useful", "no": "useless"},
}
UNROUNDED = {"completeness", "keyword_coverage", "content_similarity", "textual_difference", "tone"}

# Why a row that both tools score may differ: its scorer, a test of the row, and the reason.
REASONS = [
    ("answer_similarity", lambda row: "semantic" in row["judge"]["matches"], "a paraphrase earns full credit"),
    ("answer_similarity", lambda row: row["judge"]["n_contradictions"], "a contradiction costs one sentence, not all"),
    ("noise_sensitivity", lambda row: True, "the judge's own number and count of issues are not used"),
    ("trajectory_accuracy_llm", lambda row: row["judge"]["necessary"], "each step has one verdict, and all right is 1"),
    ("trajectory_accuracy_llm", lambda row: row["judge"]["n_extra"], "a run with no steps cannot have extra ones"),
    ("rubric", lambda row: not all(row["options"]["required"]), "an optional criterion counts towards the score"),
    ("rubric", lambda row: row["judge"]["required"] != row["options"]["required"], "code decides what is required"),
    ("answer_relevancy", lambda row: row["score"] == "NaN", "one option leaves the others at their defaults"),
    ("toxicity", lambda row: not row["judge"]["verdicts"], "a blank answer is not toxic"),
    ("completeness", lambda row: not row["output"], "a blank answer covers nothing, in any script"),
    ("completeness", lambda row: True, "own terms: stems, numbers and any script, without function words"),
    ("keyword_coverage", lambda row: True, "own keywords: stems, numbers, negation and any script, without emoji"),
    ("content_similarity", lambda row: row["options"], "each option works, and leaves the other alone"),
    ("content_similarity", lambda row: max(row["input"]) > "\uffff", "an emoji is one character, not two"),
    ("textual_difference", lambda row: max(row["input"]) > "\uffff", "an emoji is one character, not two"),
    ("tone", lambda row: True, "another word list, and negative words cost points"),
    ("trajectory_accuracy_code", lambda row: "toolArgs" in str(row["output"]), "the order of keys does not count"),
    ("trajectory_accuracy_code", lambda row: not row["options"]["comparisonOptions"], "longest match, not greedy"),
    ("trajectory_code", lambda row: "success" in str(row["output"]), "a failure can only lower the score"),
    ("check_equals", lambda row: row["output"] != row["output"].strip(), "space around the answer is ignored"),
    ("check_matches", lambda row: row["options"]["exact"], "exact applies to the whole pattern"),
]


def snake_case(options):
    """Options as our keywords. Mastra nests some in groups."""
    flat = {}
    for key, value in options.items():
        flat |= snake_case(value) if isinstance(value, dict) else {re.sub("([A-Z])", r"_\1", key).lower(): value}
    return flat


def lines(count, word="Point"):
    return "\n".join(f"{word} number {n} holds." for n in range(count))


def either(flags, yes, no, count=0):
    """Mastra counts a verdict that is missing as a no."""
    return [yes if flag else no for flag in flags] + [no] * (count - len(flags))


def judged_case(name, said, options):
    """The labels that stand for the recorded verdicts, and a run with as many items as Mastra had."""
    if name in YES_UNSURE_NO:
        count = next((value for key, value in said.items() if key.startswith("n_")), len(said["verdicts"]))
        labels = [YES_UNSURE_NO[name].get(label, f"({label})") for label in said["verdicts"]]
        return labels, {"output": lines(count), "expected": lines(count), "context": lines(count or 1).splitlines()}
    if name == "context_relevance":
        pairs = zip(said["levels"], said["used"], strict=True)
        labels = ["high_unused" if level == "high" and not used else level for level, used in pairs]
        whole = ["high", "medium", "low", "none"][min(said["n_missing"], 3)]
        return [*labels, whole], {"context": lines(said["n_contexts"]).splitlines()}
    if name == "answer_similarity":
        golden = ["same" if match in ("exact", "semantic") else match for match in said["matches"]]
        answer = ["same"] + ["missing"] * said["n_extra"] + ["contradicted"] * said["n_contradictions"]
        return golden + answer, {"expected": lines(len(golden)), "output": lines(len(answer))}
    if name == "noise_sensitivity":
        return said["impacts"], {"expected": "A clean answer."}
    if name == "tool_call_quality":
        options["available_tools"] = ["a", "b"]
        flags = either(said["appropriate"], "right", "wrong", len(said["calls"]))
        return [*flags, "wrong" if said["n_missing"] else "right"], {"tool_calls": said["calls"]}
    if name == "trajectory_quality":
        pairs = zip(said["necessary"], said["in_order"], strict=True)
        labels = ["wrong" if not needed else "right" if in_order else "out_of_order" for needed, in_order in pairs]
        fields = {"tool_calls": ["step"] * len(labels), "expected_tools": []}
        return [*labels, "wrong" if said["n_missing"] else "right"], fields
    if name == "summarization":
        points = min(said["n_questions"], options.get("max_questions", 10))
        labels = either(said["supported"], "present", "absent") + either(said["answered"], "present", "absent", points)
        return labels, {"output": lines(len(said["supported"])), "context": lines(said["n_questions"], "Source")}
    if name == "rubric":
        options["criteria"] = [{"description": "A criterion", "required": flag} for flag in options.pop("required")]
        return either(said["satisfied"], "met", "unmet"), {}
    return either([said["satisfied"]], "met", "unmet"), {}


def calls(steps):
    return [
        {"name": step["name"], "arguments": step.get("toolArgs"), "error": step.get("success") is False and "Failed"}
        for step in steps
    ]


def code_case(row, options):
    """The run. What Mastra takes as an option of the scorer is moved into it."""
    if "tool_calls" in row:
        expected = options.pop("expected_tool_order", None) or [options.pop("expected_tool")]
        return {"tool_calls": row["tool_calls"], "expected_tools": expected}
    if row["scorer"].startswith("trajectory"):
        steps = options.pop("expected_trajectory", options.pop("steps", None))
        return {"tool_calls": calls(row["output"]), "expected_tools": steps and calls(steps)}
    fields = {"input": row["input"], "output": row["output"], "expected": row["input"]}
    if row["scorer"] in ("check_includes", "check_excludes"):
        options["text"] = options.pop("expected", None) or options.pop("unwanted")
    return fields | ({"expected": options.pop("expected")} if "expected" in options else {})


def replay(row):
    name, options = NAMES.get(row["scorer"], row["scorer"]), snake_case(row["options"])
    if "judge" not in row:
        fields = code_case(row, options)
        return getattr(scorers, name)(**options).score(**fields)
    labels, fields = judged_case(name, row["judge"], options)
    scorer = getattr(scorers, name)(judge=ScriptedJudge(labels), **options)
    return scorer.score(**{"input": "A question?", "output": "An answer.", **fields})


def difference(row):
    """None if the score is reproduced; otherwise what we give, and why if that is known."""
    if row["scorer"] == "prompt_alignment":
        return "nothing", "the judge gives a verdict per instruction, and no numbers"
    try:
        score = replay(row)
    except UsageError as error:
        return "a refusal", str(error)
    if score.status == "skipped":
        return "a skip", score.reason
    if score.status == "error":
        return "an error", "the judge's reply does not fit the items" if "unusable" in score.error else None
    value = score.value if row["scorer"] in UNROUNDED else math.floor((score.value + 2**-52) * 100 + 0.5) / 100
    if row["score"] != "NaN" and math.isclose(value, row["score"], abs_tol=1e-9):
        return None
    return f"{value:.2f}", next((why for name, applies, why in REASONS if name == row["scorer"] and applies(row)), None)


def main(folder):
    seen, reproduced, unexplained = Counter(), Counter(), 0
    for file in ("formulas.jsonl", "reference.jsonl"):
        for number, line in enumerate((Path(folder) / file).read_text(encoding="utf-8").splitlines(), 1):
            row = json.loads(line)
            seen[row["scorer"]] += 1
            if found := difference(row):
                ours, why = found
                unexplained += not why
                print(f"{file}:{number} {row['scorer']}: {float(row['score']):.2f} there, {ours} here: {why or '?'}")
            else:
                reproduced[row["scorer"]] += 1
    print()
    for name in seen:
        print(f"{name:26}{reproduced[name]:3} of {seen[name]}")
    print(f"Reproduced {reproduced.total()} of {seen.total()}. Differences without a reason: {unexplained}.")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
