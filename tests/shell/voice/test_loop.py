"""Who a phrase was for. The phrases and the fleet are given here; test_listen.py has the microphone."""

import re
from contextlib import closing
from dataclasses import replace

import pytest

from tess.base.offer import Offer
from tess.intents import dispatch
from tess.intents.table.result import Result
from tess.sessions.fleet.events import Event
from tess.shell import conversation
from tess.shell.voice.attention import Attention
from tess.shell.voice.console import BY_NAME, ECHOED, LATE, PUZZLED
from tess.shell.voice.input.utterance import Utterance
from tess.shell.voice.loop import Loop
from tess.shell.voice.output import announcements
from tess.shell.voice.output.speaker import Reading, Speaker, _Sound
from tess.shell.voice.user import VoiceUser
from tests.shell.voice.test_narrator import ASKING, CHOOSING, IDLE

ROOM_TALK, ROOM_QUESTION = "The plumber came round on Tuesday.", "Are you coming to lunch?"
REPORT = "The cache now keeps its entries for a minute. They are keyed by customer, and the oldest of them go first."
BILLING = replace(IDLE, name="billing")


class Noted(Speaker):
    """Says everything in no time, onto a list."""

    silent = busy = False

    def __init__(self, clock):
        super().__init__(silent=True)
        self.said, self.clock = [], clock

    def read(self, pieces):
        self.said += pieces
        self._sounds.append(_Sound(" ".join(pieces), self.clock() - 0.01, self.clock(), cut=False))
        return Reading(pieces, len(pieces), over=True)


class Talk:
    """The loop, on a clock that moves only between phrases."""

    def __init__(self, monkeypatch):
        self.now, self.rows, self.ran, self.replies, self.offer = 1000.0, [ASKING, IDLE], [], [], None
        self.speaker = Noted(lambda: self.now)
        self.console = VoiceUser(self.speaker, Attention(lambda: self.now))
        self.console._tick = self.reply
        monkeypatch.setattr(conversation, "live_rows", lambda: self.rows)
        monkeypatch.setattr(announcements, "last_message", lambda row: REPORT)
        monkeypatch.setattr(dispatch, "run", self.run)
        self.loop = Loop(self.console)

    def run(self, user, step, yes=None):
        self.ran.append(step.verb)
        offer, self.offer = self.offer, None
        return Result(None, [], f"Did {step.verb}.", baffled=step.slots.get("text") == ROOM_QUESTION, offer=offer)

    def news(self, kind, row):
        self.loop._news.take = lambda: iter([Event(kind, row)])
        self.loop._tell_news()
        self.loop._note_progress()

    def speak(self, text, after=2, **how):
        self.now += after
        if how.get("woken") or self.console.expecting(self.now):
            self.console._heard(Utterance(text, began=self.now, **how))

    def say(self, text, after=2, **how):
        """What tess says to words that begin so many seconds after its own."""
        self.speaker.said.clear()
        self.speak(text, after, **how)
        if not self.console._inbox.empty() and (heard := self.console.next()):
            self.loop._take(heard)
            self.loop._note_progress()
        return " ".join(self.speaker.said)

    def reply(self):
        """The next of the replies to a verb's own question. After the last, time passes."""
        if self.replies:
            self.speak(*self.replies.pop(0))
        elif self.console._inbox.empty():
            self.now += 100


@pytest.fixture
def talk(world, monkeypatch):
    with closing((talk := Talk(monkeypatch)).loop):
        yield talk


@pytest.mark.parametrize("doubtful", [False, True])
def test_a_wake_word_that_may_be_its_own_echo_lets_nothing_run_unasked(talk, doubtful):
    talk.speaker.busy = True
    talk.say("", woken=True, doubtful=doubtful)
    talk.say("Add a todo to buy some milk.")
    assert talk.ran == ([] if doubtful else ["todo_add"])


@pytest.mark.parametrize(("words", "woken"), [(ROOM_TALK, False), ("", False), ("", True)])
def test_a_reply_that_is_not_followed_is_said_to_be_and_the_offer_to_read_on_stands(talk, words, woken):
    talk.news("finished", IDLE)
    assert talk.say(words, doubtful=True, woken=woken) == PUZZLED
    assert talk.say("Read all of it.", after=30).startswith("cache has finished.")
    assert talk.say("Repeat that.", after=30).startswith("cache has finished.")


