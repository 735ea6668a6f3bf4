import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.models.speech import prompts, transcript
from tess.models.speech.decoder import Decoding, by_word
from tess.models.speech.transcript import Transcript

PROMPT = prompts.first(["pdf-export", "kafka-lag"], ["export invoices with ghostscript"])


def read(text, probability=0.9, seconds=3, cut_off=False):
    return transcript.read(Decoding(text, (probability,) * len(text.split()), cut_off), PROMPT, seconds)


@pytest.mark.parametrize(
    "text", ["", "[BLANK_AUDIO]", "(clears throat)", "*cough*", "♪ ♪", "[Music", "Thank you.", " you", "..."]
)
def test_what_whisper_writes_for_noise_is_nothing(text):
    assert read(text) == Transcript()


def test_each_word_keeps_the_probability_of_its_least_likely_token():
    pieces = [".", " (", "coughs", ")", " Ship", " th", "umb", "nails", ",", " now"]
    decoding = by_word(pieces, [0.1, 0.2, 0.2, 0.2, 0.9, 0.8, 0.3, 0.7, 0.1, 0.6])
    heard = transcript.read(decoding, PROMPT, 3)
    assert (heard.text, heard.chances) == ("Ship thumbnails, now", (0.9, 0.3, 0.6))


def test_a_word_that_other_texts_lack_is_less_likely():
    decoding = Decoding("Bump note.", (1, 1), share=0.6, others=(Decoding("Bump node.", (1, 1), share=0.4),))
    heard = transcript.read(decoding, "", 3)
    assert [one.chances for one in (heard, *heard.others)] == [(1, 0.6), (1, 0.4)]


@pytest.mark.parametrize(("ours", "theirs", "chance"), [("Dockerfile", "Docker file", 1), ("25", "2.5", 0.6)])
def test_words_that_are_joined_bear_each_other_out_and_digits_do_not(ours, theirs, chance):
    decoding = Decoding(ours, (1,), share=0.6, others=(Decoding(theirs, (1,) * len(theirs.split()), share=0.4),))
    assert transcript.read(decoding, "", 3).chances == (chance,)


def test_a_loop_is_said_once_and_is_faulty():
    heard = read("Who needs me? Who needs me? Who needs")
    assert (heard.text, heard.faulty) == ("Who needs me?", True)
    assert read("Tess, tell, tell, tell").faulty
    assert read("Ship it and", cut_off=True).faulty
    assert not read("No, no. Ship kafka lag. Ship pdf export.").faulty


def test_a_copy_of_the_prompt_is_faulty():
    assert read("Approve it, deny it, kill it or ship it.").faulty
    assert read("Approve it.", probability=0.5).faulty
    assert read("Tess, show me the diff for pdf export.", seconds=0.4).faulty
    assert not read("Tess, show me the diff for pdf export.").faulty


def test_prompts_hold_names_and_the_words_of_tasks_and_stay_short():
    assert "pdf export" in PROMPT
    assert "ghostscript" in PROMPT
    names, tasks = [f"session-{n}" for n in range(300)], [f"task{n} " * 20_000 for n in range(300)]
    assert max(len(prompt(names, tasks)) for prompt in (prompts.first, prompts.second)) < 800


@given(st.text(max_size=200))
def test_any_output_is_read_as_one_printable_line(text):
    assert not set(read(text).text) & set("\n\x1b[(")
