"""Figures and users' text, as they are shown."""

import re
from datetime import datetime

from scorekit.core.score import Score
from scorekit.core.usage import Usage
from scorekit.core.values import shorten

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Characters that steer a terminal, or that XML cannot hold, are spelt out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def figure(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}.3f}"


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M:%S}"


def result(score: Score) -> str:
    return score.status if score.value is None else figure(score.value)


def why(score: Score) -> str:
    return shorten(score.error or score.reason or "", 300)


def cost(usage: Usage) -> str:
    return "unknown" if usage.cost is None else f"${usage.cost:,.{2 if usage.cost >= 1 or not usage.cost else 5}f}"


def bill(usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    return f"Judge calls: {usage.calls:,}, with {tokens}. Cost: {cost(usage)}."
