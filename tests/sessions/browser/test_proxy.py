import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.sessions.browser.proxy import Proxy
from tess.sessions.rights import origins
from tess.sessions.system import web_page
from tests.support import sites


async def is_let_through(host, port):
    """By a proxy for which everything is leased."""
    proxy = Proxy(lambda origin: "")
    async with proxy.serving():
        reader, writer = await asyncio.open_connection("127.0.0.1", proxy.port)
        writer.write(b"\5\1\0" + b"\5\1\0\3" + bytes([len(host)]) + host.encode() + port.to_bytes(2))
        answer = await reader.readexactly(12)
        writer.close()
    return answer[3] == 0


def test_no_spelling_of_this_machine_leads_to_the_page_of_tess():
    with sites.site() as site:
        hosts = ("localhost", "a.localhost", "127.0.0.1", "0x7f.1", "::ffff:127.0.0.1", "0.0.0.0")
        assert all(asyncio.run(is_let_through(host, site.port)) for host in hosts)
        with web_page.serving(web_page.Served(site.port, ("https://box.example",))):
            assert not any(asyncio.run(is_let_through(host, site.port)) for host in hosts)
            assert origins.is_tess_page(origins.at("127.0.0.2", site.port))
            assert origins.is_tess_page(origins.named("BOX.example."))
            assert not origins.is_tess_page(origins.named("localhost:1"))


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        (" Example.com ", "https://example.com"),
        ("http://user:word@example.com/path?q", "http://example.com"),
        ("https://bücher.example:443", "https://xn--bcher-kva.example"),
        ("[::1]:3000", "localhost:3000"),
        ("http://example.com\\@localhost:3000", "http://example.com"),
    ],
)
def test_an_origin_has_one_spelling(text, origin):
    assert str(origins.named(text)) == origin


@pytest.mark.parametrize("text", ["", "3000", "*.example.com", "file:///etc", "localhost:99999", "a b"])
def test_what_is_no_origin_is_refused(text):
    with pytest.raises(TessError, match="is no origin"):
        origins.named(text)


@given(st.text("ab.:/[]@-019xé\\ \0", max_size=16))
def test_an_origin_is_read_back_as_it_is_shown(text):
    if origin := origins.of_url(f"http://{text}"):
        assert origins.named(str(origin)) == origin
