from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice


@dataclass
class Prices:
    """What a model's tokens cost, from the price list bundled with genai-prices or from the user."""

    provider: str
    model: str
    address: str
    per_million: tuple[float, float] | None

    def cost(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float | None:
        """US dollars, or None when the price or the number of tokens is unknown."""
        if self.per_million:
            return (input_tokens * self.per_million[0] + output_tokens * self.per_million[1]) / 1e6
        if self._listed is None or input_tokens <= 0:
            return None
        from genai_prices import Usage

        cached = min(max(cached_tokens, 0), input_tokens) or None
        usage = Usage(input_tokens=input_tokens, output_tokens=max(output_tokens, 0), cache_read_tokens=cached)
        return float(self._listed.calc_price(usage)["total_price"])

    @cached_property
    def _listed(self) -> "ModelPrice | None":
        from contextlib import suppress

        from genai_prices import Usage, calc_price

        with suppress(LookupError):
            return calc_price(Usage(), self.model, provider_api_url=self.address or "unknown").model_price
        with suppress(LookupError):
            return calc_price(Usage(), self.model, provider_id=self.provider).model_price
        return None
