import json

from autoevals import LLMClassifier
from openai import OpenAI

from benchmarks.peers import workload

# Without a client of its own it would call a remote gateway. Calls in sequence cost it the least CPU.
polite = LLMClassifier(
    "polite", workload.QUESTION + " {{output}}", {"yes": 1, "no": 0}, model="gpt-4o", client=OpenAI()
)


def judge(cases: list[dict[str, str]]) -> None:
    assert all(polite.eval(case["output"]).score == 1 for case in cases)


print(json.dumps({"judge": workload.cpu_each(judge, workload.JUDGED_CASES)}))
