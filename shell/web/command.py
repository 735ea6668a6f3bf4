"""`tess serve` as its user sees it: a link, its QR code, and who pairs."""

import time
from contextlib import ExitStack, suppress
from typing import Any

from ...base.display import Line, Span, done
from ...base.errors import TessError
from ...base.text import listed
from ...base.user import User
from ...intents.table.result import Result
from ...sessions.rights import devices
from ...sessions.system import web_page
from .. import news
from .access import pairing, place
from .access.place import Wanted

_BLOCKS = {"00": "█", "01": "▀", "10": "▄", "11": " "}  # two squares, one above the other, on a dark terminal
_beside_a_screen = ExitStack()


def serve(user: User, wanted: Wanted) -> Result[Any]:
    """Until Ctrl-C. At a prompt or in the cockpit it returns at once, and the page stays for as long as they do."""
    if served := web_page.served():
        if unmet := listed(place.unmet(wanted, served)):
            raise TessError(f"tess is serving at {served.origins[0]} already; stop that one first to change {unmet}")
        return _invitation(pairing.ask_for_link())
    from . import server

    where = place.claim(wanted)
    with ExitStack() as stack:
        stack.enter_context(where.listener)
        door = pairing.Pairing(where.served.origins[0], lambda new: user.show(done(f"paired {new.name}")))
        stack.enter_context(web_page.serving(where.served))
        stack.enter_context(door.giving_links())
        thread = stack.enter_context(server.running(where, door))
        invitation = _invitation(door.link(), _notes(where))
        if news.is_followed():
            _beside_a_screen.push(stack.pop_all())
            return invitation
        user.show(*invitation.screen, Span("Ctrl-C stops the page. Agents go on.", "dim"))
        with suppress(KeyboardInterrupt):
            while thread.is_alive():
                time.sleep(1)
            raise TessError("the web server stopped; TESS_DEBUG=1 shows why")
    return Result(None, [], "")


def _notes(where: place.Place) -> list[Line]:
    notes = [f"Paired already: {listed(one.name for one in found)}."] if (found := devices.everything()) else []
    if not where.reachable:
        how = "add --address 0.0.0.0" if where.cert else f"run tailscale serve --bg {where.served.port}, and pass --url"
        notes.append(f"Only this machine can open it. For a phone, {how}.")
    return [Span(note, "dim") for note in notes]


def _invitation(link: str, notes: list[Line] | None = None) -> Result[dict[str, str]]:
    rows = pairing.qr_rows(link)
    pairs = zip(rows[::2], [*rows[1::2], "0" * len(rows)], strict=False)
    code = ["  " + "".join(_BLOCKS[upper + lower] for upper, lower in zip(*pair, strict=True)) for pair in pairs]
    terms = f"It pairs one device, within {pairing.CODE_SECONDS // 60} minutes. tess serve gives another."
    lines: list[Line] = [*code, "", ["Open ", Span(link, "accent")], Span(terms, "dim"), *(notes or ())]
    return Result({"url": link.partition("#")[0], "link": link}, lines, "The pairing link is on the screen.")
