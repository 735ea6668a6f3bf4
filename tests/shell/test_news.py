"""News that carries an offer, on each screen that stays open."""

import sys

import pytest

from tests.support.microphone import microphone  # noqa: F401
from tests.support.world import until

# tess, with a feed that has one such piece of news.
WITH_AN_OFFER = """
from tess.base.offer import Offer
from tess.sessions.fleet import events
from tess.shell import cli

poll, offers = events.Feed.poll, [Offer("Stop it?", "kill", {"session": "alpha"})]

def with_offer(feed):
    poll(feed)
    return [events.Event("finished", row, offers.pop()) for row in feed.rows if offers and row.state == "idle"]

events.Feed.poll = with_offer
cli.program()
"""


@pytest.mark.parametrize(
    ("words", "keys"), [([], ["y", "Enter"]), (["cockpit"], ["/", "y", "Enter"]), (["listen", "--quiet"], ["y"])]
)
def test_an_offer_in_the_news_is_the_open_question(world, request, words, keys):
    if "listen" in words:
        request.getfixturevalue("microphone")
    world.tess("terminal", "alpha", cwd=world.repo)
    pane = world.terminal(sys.executable, "-c", WITH_AN_OFFER, *words)
    assert "→ kill alpha" in until(lambda: "? Stop it?" in (screen := world.screen(pane)) and screen, 60)

    def stopped():
        """By voice, a key that comes before the question could be taken in does not count."""
        if "kill alpha  " not in world.screen(pane).replace("→ kill alpha", ""):
            world.tmux("send-keys", "-t", pane, *keys)
        return world.row("alpha")["state"] == "died"

    until(stopped)


def test_the_cockpit_drops_an_offer_whose_session_has_moved_on(world):
    world.tess("terminal", "alpha", cwd=world.repo)
    pane = world.terminal(sys.executable, "-c", WITH_AN_OFFER, "cockpit")
    world.await_text(pane, "answer it in the line", 60)
    world.tess("kill", "alpha", "--yes")
    until(lambda: "answer it in the line" not in world.screen(pane), 60, lambda: world.screen(pane))
