"""The seam under LLMJudge: one request to a chat model, one reply."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal, Protocol

from scorekit.core.errors import JudgeDenied, JudgeError, JudgeUnavailable
from scorekit.core.messages import Message
from scorekit.core.values import shorten

_SPENT = re.compile(r"insufficient_quota|credit.balance|spend.limit|billing.hard.limit|usage limits|PerDay", re.I)
_FILTERED = re.compile(r"content_filter|ResponsibleAIPolicy", re.I)
_ABOUT_SCHEMA = re.compile(r"response.format|schema|structured.output|grammar|output_config", re.I)


@dataclass(frozen=True, slots=True)
class Request:
    messages: Sequence[Message]
    schema: Mapping[str, Any] | None = None
    strict: bool = True
    """Whether a provider can enforce the schema."""

    @property
    def text(self) -> str:
        return "\n\n".join(message.content for message in self.messages)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    stop: Literal["done", "truncated", "refused"] | str = "done"
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0


class SchemaRejected(JudgeError):
    """The server does not take this schema, or any."""


class Transport(Protocol):
    provider: str
    model: str
    address: str
    """Where requests go, without credentials."""
    settings: Mapping[str, Any]
    """All that is sent with each request, a model object's own settings included."""
    secrets: list[str]

    async def send(self, request: Request) -> Reply: ...


def http_failure(status: int, body: str, headers: Mapping[str, str]) -> JudgeError:
    """What an HTTP error means for the caller. A 429 may be a pause or a spent quota: only its body tells."""
    said = f"(HTTP {status}: {shorten(body, 400)})"
    if status in (401, 403):
        return JudgeDenied(f"The judge did not accept the API key {said}. Check it, or pass LLMJudge(api_key=...).")
    if status == 402 or (status < 500 and _SPENT.search(body)):
        return JudgeDenied(f"The judge's quota is spent {said}. Add credit, then resume or retry.")
    if status == 404 or status < 400:
        return JudgeDenied(f"The judge was not found {said}. Check the model's name and the base URL.")
    if _FILTERED.search(body):
        return JudgeError(f"The judge's content filter refused the text {said}.")
    if status in (400, 422, 501) and _ABOUT_SCHEMA.search(body):
        return SchemaRejected(f"The judge rejected the schema {said}.")
    if (status in (408, 409, 429) or status >= 500) and headers.get("x-should-retry") != "false":
        return JudgeUnavailable(f"The judge is unavailable {said}.", _retry_after(headers))
    return JudgeError(f"The judge rejected the request {said}.")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(header, "")):
            return float(headers[header]) / per_second
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return None
