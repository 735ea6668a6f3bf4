"""A plain shell, perhaps with a command to run first."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ...base import files
from ..state import State
from .base.agent import Agent, Command, Start
from .base.keyboard import Keyboard
from .base.screen import Screen, Sign

if TYPE_CHECKING:
    from ..store.records import Record
    from ..system.tmux import Pane

SHELLS = frozenset({"sh", "bash", "zsh", "fish", "dash", "ksh", "tcsh", "csh", "nu", "xonsh", "elvish"})
# The trap lets Ctrl-C end the command and leave the shell.
_RUN_THEN_STAY = 'trap : INT; "$0" "$1"; echo "[exit $?]"; rm -f "$1"; exec "$0"'


class _Screen(Screen):
    def own_status(self, record: Record, pane: Pane) -> Sign:
        if record.launch.address and os.path.exists(record.launch.address):
            return Sign(State.WORKING, "its command has not ended")
        if pane.program.lstrip("-") in SHELLS:
            return Sign(State.IDLE, f"{pane.program} is in the foreground")
        return Sign(State.WORKING, f"{pane.program} is in the foreground", f"running {pane.program}")


class _Keyboard(Keyboard):
    interrupt = ("C-c",)


class Terminal(Agent):
    name = "terminal"
    program = "sh"
    converses = False
    screen, keyboard = _Screen(), _Keyboard()

    def command(self, start: Start) -> Command:
        shell, script = os.environ.get("SHELL") or "/bin/sh", start.record.folder / "command"
        if not start.prompt:
            script.unlink(missing_ok=True)
            return Command([shell])
        files.write_text(script, start.prompt + "\n", 0o600)
        return Command(["/bin/sh", "-c", _RUN_THEN_STAY, shell, str(script)], prompted=True, address=str(script))


AGENT = Terminal()
