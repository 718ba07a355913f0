"""Whether a sentence says anything that could be right or wrong."""

import math

from scorekit.core.items import Item
from scorekit.judges.local.heads import Observation
from scorekit.judges.local.runtime.encoders import Encoders
from scorekit.judges.local.runtime.models import BASE
from scorekit.judges.local.tasks.task import measures


def read_alone(encoders: Encoders, text: str, item: Item) -> Observation:
    """`text` is the item made plain, or a piece of it."""
    reading = encoders.read(BASE, "The assistant says:", text)
    return {
        "alone": reading.parts[0].mean(axis=0),
        "measures": measures(
            item.form == "heading" or (item.text.startswith("**") and item.text.endswith("**")),
            item.form in ("list item", "table row"),
            text.endswith(":"),
            text.endswith("?"),
            any(map(str.isdigit, text)),
            math.log1p(len(text.split())),
        ),
    }
