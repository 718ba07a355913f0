"""The local judge's models against transformers on torch: agreement, pairs a second, and memory.

    python -m venv .venv-torch && .venv-torch/bin/pip install torch==2.13.0 transformers
    python benchmarks/encoder_speed.py .venv-torch/bin/python [FAITHFULNESS.jsonl ...]

Both sides read the same context and answer pairs, on all cores, and keep the best of their rounds.
"""

import argparse
import asyncio
import json
import os
import random
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from labelled import read_sets
from scorekit.judges.local.runtime.workers import Workers

from scorekit.judges.local.reading.language import is_english
from scorekit.judges.local.runtime.encoders import Encoders
from scorekit.judges.local.runtime.models import EMBEDDING, INFERENCE, MODELS, Model
from scorekit.judges.local.runtime.preparation import download

HERE = Path(__file__).parent
ROUNDS = 2


def on_torch(python: str, model: Model, inputs: list[tuple[str, ...]], rounds: int) -> dict:
    job = {"checkpoint": str(download(model)), "inputs": inputs, "rounds": rounds}
    reference = [python, HERE / "encoder_reference.py"]
    return json.loads(
        subprocess.run(reference, input=json.dumps(job), text=True, stdout=subprocess.PIPE, check=True).stdout
    )


async def on_ours(
    encoders: Encoders, workers: Workers, model: Model, inputs: list[tuple[str, ...]], rounds: int
) -> dict:
    encoders.run(model, *inputs[0])
    seconds = []
    for _ in range(rounds):
        started = time.perf_counter()
        outputs = await asyncio.gather(*(workers.run(partial(encoders.run, model, *texts)) for texts in inputs))
        seconds.append(time.perf_counter() - started)
    return {"outputs": outputs, "seconds": min(seconds)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="of an environment with torch and transformers")
    parser.add_argument("paths", nargs="*", type=Path, default=[HERE.parent / "tests/local/everyday"])
    parser.add_argument("--pairs", type=int, default=64)
    arguments = parser.parse_args()
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

    runs = [run for labelled in read_sets(arguments.paths) for run in labelled.runs if run.context]
    chosen = random.Random(0).sample(runs, min(arguments.pairs, len(runs)))
    pairs = [(" ".join(run.context), run.output_text) for run in chosen]
    encoders, workers = Encoders(), Workers()
    print("| Model | Mean difference | Largest | Pairs/s | On torch | Ratio |\n" + "|---" * 6 + "|")
    for model in MODELS:
        inputs = [pair[1:] for pair in pairs] if model == EMBEDDING else pairs
        rounds = ROUNDS if model == INFERENCE else 1
        ours = asyncio.run(on_ours(encoders, workers, model, inputs, rounds))
        theirs = on_torch(arguments.python, model, inputs, rounds)
        differences = np.abs(np.subtract(ours["outputs"], theirs["outputs"]))
        rate, their_rate = len(inputs) / ours["seconds"], len(inputs) / theirs["seconds"]
        print(
            f"| {model.name} | {differences.mean():.3f} | {differences.max():.3f} "
            f"| {rate:.1f} | {their_rate:.1f} | {rate / their_rate:.1f} |",
            flush=True,
        )
    is_english(["Dieser Satz lädt auch die Erkennung der Sprache."])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\nPeak memory with every model loaded: {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
