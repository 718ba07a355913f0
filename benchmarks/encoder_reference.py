"""The torch side of encoder_speed.py. It runs in its own environment, and speaks JSON on its standard streams."""

import json
import sys
import time

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

BATCH = 16

job = json.load(sys.stdin)
inputs, is_classifier = job["inputs"], len(job["inputs"][0]) == 2
kind = AutoModelForSequenceClassification if is_classifier else AutoModel
# Some checkpoints are stored in float16, which is far slower on a CPU.
model = kind.from_pretrained(job["checkpoint"], dtype=torch.float32).eval()
tokenizer = AutoTokenizer.from_pretrained(job["checkpoint"])


@torch.inference_mode()
def run(batch: list[list[str]]) -> list[list[float]]:
    sides = map(list, zip(*batch, strict=True))
    tokens = tokenizer(*sides, padding=True, truncation=True, max_length=512, return_tensors="pt")
    output = model(**tokens)
    if is_classifier:
        return output.logits.tolist()
    summed = (output.last_hidden_state * tokens["attention_mask"].unsqueeze(-1)).sum(dim=1)
    return torch.nn.functional.normalize(summed).tolist()


run(inputs[:2])
seconds = []
for _ in range(job["rounds"]):
    started = time.perf_counter()
    outputs = [output for start in range(0, len(inputs), BATCH) for output in run(inputs[start : start + BATCH])]
    seconds.append(time.perf_counter() - started)
json.dump({"outputs": outputs, "seconds": min(seconds)}, sys.stdout)
