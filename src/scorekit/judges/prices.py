from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

_TIER_STEP = 1000


class _Rates(NamedTuple):
    input: float
    output: float
    cached: float
    call: float = 0.0


@dataclass
class Prices:
    """What a model's tokens cost, from the price list bundled with genai-prices or from the user."""

    provider: str
    model: str
    address: str
    per_million: tuple[float, float] | None
    _rates: dict[int, _Rates] = field(default_factory=dict)

    def cost(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float | None:
        """US dollars, or None when the price or the number of tokens is unknown."""
        if self.per_million == (0, 0):
            return 0.0
        if input_tokens <= 0 or not (self.per_million or self._listed):
            return None
        # A price rises in tiers with the prompt's length. genai-prices takes longer than a call's own CPU.
        length = -(-input_tokens // _TIER_STEP) * _TIER_STEP
        rates = self._rates.get(length) or self._rates.setdefault(length, self._rates_at(length))
        cached = min(cached_tokens, input_tokens)
        return rates.call + (input_tokens - cached) * rates.input + cached * rates.cached + output_tokens * rates.output

    def _rates_at(self, length: int) -> _Rates:
        if self.per_million:
            prompt, reply = self.per_million
            return _Rates(prompt / 1e6, reply / 1e6, prompt / 1e6)
        call, prompt = self._price(), self._price(input_tokens=length)
        reply = self._price(input_tokens=length, output_tokens=length) - prompt
        cached = self._price(input_tokens=length, cache_read_tokens=length) - call
        return _Rates((prompt - call) / length, reply / length, cached / length, call)

    def _price(self, **tokens: int) -> float:
        from genai_prices import Usage

        assert self._listed
        return float(self._listed.calc_price(Usage(**tokens))["total_price"])

    @cached_property
    def _listed(self) -> "ModelPrice | None":
        from genai_prices import Usage, calc_price

        with suppress(LookupError):
            return calc_price(Usage(), self.model, provider_api_url=self.address or "unknown").model_price
        with suppress(LookupError):
            return calc_price(Usage(), self.model, provider_id=self.provider).model_price
        return None
