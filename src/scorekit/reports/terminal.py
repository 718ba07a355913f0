from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from scorekit.core.score import Score
from scorekit.reports import sections
from scorekit.reports.sections import Section
from scorekit.reports.text import visible

if TYPE_CHECKING:
    from scorekit.checks.compare import Comparison

_COLOURS = {"better": "green", "passed": "green", "worse": "red", "failed": "red", "error": "red"}
_LOG_WIDTH = 160
_UNBROKEN = 20


def print_scores(scores: Iterable[Score], title: str = "") -> None:
    print_sections([sections.scores_section(scores, title)])


def print_comparison(comparison: "Comparison", show: int = 3) -> None:
    print_sections(sections.comparison_sections(comparison, show))


def print_sections(report: Iterable[Section], file: TextIO | None = None) -> None:
    console = Console(file=file, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, _LOG_WIDTH)
    for section in report:
        if section.title:
            console.print(Text(visible(section.title), "bold"))
        if section.rows:
            console.print(_table(section, console.width))
        for note in section.notes:
            console.print(Text(visible(note)), soft_wrap=True)
        console.print()


def _table(section: Section, width: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    unbroken = min(_UNBROKEN, width // len(section.columns))
    for name, *cells in zip(section.columns, *section.rows, strict=True):
        table.add_column(name, overflow="fold", no_wrap=max(map(len, cells)) <= unbroken)
    for row in section.rows:
        table.add_row(*(Text(visible(cell), _COLOURS.get(cell, "")) for cell in row))
    return table
