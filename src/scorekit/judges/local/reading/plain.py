"""Text as the models were trained on it: no markup, and dates, times and numbers as people say them."""

import datetime
import re

_LINK = re.compile(r"!?\[([^\[\]]{1,300})\]\(([^()\s]{1,2000})\)")
_MARKUP = re.compile(r"(?<![\w*])\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}(?![\w*])|`+")
_CITATION = re.compile(r"(?:(?<=\S) |(?<=[.,;:!?]))(?:\[\^?\d{1,3}\])+")
_DATE = re.compile(r"(?<![\w-])(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d)(?::[\d.]{2,12})?Z?|\b)")
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d|0)(?::[0-5]\d)?(?![\d:]| ?[AaPp]\.?[Mm]\b)")
_NUMBER_STYLE = re.compile(r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.00\b(?!\.\d)")
_SIGNS = str.maketrans(
    {"’": "'", "\ufe0f": "", **dict.fromkeys("✓✔✅☑", " yes "), **dict.fromkeys("✗✘✕✖❌☒", " no ")},
)


def plain(text: str) -> str:
    text = _CITATION.sub("", _MARKUP.sub("", _LINK.sub(r"\1 (\2)", text))).translate(_SIGNS)
    text = _TIME.sub(_time, _DATE.sub(_date, text))
    return " ".join(_NUMBER_STYLE.sub("", text).split())


def _date(found: re.Match[str]) -> str:
    try:
        day = datetime.date.fromisoformat(found[1])
    except ValueError:
        return found[0]
    return f"{day:%A, %B} {day.day}, {day.year}" + (f" at {found[2]}" if found[2] else "")


def _time(found: re.Match[str]) -> str:
    hour, minutes = int(found[1]), found[2].zfill(2)
    if hour > 12:
        return f"{hour - 12}:{minutes} PM"
    return f"{hour}:{minutes}" if hour else f"12:{minutes} AM"
