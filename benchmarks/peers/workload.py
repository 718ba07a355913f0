"""The same work, and the same clocks, for every tool. Each is warmed up first."""

import statistics
import time
from collections.abc import Callable

CASES = 10_000
JUDGED_CASES = 1_000
CALLS = 3_000
AT_ONCE = 16
QUESTION = "Is this answer polite?"


def cases(count: int) -> list[dict[str, str]]:
    """No two are alike, so that no cache helps."""
    batch = time.time_ns()
    return [
        {
            "input": f"Where is order {batch}-{n}?",
            "output": f"Order {batch}-{n} left our warehouse.",
            "expected": "Sent.",
        }
        for n in range(count)
    ]


def cpu_each(work: Callable[[list[dict[str, str]]], object], count: int) -> float:
    """Microseconds of CPU a case, over all of the process's threads."""
    work(cases(50))
    batch = cases(count)
    started = time.process_time()
    work(batch)
    return (time.process_time() - started) / count * 1e6


def reply(question: str) -> str:
    return "It left our warehouse this morning."


def added_time(watched: Callable[[str], str]) -> float:
    """The median microseconds that watching adds to a call."""

    def median(function: Callable[[str], str]) -> float:
        times = []
        for _ in range(CALLS):
            started = time.perf_counter()
            function("Where is my order?")
            times.append(time.perf_counter() - started)
        return statistics.median(times) * 1e6

    return median(watched) - median(reply)
