"""What is said, and what counts as heard, on a fleet that exists only on paper."""

from dataclasses import replace

import pytest

from tess.base.display import Span
from tess.base.offer import Offer
from tess.intents import dispatch
from tess.intents.facts import agents as facts
from tess.intents.facts.asked import Asked
from tess.intents.render.rows import summary, whole_dialogs
from tess.intents.table.result import Result
from tess.sessions.fleet.events import Event
from tess.sessions.row import Row
from tess.sessions.state import Need, State
from tess.shell import conversation
from tess.shell.voice.output import announcements
from tess.shell.voice.output.narrator import Narrator
from tess.shell.voice.output.script import MORE
from tests.intents.language.test_aloud import REPORT
from tests.support import paper_fleet  # noqa: F401
from tests.support.user import ScriptedUser

OPTIONS = ("Yes", "Yes, and don't ask again", "No")
ASKING = Row("audit", "claude", State.BLOCKED, "wants to run npm audit fix", dialog="d1", options=OPTIONS)
ASKING = replace(ASKING, needs=Need.APPROVAL, dialog_kind="approval")
CHOOSING = replace(ASKING, detail="asks: Which digest?", options=("SHA-256", "SHA-512"))
CHOOSING = replace(CHOOSING, needs=Need.ANSWER, dialog_kind="question")
IDLE = Row("cache", "claude", State.IDLE, ended="finished")


class Listener:
    """Hears each passage to its end, or only its first `cut` pieces."""

    def __init__(self):
        self.rows, self.ran = [], []
        self.conversation = conversation.Conversation(ScriptedUser(), parser="embedded", by_ear=True)
        self.narrator = Narrator(self.conversation, lambda: self.rows)

    def run(self, user, step, yes=None):
        if step.verb == "status":
            return Result(self.rows, [], summary(self.rows), dialogs=whole_dialogs(self.rows), about=self.rows[0].name)
        slots = {"session": None, **step.slots}
        self.ran.append((step.verb, *(value for name, value in slots.items() if name != "dialog")))
        user.show(*[Span("leaving 2 files uncommitted; commit them", "warn")] * (step.verb == "sync"))
        return Result(None, [], "")

    def hear(self, passage, cut):
        self.narrator.heard(passage, len(passage.pieces) if cut is None else cut)
        return passage.text

    def news(self, event, cut=None):
        self.rows = [event.row]
        self.conversation.cancel()
        self.conversation.told(event.row, shown=False)
        offered = event.offer and self.conversation.offer(event.offer)
        return self.hear(self.narrator.news(event, offered), cut)

    def say(self, text, cut=None):
        if wish := self.narrator.wish(text):
            return self.hear(self.narrator.steer(wish), cut)
        turn = self.conversation.take(text, spoken=True, doubtful=self.narrator.unheard)
        return self.hear(self.narrator.reply(turn), cut)


@pytest.fixture
def user(monkeypatch):
    listener = Listener()
    monkeypatch.setattr(conversation, "live_rows", lambda: listener.rows)
    monkeypatch.setattr(dispatch, "run", listener.run)
    monkeypatch.setattr(announcements, "last_message", lambda row: REPORT)
    return listener


def test_a_finish_gives_the_gist_and_the_rest_can_be_asked_for(user):
    said = user.news(Event("finished", IDLE))
    assert said.startswith("cache has finished. I added a cache") and "didn't run the tests" in said
    assert said.endswith(MORE) and "for a minute" not in said
    assert user.say("say that again") == said
    rest = user.say("go on")
    assert "for a minute" in rest and "I added" not in rest and "ttl" not in rest
    assert user.say("go on") == "That is all."
    everything = user.say("read all of it")
    assert everything.index("I added") < everything.index("for a minute") < everything.index("didn't run")
    assert user.say("be quiet") == "" and not user.ran


@pytest.mark.parametrize("reply", ["No, leave it as it is.", "Yes.", "Go on."])
def test_a_yes_or_no_to_the_question_that_ended_a_turn_goes_to_the_agent(user, reply):
    asks = Event("asks", replace(IDLE, ended="asked", needs=Need.ANSWER))
    user.news(asks, cut=1)
    user.say("yes")
    assert not user.ran
    assert user.news(asks).endswith("Should I bump the version?")
    assert user.say(reply) == "Done."
    assert user.ran == [("tell", "cache", reply)]


def test_words_that_are_no_yes_read_on_after_an_agents_question(user):
    user.news(Event("asks", replace(IDLE, ended="asked", needs=Need.ANSWER)))
    assert "for a minute" in user.say("Keep going.") and not user.ran
    user.say("No.")
    assert user.ran == [("tell", "cache", "No.")]


