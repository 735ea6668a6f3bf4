"""A pattern that backtracks without end would hold a pane's keyboard, and so its agent, for ever."""

import signal
from contextlib import contextmanager

import pytest

from tess.sessions import agents
from tess.sessions.agents.base import screen
from tess.sessions.system.tmux import Pane
from tests.sessions.agents.test_screens import SCREENS

CPU_SECONDS = 1  # a thousand times what a screen takes


@contextmanager
def bounded(text):
    before = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"reading this screen does not end:\n{text}"))
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def frames(lines):
    """A screen as it is caught while it is drawn, and with any of its lines drawn over and over."""
    for at, line in enumerate(lines):
        yield lines[: at + 1]
        yield [*lines[:at], *[line] * 40]
        yield [*lines[: at + 1], *["some words of a reply " * 7] * 10]


@pytest.mark.parametrize("name", sorted({file.name.split("-")[0] for file in SCREENS.iterdir()}))
def test_a_half_drawn_screen_is_read_at_once(name):
    reader = agents.get(name).screen
    drawn = (screen.compact(file.read_text()) for file in SCREENS.glob(f"{name}-*"))
    for text in {"\n".join(frame) for lines in drawn for frame in frames(lines)}:
        with bounded(text):
            screen.match([*reader.rules, *screen.ANY_MENU], reader.legible(text))
            reader.box(Pane("%1", text=text))
