"""The filters in a URL, which mean the same on a page and in the API."""

import re
import time
from datetime import UTC, datetime
from typing import Any, Self, cast

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, field_validator, model_validator

from scorekit.core.run import Source
from scorekit.core.score import Status
from scorekit.store.browsing import Browser, Cursor, Page
from scorekit.store.filters import ScoreFilter
from scorekit.store.metadata import read_pairs

WHERE = "Metadata to have, as in plan=pro. Repeatable."

_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid")

    scorer: str | None = None
    target: str | None = Field(default=None, description="The name of an agent, step or workflow.")
    source: Source = "live"
    status: Status | None = None
    run_id: str | None = None
    thread_id: str | None = None
    min_value: FiniteFloat | None = None
    max_value: FiniteFloat | None = None
    since: str | None = Field(None, description="An age such as 24h or 7d, or an ISO time. UTC unless it says.")
    until: str | None = Field(default=None, description="Like since.")
    version: str | None = Field(default=None, description="Of the scorer.")
    where: list[str] | None = Field(default=None, max_length=20, description=WHERE)
    label: list[str] | None = Field(default=None, max_length=20, description="A label of the run, as in helpful=false.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return (
            {name: value for name, value in given.items() if value not in ("", [""])}
            if isinstance(given, dict)
            else given
        )

    @field_validator("since", "until")
    @classmethod
    def _is_a_time(cls, text: str | None) -> str | None:
        _moment(text)
        return text

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min_value is not None and self.max_value is not None and self.min_value > self.max_value:
            raise ValueError("min_value is above max_value, so nothing could match")
        return self

    def for_store(self) -> ScoreFilter:
        given = self.model_dump(include=set(Filters.model_fields))
        given["where"] = read_where(self.where) or None
        given["label"] = read_pairs(self.label, "label", "NAME=VALUE, as in helpful=false") or None
        return cast(ScoreFilter, given | {"since": _moment(self.since), "until": _moment(self.until)})


class Search(Filters):
    q: str | None = Field(None, max_length=500, description="Text in the question, answer, reason or error.")
    limit: int = Field(25, ge=1, le=500)
    cursor: str | None = Field(
        None, pattern=r"^-?\d{1,20}(\.\d+)?(e-\d+)?_\d{1,18}$", description="The previous page's next."
    )

    def page(self, browser: Browser) -> Page:
        after = None
        if self.cursor:
            created_at, _, score_id = self.cursor.partition("_")
            after = Cursor(float(created_at), int(score_id))
        return browser.page(self.for_store(), self.limit, after, (self.q or "").strip())


def read_where(pairs: list[str] | None) -> dict[str, str]:
    return read_pairs(pairs, "where", "KEY=VALUE, as in plan=pro")


def cursor_of(place: Cursor | None) -> str | None:
    return None if place is None else f"{place.created_at!r}_{place.id}"


def _moment(text: str | None) -> float | None:
    if text is None:
        return None
    if age := re.fullmatch(r"(\d{1,6})([mhdw])", text):
        return time.time() - int(age[1]) * _SECONDS[age[2]]
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("write an age such as 24h or 7d, or a time such as 2026-01-31T09:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
