import json
import time

from benchmarks.peers import workload
from scorekit import LLMJudge, Prompt, Run, Scorekit, Scorer, create_scorer, scorer


@scorer
def same(run: Run) -> bool:
    return bool(run.output == run.expected)


judge = LLMJudge("openai:gpt-4o", concurrency=workload.AT_ONCE)
polite = create_scorer("polite", judge=judge).generate_score(
    Prompt(lambda step: f"{workload.QUESTION} {step.run.output_text}", choices={"yes": 1, "no": 0})
)
kit = Scorekit()


def evaluate(cases: list[dict[str, str]], using: Scorer[None, None]) -> None:
    assert kit.evaluate(cases, scorers=[using], progress=False).summary[using.name].scored == len(cases)


def stored_a_second() -> float:
    agent, started = kit.agent(workload.reply, scorers=[same], name="burst"), time.perf_counter()
    for _ in range(workload.CASES):
        agent("Where is my order?")
    assert kit.flush()
    return workload.CASES / (time.perf_counter() - started)


figures = {
    "runner": workload.cpu_each(lambda cases: evaluate(cases, same), workload.CASES),
    "judge": workload.cpu_each(lambda cases: evaluate(cases, polite), workload.JUDGED_CASES),
    "unsampled": workload.added_time(kit.agent(workload.reply, scorers=[same.sampled(1e-9)], name="rare")),
    "sampled": workload.added_time(kit.agent(workload.reply, scorers=[same])),
    "stored": kit.flush() and stored_a_second(),
}
print(json.dumps(figures))
