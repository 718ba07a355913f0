"""Time each code scorer on 20,000 characters, in Latin script and in CJK.

python benchmarks/code_scorers.py
"""

import json
import random
import statistics
import sys
import time

from scorekit import Run
from scorekit.scorers.catalogue import build, entries

CHARACTERS = 20_000
LIMIT_MS = 100
REPEATS = 7

COMMON = "the of and to is in that it for was on with as good bad not order 12 450 3.5"


def latin(rng):
    rare = ["".join(rng.choices("abcdeéfghilmnoprstu", k=rng.randint(4, 10))) for _ in range(2000)]
    while True:
        words = [rng.choice(COMMON.split() if rng.random() < 0.5 else rare) for _ in range(rng.randint(6, 20))]
        yield " ".join(words).capitalize() + ". "


def cjk(rng):
    ideographs = [chr(0x4E00 + offset) for offset in range(3000)]
    while True:
        words = ["".join(rng.choices(ideographs, k=rng.randint(1, 4))) + rng.choice("はのをにで") for _ in range(8)]
        yield "".join(words) + f"{rng.randrange(100)}。"


def text(script, seed):
    sentences, written = script(random.Random(seed)), ""
    while len(written) < CHARACTERS:
        written += next(sentences)
    return written[:CHARACTERS]


def pieces(whole, size=200):
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def run_for(name, script):
    answer, golden = text(script, 1), text(script, 2)
    calls = [{"name": f"tool_{n % 5}", "arguments": {"query": piece}} for n, piece in enumerate(pieces(answer))]
    if "json" in name:
        answer, golden = (json.dumps(pieces(whole, 20), ensure_ascii=False) for whole in (answer, golden))
    return Run(input=golden, output=answer, expected=golden, tool_calls=calls, expected_tools=calls[::-1])


def timed(scorer, run):
    """The median in milliseconds, after one score that loads what the scorer needs."""
    status = scorer.score(run).status
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        scorer.score(run)
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times), status


def main():
    print(f"{'scorer':22}{'Latin':>10}{'CJK':>10}")
    passed = True
    for entry in entries():
        if not entry.judged:
            results = [timed(build(entry.example), run_for(entry.name, script)) for script in (latin, cjk)]
            notes = " ".join(status for _, status in results if status != "scored")
            print(f"{entry.name:22}" + "".join(f"{ms:7.1f} ms" for ms, _ in results), notes)
            passed &= all(ms < LIMIT_MS and status != "error" for ms, status in results)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
