import asyncio
import json

import pandas
from phoenix.evals import LLM, create_classifier, create_evaluator, evaluate_dataframe

from benchmarks.peers import workload


@create_evaluator(name="same", kind="code")
def same(output: str, expected: str) -> bool:
    return output == expected


llm = LLM(provider="openai", model="gpt-4o", initial_per_second_request_rate=1e6)
polite = create_classifier(
    name="polite", prompt_template=workload.QUESTION + " {output}", llm=llm, choices={"yes": 1, "no": 0}
)


def evaluate(cases: list[dict[str, str]]) -> None:
    results = evaluate_dataframe(dataframe=pandas.DataFrame(cases), evaluators=[same], hide_tqdm_bar=True)
    assert results["same_score"].notna().all()


async def judge(cases: list[dict[str, str]]) -> None:
    async def in_turn(share: list[dict[str, str]]) -> None:
        for case in share:
            assert (await polite.async_evaluate(case))[0].score == 1

    await asyncio.gather(*(in_turn(cases[start :: workload.AT_ONCE]) for start in range(workload.AT_ONCE)))


with asyncio.Runner() as runner:
    judged = workload.cpu_each(lambda cases: runner.run(judge(cases)), workload.JUDGED_CASES)
print(json.dumps({"runner": workload.cpu_each(evaluate, workload.CASES), "judge": judged}))
