from scorekit.core.errors import BudgetSpent
from scorekit.core.usage import Usage


class Limits:
    """What one evaluation may spend on judges. It is used on the judges' loop alone."""

    def __init__(self, max_cost: float | None, max_calls: int | None) -> None:
        self.max_cost, self._max_calls = max_cost, max_calls
        self._calls = 0
        self._spent = self._reserved = 0.0
        self._margin = 1.0
        """The most that a bill has exceeded its estimate, as a factor."""

    def reserve(self, judge: str, estimate: Usage) -> None:
        if self._max_calls is not None and self._calls >= self._max_calls:
            raise BudgetSpent(f"The limit of {self._max_calls:,} judge calls is reached.")
        if self.max_cost is not None:
            if estimate.cost is None:
                raise BudgetSpent(unknown_price(judge))
            if self._spent + (self._reserved + estimate.cost) * self._margin > self.max_cost:
                raise BudgetSpent(f"Another judge call could pass the cost limit of ${self.max_cost:g}.")
        self._calls += 1
        self._reserved += estimate.cost or 0

    def settle(self, judge: str, estimate: Usage, spent: Usage) -> None:
        expected = estimate.cost or 0
        cost = expected if spent.cost is None else spent.cost
        self._reserved -= expected
        self._spent += cost
        if expected:
            self._margin = max(self._margin, cost / expected)


def unknown_price(judge: str) -> str:
    return (
        f"The cost of {judge} cannot be limited, since its price is unknown. Limit the calls instead, or give its "
        "price in dollars per million tokens: --price INPUT OUTPUT, or LLMJudge(price=(input, output))."
    )