@pytest.mark.parametrize("words", ["Bread all of it.", "Save that again."])
def test_a_wish_with_one_word_misheard_is_granted(talk, words):
    talk.news("finished", IDLE)
    assert talk.say(words).startswith("cache has finished.")
    assert not talk.ran


@pytest.mark.parametrize("words", ["Yes.", "No, use the makefile instead.", "What does it want to run?"])
def test_a_late_answer_needs_the_name_and_is_told_so_and_late_talk_is_ignored(talk, words):
    talk.news("blocked", ASKING)
    assert [talk.say(each, after=11) for each in (ROOM_TALK, ROOM_QUESTION, "Excuse me?", "")] == [""] * 4
    assert talk.say(words) == f"{LATE} {BY_NAME}"
    assert talk.say("Okay.") == ""
    assert talk.say("Yes.", woken=True) == "Did approve."
    assert talk.ran == ["approve"]


def test_a_yes_after_a_word_to_somebody_else_needs_the_name(talk):
    talk.news("blocked", ASKING)
    talk.console.attention.turned_away()
    assert talk.say("Yeah, go ahead.") == f"{LATE} {BY_NAME}"
    assert not talk.ran


def test_an_answer_in_the_words_of_the_question_is_asked_for_again(talk):
    talk.news("blocked", ASKING)
    talk.say("", doubtful=True)
    assert talk.say("Allow it.", after=0.7, woken=True) == ECHOED
    assert talk.say("Say it again.", after=0.7) == ""
    assert not talk.ran
    assert talk.say("Allow it.") == "Did approve."


@pytest.mark.parametrize("news", [("blocked", ASKING), ("finished", IDLE)])
@pytest.mark.parametrize("words", [ROOM_TALK, ROOM_QUESTION, "", "Thanks.", "Sorry?"])
def test_talk_in_the_room_is_not_answered_for_ever_and_a_request_stays_open(talk, news, words):
    talk.news(*news)
    said = [text for _ in range(6) if (text := talk.say(words, doubtful=not words))]
    assert 0 < len(said) <= 4
    assert said[-1].endswith(BY_NAME)
    if news[1] is ASKING:
        assert talk.say("Yes.", woken=True) == "Did approve."


def test_once_it_has_asked_for_its_name_it_still_repeats_itself_without(talk):
    talk.news("finished", IDLE)
    assert [talk.say(ROOM_TALK) for _ in range(3)][-1].endswith(BY_NAME)
    assert talk.say("Could you repeat that?").endswith(BY_NAME)


@pytest.mark.parametrize(
    ("words", "sent"),
    [("Yes, please.", True), ("No, leave that where it is.", True), ("Okay.", False), ("Yeah, I know.", False)],
)
def test_an_offer_that_ends_a_finished_turn_is_taken_only_by_a_plain_yes(talk, monkeypatch, words, sent):
    monkeypatch.setattr(announcements, "last_message", lambda row: "The map is done. Shall I also remove the old one?")
    talk.news("finished", IDLE)
    assert talk.say(words).startswith("Did tell" if sent else "Tell cache")


def test_steering_and_commands_that_work_do_not_end_the_exchange(talk):
    talk.rows = [CHOOSING]
    talk.news("blocked", CHOOSING)
    for words in ("Say that again.", "Say that again.", "What are the options?", "The second one."):
        talk.say(words)
    for words in ("Thanks.", "Status.") * 3:
        talk.say(words)
    assert talk.ran == ["choose", *["status"] * 3]


def test_a_misheard_yes_does_not_become_the_answer(talk):
    talk.rows = [CHOOSING]
    talk.news("blocked", CHOOSING)
    asked = talk.say("The second one.", doubtful=True)
    assert "Option 2 is SHA 512" in asked
    assert talk.say("Ness.", doubtful=True) == asked
    talk.say("What are the options?")
    assert not talk.loop._conversation.pending


def test_what_follows_an_answer_is_met_too_and_changes_nothing_unasked(talk):
    talk.rows = [IDLE, BILLING]
    talk.say("How is cache doing?", woken=True)
    assert [talk.say("Why did its tests fail?") for _ in range(4)] == ["Did answer."] * 4
    assert talk.say("Tell billing to add a test.").endswith("?")
    assert "tell" not in talk.ran
    assert talk.say("Yes.") == "Did tell."
    assert [talk.say(ROOM_TALK) for _ in range(2)] == [f"{PUZZLED} {BY_NAME}", ""]


