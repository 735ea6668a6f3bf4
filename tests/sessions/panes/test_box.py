import pytest

from tess.sessions.panes import box
from tess.sessions.panes.observe import Look
from tess.sessions.state import State
from tess.sessions.store.queue import Message
from tests.support.records import record_of

TOKEN = "[tess:3fa91c]"


def sees(text, shown):
    look = Look(record_of("id", "one", "codex"), State.IDLE, "", box=f"{TOKEN} {shown}")
    message = Message(1, TOKEN, text, "typed", 0)
    return box.holds(look, message), box.is_spliced(look, message)


@pytest.mark.parametrize("typed", ["x", "ж", "é", "日", "。", "🙂"])
@pytest.mark.parametrize("text", ["use pnpm", "ж é 日本語"])
def test_keys_of_any_script_among_a_message_keep_it_from_being_sent(text, typed):
    assert sees(text, text + typed) == sees(text, typed + text) == (False, True)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("cafe\u0301 한", "café \u1112\u1161\u11ab"),
        ("a 👩\u200d💻 b", "a 👩 b█"),
        ("go שלום", "go םולש"),
        ("a 𐐷", "a \ufffd"),
    ],
)
def test_a_message_is_known_however_the_terminal_draws_it(text, shown):
    assert sees(text, shown) == (True, False)