@pytest.mark.parametrize("reply", ["yes", "approve audit"])
def test_a_request_is_approved_unasked_only_once_it_was_read_to_its_end(user, reply):
    assert user.news(Event("blocked", ASKING), cut=0) == "audit wants to run npm audit fix. Allow it?"
    for _ in range(2):
        assert "npm audit fix" in user.say(reply, cut=0)
        user.say("never mind")
    assert "npm audit fix" in user.say(reply, cut=0)
    assert "npm audit fix" in user.say(reply)
    assert not user.ran
    user.say("yes")
    assert user.ran == [("approve", "audit")]


@pytest.mark.parametrize(("command", "runs"), [("npm audit fix", True), ("rm -rf /srv/data/cache", False)])
def test_a_status_shows_a_request_only_if_it_said_all_of_it(user, command, runs):
    user.rows = [replace(ASKING, detail=f"wants to run {command}")]
    user.say("status")
    user.say("approve audit")
    assert bool(user.ran) == runs


def test_go_on_reads_a_long_request_and_never_approves_it(user):
    said = user.news(Event("blocked", replace(ASKING, detail="wants to run " + "make all && " * 40 + "deploy")))
    assert said.endswith(MORE) and "deploy" not in said and not user.conversation.pending
    assert user.say("go on").endswith("deploy. Allow it?")
    assert user.say("go on") == "That is all. Allow it?"
    assert not user.ran
    user.say("yes")
    assert user.ran == [("approve", "audit")]


def test_options_are_read_out_and_only_then_picked_by_place(user):
    options = "Option 1: SHA 256. Option 2: SHA 512. Which one?"
    assert user.news(Event("blocked", CHOOSING), cut=2) == f"audit asks: Which digest? {options}"
    assert user.say("what are the options?") == options
    user.say("the second one")
    assert user.ran == [("choose", "audit", "2")]

    user.news(Event("blocked", replace(ASKING, dialog="d2")))
    assert "don't ask again" in user.say("the second one") and not user.ran[1:]
    assert "Option 3: No." in user.say("what are my choices")


def test_an_answer_about_the_open_request_puts_its_question_again(user):
    hidden = replace(ASKING, detail="wants to run rm -rf /srv/data/cache")
    user.news(Event("blocked", hidden))
    said = user.say("status", cut=1)
    assert said.endswith("slash srv slash data slash cache. Allow it?") and "dropped" not in said
    user.say("yes")
    assert not user.ran
    user.news(Event("blocked", ASKING))
    assert user.say("status").count("npm audit fix") == 1
    user.say("yes")
    assert user.ran == [("approve", "audit")]


def test_a_request_that_has_changed_is_not_asked_about_in_the_place_of_the_old_one(user):
    user.news(Event("blocked", ASKING))
    user.rows = [replace(ASKING, detail="wants to run make deploy", dialog="d2")]
    assert "Allow it?" not in user.say("status")


def test_options_that_an_answer_gave_are_not_read_twice(user):
    user.rows = [CHOOSING]
    answer = facts.request(Asked("", user.rows, user.rows, True, None, question="", closed=list))
    said = user.hear(user.narrator.reply(conversation.Turn(answer.spoken, results=(answer,))), None)
    assert said.count("SHA 512") == 1
    user.say("the second one")
    assert user.ran == [("choose", "audit", "2")]


def test_an_offer_follows_its_news_and_needs_to_have_been_heard(user):
    offer = Offer("Send it the log?", "forward", {"session": "cache", "what": "checks"})
    event = Event("checks-fail", replace(IDLE, ended=""), offer, "cache's checks failed: test_retry")
    assert user.news(event, cut=1) == "cache's checks failed: test retry. Send it the log?"
    assert user.say("yes") == "Send it the log?" and not user.ran
    assert user.say("what are the options") == "Yes or no. Send it the log?"
    user.say("yes")
    assert user.ran == [("forward", "cache", "checks")]


def test_a_death_a_limit_and_a_warning_on_the_way_say_why(user):
    assert user.news(Event("died", Row("cache", "claude", State.DIED, "exit 137"))) == "cache has died: exit 137."
    limited = Row("cache", "claude", State.BLOCKED, "has reached its usage limit until 17:00", needs=Need.LIMIT)
    assert "usage limit until 17:00" in user.news(Event("blocked", limited))
    assert user.say("sync cache") == "leaving 2 files uncommitted."


@pytest.mark.parametrize(
    ("written", "aloud"),
    [
        ("Nothing was done; see tess help", "Nothing was done. Ask me what I can do."),
        ("It has no such command. See tess help.", "It has no such command. Ask me what I can do."),
        ("Ship needs NAME; see tess help ship", "Ship needs NAME. Say help ship to hear what it does."),
    ],
)
def test_a_listener_is_not_sent_to_a_help_page(written, aloud):
    assert Listener().narrator.reply(conversation.Turn(written)).text == aloud