def test_an_offer_is_put_again_after_a_question_about_its_session_only(talk):
    talk.rows, talk.offer = [IDLE, BILLING], Offer("Ship it?", "ship", {"session": "cache"})
    assert talk.say("Test cache.", woken=True).endswith(offer := talk.loop._narrator.question()[-1])
    assert talk.say("Which test was that?") == f"Did answer. {offer}"
    assert talk.say("How is billing doing?").startswith("I dropped my question.")


@pytest.mark.parametrize("wish", ["Be quiet.", "Do not disturb."])
def test_once_told_to_be_quiet_it_answers_only_to_its_name(talk, wish):
    talk.news("blocked", ASKING)
    talk.say(wish)
    assert [talk.say(words) for words in (ROOM_TALK, ROOM_QUESTION, "Yeah.")] == [""] * 3
    assert talk.say("Yes.", woken=True) == "Did approve."


def test_words_begun_before_the_news_do_not_act_on_it(talk):
    talk.rows = [IDLE, BILLING]
    talk.news("finished", BILLING)
    assert talk.say("Tell it to add a test.", after=-0.1, woken=True).endswith("?")
    assert not talk.ran


def test_a_reply_begun_as_a_request_starts_is_met_and_does_nothing_unasked(talk):
    talk.news("blocked", ASKING)
    assert talk.say("No, never do that here.", after=0.3).endswith("?")
    assert not talk.ran


@pytest.mark.parametrize(
    ("words", "doubtful"), [("Why did they fail?", True), ("No, tell me which tests failed.", False)]
)
def test_a_question_in_reply_to_an_offer_is_answered(talk, words, doubtful):
    talk.rows, talk.offer = [IDLE], Offer("Send it the failures?", "forward", {"session": "cache", "what": "tests"})
    talk.say("Test cache.", woken=True)
    assert "Did answer." in talk.say(words, doubtful=doubtful)


def test_words_that_follow_a_command_after_a_breath_are_not_lost(talk):
    talk.news("blocked", ASKING)
    talk.speak("No.")
    heard, talk.now = talk.console.next(), talk.now + 2
    talk.loop._take(heard)
    talk.speaker.hush = lambda: pytest.fail("the outcome was cut off")
    assert talk.say("Use the makefile instead.", after=-1)
    assert talk.ran == ["deny"]


def test_a_request_that_the_loudspeaker_failed_to_say_is_not_approved_from_the_room(talk):
    talk.news("blocked", ASKING)
    talk.speaker.broken = talk.speaker.silent = True
    talk.say("Yeah.")
    assert not talk.ran


@pytest.mark.parametrize("words", ["Not the first one.", "I don't want the first one."])
def test_an_option_that_is_ruled_out_is_not_picked(talk, words):
    talk.rows = [CHOOSING]
    talk.news("blocked", CHOOSING)
    assert re.search(r"nothing was done.* Which one\?$", talk.say(words))
    assert talk.say("The second one.") == "Did choose."


@pytest.mark.parametrize("words", ["Redis.", "Use Redis.", "I'd go with Redis."])
def test_any_answer_to_the_question_that_ended_a_turn_is_offered_to_its_agent(talk, words):
    talk.rows = [asking := replace(IDLE, ended="asked")]
    talk.news("asks", asking)
    assert talk.say(words).startswith("Tell cache")
    assert talk.say("Yes.") == "Did tell."


@pytest.mark.parametrize(
    ("replies", "said", "answer"),
    [
        ([(ROOM_TALK,), ("Yes.",)], [PUZZLED, "Commit it?"], True),
        ([("Commit it.", 0.7), ("Yes.",)], [ECHOED], True),
        ([("Say that again.", 20), ("Yes.",)], ["Commit it?"], True),
        ([(ROOM_TALK, 20), ("Yes.",), ("Yes.",)], [LATE, BY_NAME], False),
        ([("Well, he came round.",)] * 5 + [("Yes.",)], [PUZZLED, "Commit it?"] * 2 + [PUZZLED, BY_NAME], False),
    ],
)
def test_a_verbs_own_question_is_answered_in_the_same_way(talk, replies, said, answer):
    talk.replies = replies[:]
    assert talk.console.confirm("Commit it?") is answer
    assert talk.speaker.said == ["Commit it?", *said]
