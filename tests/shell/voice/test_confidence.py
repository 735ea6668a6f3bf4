"""Weighing two listenings. Their texts are given here; test_hearing.py has the real recognisers."""

import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.intents.dialogue.dialogue import REPLY, Dialogue
from tess.intents.plan.context import Context
from tess.intents.plan.plan import Outcome, Plan
from tess.models.speech.transcript import Transcript
from tess.sessions.row import Row
from tess.sessions.state import State
from tess.shell.voice.input import candidates, confidence, wake
from tess.shell.voice.input.reading import Reading
from tess.shell.voice.input.wake import Call

ASKING = Row("kafka-lag", "codex", State.BLOCKED, "wants to run make", dialog="d", dialog_kind="approval")
FLEET = [Row("thumbnails", "claude", State.IDLE), ASKING]


def heard(text, *others, share=1):
    """`word:30` has that percentage; any other word has 97."""
    words = [re.fullmatch(r"(.*?)(?::(\d+))?", word).groups("97") for word in text.split()]
    chances = tuple(int(chance) / 100 for _, chance in words)
    return Transcript(" ".join(word for word, _ in words), chances, share=share, others=others)


def reader(asked=False):
    dialogue = Dialogue()
    if asked:
        dialogue.told(ASKING, shown=True, asked=True)
    preview = cache(lambda text: dialogue.preview(text, Context(lambda: FLEET, spoken=True)))
    return lambda words: Reading(candidates.text(words), preview)


def weigh(first, second, asked=False):
    listenings, read = [heard(one) if isinstance(one, str) else one for one in (first, second)], reader(asked)
    best = confidence.chosen(listenings, read)
    return read(best), confidence.is_believed(best, listenings, read)


def test_each_listening_gives_the_words_that_it_is_surer_of():
    reading, believed = weigh("tell thumbnails cash:50 the sizes first", "tell thumbnails cache the sighs:50 first")
    assert (reading.text, believed) == ("tell thumbnails cache the sizes first", False)


def test_a_less_likely_text_wins_if_it_answers_the_open_question():
    first = heard("Snope:60", heard("Nope.:40", share=0.4), share=0.6)
    assert weigh(first, "Snope:60", asked=True)[0].plan.steps[0].verb == "deny"


@pytest.mark.parametrize(
    ("first", "second", "believed"),
    [
        ("turn down the rate", "turn down:40 the rate", True),
        ("resize thirty images", "resize 30 images", True),
        ("keep the proto files", "keep the protofiles", True),
        ("keep the proto files", "keep the prototype:20 files", True),
        ("turn down the rate", "turn on:70 the rate", False),
        ("turn down:30 the rate", "turn down:35 the rate", False),
        ("delete the old charts", "don't:20 delete the old charts", False),
        ("delete the old charts", "delete the charts", False),
        ("open a draft", "open the draft", True),
        ("add an index", "add index", True),
        ("empty the cart", "empty the card:60", False),
        ("empty the cart:75", "empty the card:60", False),
        ("fix the memory leap", "fix the memory leak", False),
        ("enable the cache", "disable:60 the cache", False),
        ("lock the table", "unlock:60 the table", False),
        ("wait 15 seconds", "wait 50:60 seconds", False),
        ("delete the branch", "dilute:60 the branch", False),
        ("check that it can log in", "check that it can't:20 log in", False),
        ("note that it should retry", "note that it shouldn't:20 retry", False),
        ("drop every table", "drop just the:30 staging table", False),
        ("set the price to $7.50", "set the price to $750", False),
        ("pin it at 1.5", "pin it at 15", False),
        ("pin it at 1.5", "pin it at one point five", True),
    ],
)
def test_a_change_runs_unasked_only_if_every_word_is_borne_out(first, second, believed):
    reading, sure = weigh(f"tell thumbnails to {first}", f"tell thumbnails to {second}")
    assert (reading.acts, sure) == (True, believed)


@pytest.mark.parametrize(
    ("said", "enough"), [("status", True), ("No.", True), ("Yes.", False), ("deny kafka-lag", False)]
)
def test_one_listening_is_never_enough_for_a_yes_or_a_change(said, enough):
    first = heard(said)
    assert confidence.needs_no_second(first, reader(asked=True)(candidates.words(first))) == enough


@pytest.mark.parametrize(("said", "enough"), [("Be quiet.", True), ("Red all of it.", True), ("Go on.", False)])
def test_one_listening_is_enough_to_steer_the_reading_unless_that_may_be_a_yes(said, enough):
    assert confidence.needs_no_second(heard(said), Reading(said, lambda _: Plan(Outcome.ANSWER, REPLY))) == enough


@given(
    st.sampled_from(
        ["No.", "No.:10", "Now.", "Know.:30", "Go.", "Oh.", "Nope.", "Now, allow it.", "Now go ahead.", ""]
    ),
    st.sampled_from(["Yes.", "Go.", "Okay.", "Yeah.", "Now.", "Allow it.", "Now go ahead.", "approve kafka-lag"]),
    st.booleans(),
)
def test_what_may_have_been_a_no_never_approves(no, other, swapped):
    reading, believed = weigh(*((other, no) if swapped else (no, other)), asked=True)
    assert not (believed and reading.acts and reading.steps[0].verb == "approve")


def test_a_plain_yes_and_a_no_heard_as_now_are_believed():
    for first, second, verb in (("Yes.", "Yeah.:60", "approve"), ("Now.", "No.:50", "deny"), ("Now.", "Now.", "deny")):
        reading, believed = weigh(first, second, asked=True)
        assert (reading.steps[0].verb, believed) == (verb, True)


@pytest.mark.parametrize(
    ("listenings", "call"),
    [
        (["Hey Tess, status"], Call.SURE),
        (["Tess,:60 status"], Call.NONE),
        (["Tess,:60 status", "Tes:70 status"], Call.SURE),
        (["Test status", "Tess, status"], Call.UNSURE),
        (["Jess,:40 status", "Tess, status"], Call.SURE),
        (["Jess,:70 status", "Tess, status"], Call.UNSURE),
        (["Test:70 status", "Tess, status"], Call.UNSURE),
        (["Test status", "Tess,:60 status"], Call.NONE),
        (["Test tell it to wait", "Tess,:60 tell it to wait"], Call.UNSURE),
        (["Test the page", "Tess,:60 the page"], Call.NONE),
        (["Test tell it to wait", "Test tell it to wait"], Call.NONE),
        (["Jess, status", "Tess, status"], Call.NONE),
        (["Yes, status", "Tess, status"], Call.NONE),
        (["Test, status", "Test, status"], Call.NONE),
        (["Run the Tess again."], Call.NONE),
        (["Tess's broken."], Call.NONE),
        (["Tessellate it."], Call.NONE),
    ],
)
def test_the_wake_word_has_to_be_borne_out(listenings, call):
    assert wake.call([wake.opening(heard(text)) for text in listenings]) is call


def test_what_the_wake_word_was_taken_for_is_left_out_only_once_tess_is_called():
    assert wake.without(heard("OK, Tess: ship:50 it"), called=False).chances == (0.5, 0.97)
    assert [wake.without(heard("Test ship it"), called=known).text for known in (False, True)] == [
        "Test ship it",
        "ship it",
    ]
