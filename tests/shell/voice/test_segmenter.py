"""Phrase cutting and the wake word, on real speech and the real models."""

from contextlib import closing

import numpy as np
import pytest

from tess.intents.language import replies
from tess.models.speech import RATE, audio
from tess.shell.conversation import Conversation
from tess.shell.voice import floor
from tests.support.microphone import synthesize
from tests.support.room import Room, silence
from tests.support.user import ScriptedUser


@pytest.fixture
def room():
    conversation = Conversation(ScriptedUser())
    with closing(Room(preview=lambda text: conversation.preview(text, spoken=True, rows=[]))) as room:
        yield room


@pytest.fixture
def speech(world):
    return lambda sentence: audio.read(synthesize(world, sentence))


def noise(seconds, smoothing):
    white = np.random.default_rng(1).normal(0, 0.2, int(seconds * RATE))
    return np.convolve(white, np.hanning(smoothing) / smoothing**0.5, "same").astype(np.float32)


def test_only_a_phrase_that_starts_with_tess_is_delivered(room, speech):
    assert not room.play(speech("I asked Tess to ship it, and then we went out for lunch"))
    assert not floor.user_talking.is_set()
    assert not room.play(silence(1), speech("Test the login page"), silence(1))
    [heard] = room.play(speech("Tess, how much have we spent?") / 30, silence(1))
    assert (heard.text.lower(), heard.woken, heard.doubtful) == ("how much have we spent?", True, False)


def test_a_whole_sentence_closes_soon_and_an_unfinished_one_is_waited_for(room, speech):
    room.play(speech("Tess, how much have we spent?"))
    assert room.seconds_until_heard() < 0.5
    assert not room.play(speech("Tess, start a new agent and"), silence(1))
    [heard] = room.play(speech("have it fix the login page"), silence(2))
    assert "new agent" in heard.text
    assert "page" in heard.text


def test_silence_a_fan_and_a_cough_are_no_reply(room, speech):
    room.segmenter.expecting = lambda began: True
    assert not room.play(silence(2), noise(3, 64), silence(1), noise(2, 3), silence(1))
    burst = speech("huh")
    cough = burst + np.resize(noise(1, 5), len(burst)) * np.abs(burst) * 8
    heard = room.play(cough, cough, silence(2))
    assert not [phrase for phrase in heard if replies.is_yes(phrase.text) and not phrase.doubtful]
    [heard] = room.play(speech("Yes."), silence(2))
    assert replies.is_yes(heard.text)
    assert not heard.doubtful


def test_a_word_begun_before_the_key_is_kept_and_a_gap_makes_a_phrase_doubtful(room, speech, monkeypatch):
    monkeypatch.setattr(
        "tess.shell.voice.input.talk_key.FIRST_REPEAT_SECONDS", 0
    )  # sound passes faster than the clock here
    room.segmenter.hands_free = False
    sentence = speech("How much have we spent?")
    for gap in (False, True):
        room.play(sentence[: RATE // 2])
        room.segmenter.press()
        if gap:
            room.segmenter.skip()
        room.play(sentence[RATE // 2 :], silence(0.3))
        room.segmenter.press()
        assert (room.heard[-1].text, room.heard[-1].doubtful) == ("How much have we spent?", gap)


@pytest.mark.parametrize(("words", "at_once"), [("How much have we spent?", True), ("Add a todo to buy milk.", False)])
def test_only_a_command_that_reads_is_taken_before_its_last_sound_comes(room, speech, monkeypatch, words, at_once):
    monkeypatch.setattr("tess.shell.voice.input.talk_key.FIRST_REPEAT_SECONDS", 0)
    monkeypatch.setattr("tess.shell.voice.input.phrase.LAST_WORD_SECONDS", 600)
    room.segmenter.hands_free = False
    sentence = speech(words)
    end = np.flatnonzero(abs(sentence) > 0.01)[-1] - RATE // 12
    room.segmenter.press()
    room.play(sentence[:end])
    room.segmenter.press()
    assert bool(room.heard) == at_once
    room.play(sentence[end:], silence(1))
    assert [heard.text.lower() for heard in room.heard] == [words.lower()]


def test_a_reply_that_starts_in_a_gap_of_the_sound_is_doubtful(room, speech):
    room.segmenter.expecting = lambda began: True
    words = speech("Go ahead.")
    words = words[np.argmax(abs(words) > 0.02) :]
    for pause, doubtful in ((0, True), (0.5, False)):
        room.segmenter.skip()
        [heard] = room.play(silence(pause), words, silence(2))
        assert heard.doubtful == doubtful


def test_a_word_to_somebody_else_is_noted_and_not_delivered(room, speech):
    turns = []
    room.segmenter.expecting, room.segmenter.turned_away = lambda began: True, lambda: turns.append(True)
    assert not room.play(speech("Jessica, shall I order the pizza?"), silence(2))
    assert turns
