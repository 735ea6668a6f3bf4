import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.models.speech import prompts, transcript
from tess.models.speech.decoder import Decoding
from tess.models.speech.transcript import Transcript

PROMPT = prompts.conversational(["pdf-export", "kafka-lag"], ["export invoices with ghostscript"])


def read(text, probability=0.9, seconds=3, cut_off=False):
    return transcript.read(Decoding(text, (probability,), cut_off), PROMPT, seconds)


@pytest.mark.parametrize(
    "text", ["", "[BLANK_AUDIO]", "(clears throat)", "*cough*", "♪ ♪", "[Music", "Thank you.", " you", "..."]
)
def test_what_whisper_writes_for_noise_is_nothing(text):
    assert read(text) == Transcript()


@pytest.mark.parametrize("start", ["Tess,", "tess", "Hey Tess.", "OK, Tess:", "Test,", "Tes", "(coughs) Tess,"])
def test_the_wake_word_is_taken_off_the_start(start):
    heard = read(f"{start} ship pdf export.")
    assert (heard.text, heard.woken) == ("ship pdf export.", True)


@pytest.mark.parametrize(
    "text", ["Test the login page.", "Jess, can you look?", "Run the Tess again.", "Tessellate it.", "Tess's broken."]
)
def test_other_talk_does_not_wake(text):
    assert (read(text).text, read(text).woken) == (text, False)


def test_a_wake_word_that_whisper_guessed_needs_a_second_listening():
    assert [(heard.woken, heard.nearly_woken) for heard in (read("Tess, go on.", p) for p in (0.2, 0.6, 0.9))] == [
        (False, True),
        (True, True),
        (True, False),
    ]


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
    assert max(len(prompt(names, tasks)) for prompt in (prompts.conversational, prompts.plain)) < 800


@given(st.text(max_size=200))
def test_any_output_is_read_as_one_printable_line(text):
    assert not set(read(text).text) & set("\n\x1b[(")
