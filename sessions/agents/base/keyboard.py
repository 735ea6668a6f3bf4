"""How an agent is typed into, and how its dialogs are answered."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from ....base import files
from . import transcripts
from .screen import Dialog

if TYPE_CHECKING:
    from pathlib import Path

    from ...store.records import Record
    from ...system.tmux import Pane

    Press = Callable[[Sequence[str], Callable[[Pane], object]], Pane | None]
    """Presses keys, unless a dialog is open. Gives the pane as it first passes the test, if it soon does."""

Action = Literal["submit", "interrupt", "stash", "unstash", "accept", "cancel", "up", "down", "unfold", "recall"]
Bindings = Mapping[Action, Sequence[str]]


class Keyboard:
    """Keys have tmux's names. Those that are an `Action` may have been rebound by the user, so `keys` gives them."""

    submit: Sequence[str] = ("Enter",)
    interrupt: Sequence[str] = ("Escape",)
    stash: Sequence[str] = ()
    """Keys that put a draft aside. Without them, a message waits until the box is empty."""
    unstash: Sequence[str] = ()
    accept: Sequence[str] = ("Enter",)
    cancel: Sequence[str] = ("Escape",)
    up: Sequence[str] = ("Up",)
    down: Sequence[str] = ("Down",)
    unfold: Sequence[str] = ()
    """Keys that bring up the options of a question that shows none."""
    recall: Sequence[str] = ()
    """Keys that stop its sub-agents."""
    next_view: Sequence[str] = ()
    """Keys that go round its sub-agents' conversations, and then back to its own."""
    sub_agents_command = ""
    """Its command that lists them, where they are stopped from that list."""
    unstashes_itself = False
    """The draft comes back when a message is sent."""
    open_field: Sequence[str] = ()
    """Keys that make a question's free answer take text."""
    review = ""
    """Words of the dialog that follows a question's answer, whose first option sends it."""
    confirmation = ""
    """Words of the dialog that follows an "always", which `accept` closes."""
    explained_no = ""
    """The option that refuses with the user's words, for an agent whose turn goes on after a plain no."""
    forgets_refused = False
    """After a no, its model no longer knows what it had asked."""
    returns_prompt = False
    """Interrupted before it has answered, it forgets the prompt and puts it back in the box, if that is empty."""
    modes = ""
    """Finds the sign of a mode that `interrupt` changes before it interrupts, such as Vim's."""
    expands_tabs = False
    paste_pause = 0.0
    dialog_pause = 1.0
    """How long a new dialog ignores keys."""

    def keys(self, record: Record, action: Action) -> Sequence[str]:
        """Nothing, if the user has left the action without a key."""
        file = record.folder / "keys.json"
        rebound: Bindings = json.loads(file.read_bytes()) if file.exists() else {}
        return rebound.get(action, getattr(self, action))

    def note_bindings(self, record: Record) -> None:
        """At a launch, which is when the agent reads them too."""
        if rebound := self.rebound(record):
            files.write_text(record.folder / "keys.json", json.dumps(rebound), 0o600)
        else:
            (record.folder / "keys.json").unlink(missing_ok=True)

    def rebound(self, record: Record) -> Bindings:
        """What the user's settings make of the actions. The agent itself reports a faulty file."""
        return {}

    def to_editing(self, screen: str) -> Sequence[str]:
        """Keys after which the box can be edited, as in Vim's insert mode. They may type a letter."""
        return ()

    def takes_input_while_busy(self, record: Record) -> bool:
        """A message typed now would be kept for the model, and would cut nothing off."""
        return False

    def leaves_running(self, call: str) -> bool:
        """This tool call, worded as in a session's row, would run on after an interrupt."""
        return False

    def stop_request(self, record: Record) -> Path | None:
        """A file that it watches for, and that ends its turn without any key."""
        return None

    def stop_sub_agents(self, record: Record, press: Press) -> bool:
        """For those that outlast its turn. Returns whether any was told to stop. A view may be left open."""
        return False

    def sub_agents_marks(self, record: Record) -> set[tuple[str, str]]:
        """The variables of the commands that would outlast its working sub-agents."""
        return set()

    def viewed(self, screen: str) -> str:
        """Names the sub-agent whose conversation shows in place of its own."""
        return ""

    def can_stash(self, draft: str) -> bool:
        return bool(self.stash)

    def pastes(self, text: str) -> list[str]:
        """A message as the pastes that put it in the box. The space closes a completion menu that would eat Enter."""
        return [text + " "]

    def restored(self, text: str) -> str:
        """What to add for the model when the box alters this message."""
        altered = self.expands_tabs and "\t" in text
        return f"The message box turned this message's tabs into spaces. As it was written:\n{text}" if altered else ""

    def logs(self, record: Record) -> Sequence[Path]:
        """The files in which it keeps what its model was told."""
        return ()

    def is_prompt(self, line: bytes) -> bool:
        """Whether this line of a log is one that the model got."""
        return True

    def has_read(self, record: Record, token: str, taken: bool) -> bool:
        """The model has the message with this token. `taken`: tess's hook saw it or, without hooks, it left the box.

        A log has the last word, as the agent may only have queued the message, and another hook may have refused it.
        """
        if logs := self.logs(record):
            return any(self.is_prompt(line) for log in logs for line in transcripts.lines_with(log, token))
        return taken and record.reported.event != "prompt"  # without a log, the next hook shows that it went on

    def answer(self, record: Record, dialog: Dialog, choice: int | None) -> Sequence[str]:
        """The keys for the next step towards an option, or towards no. Called again while the cursor moves."""
        if choice is None:
            return self.keys(record, "cancel")
        if dialog.selected is None:
            return ()
        # One step at a time: with more on their way, the next look would show a cursor that is about to move.
        return self.keys(
            record, "accept" if choice == dialog.selected else "down" if choice > dialog.selected else "up"
        )
