"""Who a phrase was for. The phrases are given here; test_listen.py has the microphone."""

import time
from contextlib import closing
from dataclasses import replace

import pytest

from tess.intents import dispatch
from tess.intents.table.result import Result
from tess.sessions.fleet.events import Event
from tess.shell import conversation
from tess.shell.voice.addressee import BY_NAME, GIVE_UP, PUZZLED, SAY_AGAIN
from tess.shell.voice.console import Console
from tess.shell.voice.input.utterance import Utterance
from tess.shell.voice.loop import Loop
from tess.shell.voice.output import announcements
from tess.shell.voice.output.speaker import Reading, Speaker
from tests.intents.language.test_aloud import REPORT
from tests.shell.voice.test_narrator import ASKING, IDLE

ROOM_TALK = "The plumber came round on Tuesday."


class Scripted(Console):
    def __init__(self, speaker, *phrases):
        super().__init__(speaker)
        self._phrases = list(phrases)

    def next(self):
        if not self._phrases:
            raise EOFError
        return self._phrases.pop(0)._replace(began=time.monotonic())


class Speaking(Speaker):
    busy = True


class Noted(Speaker):
    """Says everything at once, onto a list."""

    silent = False

    def __init__(self):
        super().__init__(silent=True)
        self.said, self.echoes = [], False

    def read(self, pieces):
        self.said += pieces
        return Reading(pieces, len(pieces), over=True)

    def echoed(self, text, began):
        return self.echoes


class Talk:
    """The loop, with a fleet that exists only on paper."""

    def __init__(self, monkeypatch):
        self.speaker, self.rows, self.ran = Noted(), [ASKING, IDLE], []
        self.console = Console(self.speaker)
        monkeypatch.setattr(conversation, "live_rows", lambda: self.rows)
        monkeypatch.setattr(announcements, "last_message", lambda row: REPORT)
        monkeypatch.setattr(dispatch, "run", self.run)
        self.loop = Loop(self.console)

    def run(self, user, step, yes=None):
        self.ran.append(step.verb)
        return Result(None, [], f"Did {step.verb}.", baffled=step.verb == "answer")

    def news(self, kind, row):
        self.loop._news.take = lambda: iter([Event(kind, row)])
        self.loop._tell_news()
        self.loop._note_progress()

    def say(self, text, after=1, **how):
        """What tess says to words that begin so many seconds after its own."""
        self.speaker.said.clear()
        began = time.monotonic() + after
        if how.get("woken") or self.console.expecting(began):
            self.console._heard(Utterance(text, began=began, **how))
        while not self.console._inbox.empty():
            self.loop._take(self.console._inbox.get())
            self.loop._note_progress()
        return " ".join(self.speaker.said)


@pytest.fixture
def talk(world, monkeypatch):
    with closing((talk := Talk(monkeypatch)).loop):
        yield talk


@pytest.mark.parametrize(("doubtful", "todos"), [(False, 1), (True, 0)])
def test_a_wake_word_that_may_be_its_own_echo_lets_nothing_run_unasked(world, doubtful, todos):
    phrases = Utterance(woken=True, doubtful=doubtful), Utterance("add a todo to buy some milk")
    with closing(Loop(Scripted(Speaking(silent=True), *phrases))) as loop, pytest.raises(EOFError):
        loop.run()
    assert len(world.json("todo", "list")) == todos


@pytest.mark.parametrize("words", [ROOM_TALK, ""])
def test_a_reply_that_is_not_followed_is_said_to_be_and_the_offer_to_read_on_stands(talk, words):
    talk.news("finished", IDLE)
    assert talk.say(words, doubtful=True) == PUZZLED
    assert talk.say("Read all of it.", after=30).startswith("cache has finished.")


@pytest.mark.parametrize("words", ["Bread all of it.", "Save that again."])
def test_a_wish_with_one_word_misheard_is_granted(talk, words):
    talk.news("finished", IDLE)
    assert talk.say(words).startswith("cache has finished.")
    assert not talk.ran


def test_a_late_answer_is_asked_for_again_and_late_talk_is_ignored(talk):
    talk.news("blocked", ASKING)
    assert [talk.say(words, after=30) for words in (ROOM_TALK, "Sorry?", "")] == ["", "", ""]
    assert talk.say("Yes.", after=70) == ""
    assert talk.say("Yes.", after=30) == f"{SAY_AGAIN} Allow it?"
    assert not talk.ran
    assert talk.say("Yes.") == "Did approve."


def test_an_answer_in_the_words_of_the_question_is_asked_for_again(talk):
    talk.news("blocked", ASKING)
    talk.speaker.echoes = True
    assert talk.say("Allow it.", woken=True) == SAY_AGAIN
    assert talk.say("Say it again.") == ""
    assert not talk.ran
    talk.speaker.echoes = False
    assert talk.say("Allow it.") == "Did approve."


@pytest.mark.parametrize("words", [ROOM_TALK, ""])
def test_talk_in_the_room_is_not_answered_for_ever_and_the_question_stays_open_by_name(talk, words):
    talk.news("blocked", ASKING)
    said = [talk.say(words, doubtful=True) for _ in range(4)]
    assert ("Allow it?" in said[0] or "npm audit fix" in said[0], said[2].endswith(BY_NAME), said[3]) == (
        True,
        True,
        "",
    )
    assert talk.say("Yes.", woken=True) == "Did approve."


def test_questions_that_tess_can_make_nothing_of_end_the_exchange(talk):
    talk.news("finished", IDLE)
    said = [talk.say("Are you coming to lunch?") for _ in range(4)]
    assert (said[2].endswith(BY_NAME), said[3]) == (True, "")


def test_what_follows_an_answer_is_met_too_and_changes_nothing_unasked(talk):
    talk.rows = [IDLE, replace(IDLE, name="billing")]
    talk.say("How is cache doing?", woken=True)
    assert talk.say("Why did its tests fail?") == "Did answer."
    assert talk.say("Tell billing to add a test.").endswith("?")
    assert "tell" not in talk.ran
    talk.say("No.")
    assert [talk.say(ROOM_TALK) for _ in range(2)] == [GIVE_UP, ""]


def test_after_be_quiet_talk_gets_no_remark(talk):
    talk.news("finished", IDLE)
    assert [talk.say(words) for words in ("Be quiet.", ROOM_TALK)] == ["", ""]


def test_a_verbs_own_question_meets_every_reply(world):
    speaker = Noted()
    phrases = Utterance(ROOM_TALK), Utterance("Yes.", late=True), Utterance(ROOM_TALK, late=True), Utterance("No.")
    assert Scripted(speaker, *phrases).ask("Commit it?") == "No."
    assert speaker.said == ["Commit it?", "Yes or no?", "If that was for me, say it again."]
