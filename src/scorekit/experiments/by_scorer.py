from typing import TypeVar

from scorekit.core.errors import did_you_mean

T = TypeVar("T")


class ByScorer(dict[str, T]):
    def __missing__(self, name: str) -> T:
        raise KeyError(f"There is no scorer {name!r} here. {did_you_mean(str(name), self)}")
