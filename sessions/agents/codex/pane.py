"""Codex's screen and keys."""

from __future__ import annotations

import re
import time
from typing import TYPE_CHECKING

from ...state import State
from ..base.keyboard import Keyboard
from ..base.screen import Rule, Screen, Sign

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane

_CONFIRM = r"Press enter to confirm or esc to .*\Z"
_ASKS = r"^  (?:Would you like|Do you want) to "
_PROMPT = r"^›(?! \d+\. ) ?"
_HINTS = r"(?!.*(?i:\benter\b|\besc\b(?! again)))  .+"
_FOOT = rf"\n(?:─+)?(?:\n{_HINTS}){{1,3}}|\n─+"
_BOX = rf"{_PROMPT}(?=(?P<tall>.* [\0↑]$)?)(?P<typed>.*(?:\n(?:  .*)?)*?)(?(tall)(?:{_FOOT})?|(?:{_FOOT}))\Z"
_ABOVE_BOX = r"\n(?:─+\n)?›.*(?:\n(?!›).*)*\Z"
_LOADING = r"\n›.*\n─*\n  \? for shortcuts\s*\Z"
RULES = (
    Rule("approval", _CONFIRM, 1, r"wants to run \1", _ASKS, r"^  \$ ((?s:.*?))\n[› ] 1\. Yes"),
    Rule("approval", _CONFIRM, 1, r"wants to \1: \2", _ASKS, _ASKS + r"(.*)\?\n((?s:.*?))^[› ] 1\. Yes"),
    Rule("trust", r"enter continue.*\Z", 1, r"asks whether to trust \1", "Folder access", r"^ *(/.*)\n *Trust this"),
    Rule("question", r"shift\+← to answer" + _ABOVE_BOX, 12, r"asks: \1", r"^\? ", r"\A\? (.*(?:\n  .*)*)"),
    Rule("question", r"enter submit.*\Z", 1, r"asks: \1", "^• Queued follow-up", r"\A.*\n((?s:.*?))^[ ›]+1\. "),
    Rule("working", r"^\S (Reconnecting\S* \d+/\d+) \(.*esc to interrupt", 10, r"API error: \1"),
    Rule("working", r"^\S .*\(.*esc to interrupt\).*(?:\n[ •].*)*" + _ABOVE_BOX, 16),
    Rule("idle", r"^■ Conversation interrupted.*" + _ABOVE_BOX, 10, "interrupted"),
    Rule("idle", r"^■ (.*(?:\n[^─›•].*){0,3})" + _ABOVE_BOX, 12, r"error: \1"),
    Rule("idle", rf"{_PROMPT}.*(?:\n[ ─].*)*\n{_HINTS}\Z", 60),
)


class CodexScreen(Screen):
    rules = RULES
    box_pattern = _BOX

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """A title with neither mark proves nothing: it is the same at a start-up dialog."""
        if re.match(r"\[ [!.] \] Action Required", pane.title):
            return Sign(State.BLOCKED, "its title says Action Required")
        if (
            not record.reported.event
            and time.time() - pane.activity < self.quiet_seconds
            and re.search(_LOADING, pane.text)
        ):
            return Sign(State.WORKING, "its box has no status line yet", "starting", starting=True)
        return Sign(State.WORKING, "its title has a spinner") if re.match("[⠀-⣿]", pane.title) else None


class CodexKeyboard(Keyboard):
    stash, unstash = ("C-e", "C-u"), ("C-y",)
    unfold = ("S-Left",)
    dialog_pause = 1.2

    def takes_input_while_busy(self, record: Record) -> bool:
        """Only while a tool runs. At any other time a message cuts off the reply that is being written."""
        return record.reported.event == "tool"

    def can_stash(self, draft: str) -> bool:
        """Its keys take one line."""
        return "\n" not in draft
