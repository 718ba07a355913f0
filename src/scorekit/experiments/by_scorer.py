from typing import Any, TypeVar

from scorekit.core.errors import did_you_mean
from scorekit.core.notebook import html_table

T = TypeVar("T")


class ByScorer(dict[str, T]):
    def __missing__(self, name: str) -> T:
        raise KeyError(f"There is no scorer {name!r} here. {did_you_mean(str(name), self)}")

    def _repr_html_(self) -> str:
        parts: list[Any] = list(self.values())
        if all(hasattr(each, "to_dict") for each in parts):
            return html_table(each.to_dict() for each in parts)
        return "".join(each._repr_html_() for each in parts)
