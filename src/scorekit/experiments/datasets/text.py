"""Opening a text file in the encoding it was saved in."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from scorekit.experiments.datasets.records import Fault

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_EXCEL = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030")
# A few accented letters fit many code pages, and then the commonest is the likeliest.
_HEAD_START = {"cp1252": 0.04}


def encoding_of(path: Path) -> str:
    import chardet

    with path.open("rb") as file:
        lines = iter(partial(file.readline, 4096), b"")
        telling = b"".join(islice((line for line in lines if not line.isascii() or 0 in line), 200))
    guesses = chardet.detect_all(
        telling, ignore_threshold=True, include_encodings=_UNICODE + _EXCEL, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"] or "", 0))
    return best["encoding"] or "utf-8"


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    encoding = encoding_of(path)
    try:
        with path.open(encoding=encoding, newline=newline) as file:
            yield file
    except UnicodeError:
        with path.open(encoding=encoding.replace("utf-8-sig", "utf-8"), errors="replace") as file:
            line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), None)
        raise Fault(f"This is not {encoding} text. Save the file as UTF-8.", line) from None
