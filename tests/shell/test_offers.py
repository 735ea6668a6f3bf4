"""An open offer, while more news comes in."""

from dataclasses import replace

from tess.base.offer import Offer
from tess.shell.conversation import Conversation
from tests.support.paper_fleet import FLEET
from tests.support.user import ScriptedUser


def offered():
    conversation = Conversation(user := ScriptedUser())
    conversation.offer(Offer("Have it resolve that?", "sync", {"session": "redis-fix"}), rows=FLEET)
    user.shown = ""
    return conversation, user


def test_an_offer_that_is_repeated_under_other_news_says_whom_it_is_about(world):
    conversation, user = offered()
    conversation.withdraw_outdated([replace(row, turns=2) if row.name == "billing-api" else row for row in FLEET])
    conversation.remind()
    assert "redis-fix" in user.shown and "Have it resolve that?" in user.shown


def test_an_offer_whose_session_has_moved_on_is_not_repeated_and_makes_room_for_the_next(world):
    conversation, user = offered()
    rows = [replace(row, turns=2) if row.name == "redis-fix" else row for row in FLEET]
    conversation.withdraw_outdated(rows)
    conversation.remind()
    assert user.shown == ""
    assert "lapsed" in conversation.take("yes", rows=rows).said
    log = Offer("Send it the log?", "forward", {"session": "billing-api", "what": "checks"})
    assert conversation.offer(log, rows=rows).question == log.question
