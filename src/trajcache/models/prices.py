"""What a call cost, in US dollars."""

from attrs import frozen

from trajcache.core.model import Usage


@frozen
class Price:
    """US dollars per million tokens. Cached tokens cost as much as ``input`` unless given."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def of(self, usage: Usage) -> float:
        fresh = usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens
        bill = (
            (fresh, self.input),
            (usage.output_tokens, self.output),
            (usage.cache_read_tokens, self.cache_read),
            (usage.cache_write_tokens, self.cache_write),
        )
        return sum(tokens * (self.input if rate is None else rate) for tokens, rate in bill) / 1e6


def listed_cost(usage: Usage, model: str, *, vendor: str | None, url: str) -> float | None:
    """The cost by the data bundled in ``genai-prices``; None without it, or for an unlisted model.

    The price list is the ``vendor``'s, or else that of whoever serves ``url``.
    """
    try:
        import genai_prices
    except ImportError:
        return None
    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    try:
        if vendor:
            return float(genai_prices.calc_price(tokens, model, provider_id=vendor).total_price)
        return float(genai_prices.calc_price(tokens, model, provider_api_url=url).total_price)
    except LookupError, ValueError:
        return None
