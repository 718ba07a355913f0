import json

from pydantic_ai.models import infer_model
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected, Evaluator, LLMJudge
from pydantic_evals.online import OnlineEvalConfig, OnlineEvaluator

from benchmarks.peers import workload


async def saved_output(case: dict[str, str]) -> str:
    return case["output"]


def evaluate(cases: list[dict[str, str]], using: Evaluator) -> None:
    rows = [Case(inputs=case, expected_output=case["expected"]) for case in cases]
    dataset = Dataset(name="cases", cases=rows, evaluators=[using])
    report = dataset.evaluate_sync(saved_output, max_concurrency=workload.AT_ONCE, progress=False)
    assert sum(len(case.assertions) for case in report.cases) == len(cases)


def added_time(rate: float) -> float:
    config = OnlineEvalConfig(default_sink=lambda *results: None, emit_otel_events=False)
    evaluator = OnlineEvaluator(evaluator=EqualsExpected(), sample_rate=rate, max_concurrency=workload.CALLS)
    return workload.added_time(config.evaluate(evaluator)(workload.reply))


polite = LLMJudge(rubric=workload.QUESTION, model=infer_model("openai-chat:gpt-4o"))  # One client for all calls.
figures = {
    "runner": workload.cpu_each(lambda cases: evaluate(cases, EqualsExpected()), workload.CASES),
    "judge": workload.cpu_each(lambda cases: evaluate(cases, polite), workload.JUDGED_CASES),
    "unsampled": added_time(1e-9),
    "sampled": added_time(1),
}
print(json.dumps(figures))
