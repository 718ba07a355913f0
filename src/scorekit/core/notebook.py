"""Tables as notebooks show them. Users' text stays text."""

from collections.abc import Iterable, Mapping
from html import escape

from scorekit.core.values import encodable


def html_table(records: Iterable[Mapping[str, object]], title: str = "", notes: Iterable[str] = ()) -> str:
    """A row for each record, and a column for each of their keys."""
    rows = list(records)
    columns = list({name: None for row in rows for name in row})
    head = "".join(f"<th>{_text(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(f'<td>{_text(row.get(name))}</td>' for name in columns)}</tr>" for row in rows)
    heading = f"<p><b>{_text(title)}</b></p>" if title else ""
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>" if rows else "<p>Nothing to show.</p>"
    remarks = "".join(f"<p>{_text(note)}</p>" for note in notes)
    # Without these classes, notebooks set whatever lies between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{table}{remarks}</div>'


def _text(cell: object) -> str:
    return "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else escape(encodable(str(cell)))
