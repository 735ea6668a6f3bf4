"""How an agent is typed into, and how its dialogs are answered."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .screen import Dialog

if TYPE_CHECKING:
    from ...store.records import Record


class Keyboard:
    interrupt: Sequence[str] = ("Escape",)
    stash: Sequence[str] = ()
    """Keys that put a draft aside. Without them, a message waits until the box is empty."""
    unstash: Sequence[str] = ()
    unstashes_itself = False
    """The draft comes back when a message is sent."""
    unfold: Sequence[str] = ()
    """Keys that bring up the options of a question that shows none."""
    open_field: Sequence[str] = ()
    """Keys that make a question's free answer take text."""
    review = ""
    """Words of the dialog that follows a question's answer, whose first option sends it."""
    expands_tabs = False
    paste_pause = 0.0
    dialog_pause = 1.0
    """How long a new dialog ignores keys."""

    def takes_input_while_busy(self, record: Record) -> bool:
        """A message typed now would be kept for the model, and would cut nothing off."""
        return False

    def can_stash(self, draft: str) -> bool:
        return bool(self.stash)

    def pastes(self, text: str) -> list[str]:
        """A message as the pastes that put it in the box. The space closes a completion menu that would eat Enter."""
        return [text + " "]

    def restored(self, text: str) -> str:
        """What to add for the model when the box alters this message."""
        altered = self.expands_tabs and "\t" in text
        return f"The message box turned this message's tabs into spaces. As it was written:\n{text}" if altered else ""

    def has_read(self, record: Record, token: str, taken: bool) -> bool:
        """The model has the message with this token. `taken`: a hook saw it or, without hooks, it left the box."""
        return taken

    def answer(self, record: Record, dialog: Dialog, choice: int | None) -> Sequence[str]:
        """The keys for the next step towards an option, or towards no. Called again while they are arrows."""
        if choice is None:
            return self.interrupt
        if dialog.selected is None:
            return ()
        # One step at a time: with more on their way, the next look would show a cursor that is about to move.
        return ["Enter" if choice == dialog.selected else "Down" if choice > dialog.selected else "Up"]
