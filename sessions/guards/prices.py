"""What a model's tokens cost: the user's own prices, or else those that come with the package genai-prices."""

import json
import time
from contextlib import suppress
from typing import Any, NamedTuple

from ...base import settings
from ...base.errors import TessError
from .. import store
from ..agents.base.meter import Usage

FORM = 'TESS_PRICES="MODEL=INPUT/CACHED/OUTPUT", in dollars a million tokens'


class Rates(NamedTuple):
    """Dollars a million tokens, for a request of more than `above` input tokens."""

    fresh: float
    cached: float
    output: float
    written: float
    written_for_an_hour: float
    above: int = -1


def of(model: str) -> list[Rates]:
    """A model's rates, for ever longer requests. None for a model that has no price."""
    return own().get(model.lower()) or (_remembered(model.lower()) if model else [])


def own() -> dict[str, list[Rates]]:
    found = {}
    for entry in settings.get("PRICES").replace(",", " ").split():
        model, _, figures = entry.partition("=")
        try:
            fresh, cached, output = rates = [float(figure) for figure in figures.replace("$", "").split("/")]
            if not all(0 <= rate < float("inf") for rate in rates):
                raise ValueError(figures)
        except ValueError:
            raise TessError(f'TESS_PRICES holds "{entry}"; write {FORM}') from None
        found[model.lower()] = [Rates(fresh, cached, output, fresh, fresh)]
    return found


def cost(tiers: list[Rates], usage: Usage) -> float:
    rates = [tier for tier in tiers if tier.above < sum(usage.tokens) - usage.output][-1]
    return sum(rate * tokens for rate, tokens in zip(rates, usage.tokens, strict=False)) / 1e6


def _remembered(model: str) -> list[Rates]:
    """The package is slow to import, so a hook waits for it at most once a day for each model. Prices have dates."""
    db, today = store.db(), time.strftime("%Y-%m-%d")
    if row := db.execute("SELECT rates FROM rates WHERE model = ? AND day = ?", (model, today)).fetchone():
        return [Rates(*tier) for tier in json.loads(row[0])]
    tiers = _published(model)
    db.execute("REPLACE INTO rates VALUES (?, ?, ?)", (model, today, json.dumps(tiers)))
    return tiers


def _published(model: str) -> list[Rates]:
    """From the data in the package. Its updater, which uses the network, is never started."""
    import genai_prices

    for name in (model, model.rpartition("/")[2]):
        with suppress(LookupError):
            return _tiers(vars(genai_prices.calc_price(genai_prices.Usage(), name).model_price))
    return []


def _tiers(listed: dict[str, Any]) -> list[Rates]:
    fresh, output = listed["input_mtok"], listed["output_mtok"]
    written = listed.get("cache_write_mtok") or fresh
    kinds = fresh, listed.get("cache_read_mtok") or fresh, output, written, listed.get("cache_write_1h_mtok") or written
    starts = sorted({-1, *(tier.start for kind in kinds for tier in getattr(kind, "tiers", ()))})
    return [Rates._make([*(_rate(kind, start) for kind in kinds), start]) for start in starts if fresh and output]


def _rate(kind: Any, start: int) -> float:
    reached = [tier.price for tier in getattr(kind, "tiers", ()) if tier.start <= start]
    return float(reached[-1] if reached else getattr(kind, "base", kind))
