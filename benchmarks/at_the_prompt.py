"""A line as tess's prompt takes it, in this process."""

import os
from contextlib import redirect_stdout
from functools import cache

from tess.intents import table
from tess.shell.conversation import Conversation
from tess.shell.ui.terminal import Terminal


@cache
def _conversation():
    table.load("tess.shell.verbs")
    return Conversation(Terminal(frozenset({"--yes"})))


def take(line):
    """Up to its last line of output. A question gets a yes."""
    with open(os.devnull, "w") as screen, redirect_stdout(screen):
        turn = _conversation().take(line)
        turn = _conversation().take("yes") if turn.question else turn
    assert turn.results and not turn.code, (line, turn)
