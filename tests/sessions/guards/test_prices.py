import sys

import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.sessions.agents.base.meter import Usage
from tess.sessions.guards import prices

TOKENS = st.integers(0, 300_000)


@given(st.sampled_from(["gpt-6.3-astra", "claude-opus-5-6", "gemini-3-pro-preview", "kimi-k2.5"]), *[TOKENS] * 3)
def test_stored_rates_give_what_the_source_does(model, fresh, cached, output):
    usage = genai_prices.Usage(input_tokens=fresh + cached, cache_read_tokens=cached, output_tokens=output)
    expected = float(genai_prices.calc_price(usage, model).total_price)
    assert prices.cost(prices.of(model), Usage("", 0, model, fresh, cached, output)) == pytest.approx(expected)


def test_a_model_is_looked_up_once(world):
    script = "import sys, tess.sessions.guards.prices as p; assert p.of('openai/GPT-5');"
    script += "print('genai_prices' in sys.modules)"
    assert [world.run(sys.executable, "-c", script).stdout for _ in range(2)] == ["True\n", "False\n"]


def test_the_users_price_wins_and_an_unknown_model_has_none(world, monkeypatch):
    assert prices.of("gpt-5") and not prices.of("gpt-99-made-up")
    monkeypatch.setenv("TESS_PRICES", "GPT-5=1/2/3")
    assert prices.cost(prices.of("gpt-5"), Usage("", 0, "", 10**6, 10**6, 10**6)) == 6
    for faulty in ("gpt-5=1/2", "gpt-5=nan/0/0", "gpt-5=-1/0/0"):
        monkeypatch.setenv("TESS_PRICES", faulty)
        with pytest.raises(TessError, match="TESS_PRICES holds"):
            prices.of("gpt-5")
