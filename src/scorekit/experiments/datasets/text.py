"""Opening a text file in the encoding it was saved in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from scorekit.experiments.datasets.records import Fault

_SAMPLE = 4 << 20


def encoding_of(path: Path) -> str:
    import chardet

    with path.open("rb") as file:
        start = file.read(_SAMPLE + 1)
    found = chardet.detect(start, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_SAMPLE, compat_names=False)
    return (found["encoding"] or "ascii").replace("ascii", "utf-8")


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    try:
        with path.open(encoding=encoding_of(path), newline=newline) as file:
            yield file
    except UnicodeDecodeError as error:
        place = error.object[max(error.start - 30, 0) : error.end]
        raise Fault(f"This is not {error.encoding} text at {place!r}. Save the file as UTF-8.") from None
