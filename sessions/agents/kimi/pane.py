"""Kimi Code's screen and keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ...state import State
from ..base import screen
from ..base.keyboard import Keyboard
from ..base.screen import Rule, Screen, Sign
from .disk import journals_of

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane

_CHOOSE = r"^   (?:↑/↓ select · .*↵ confirm|Type feedback · ↵ submit).*\n ─+\Z"
_CANCEL = r"^   .*↵ .*esc cancel\n ─+\Z"
_TOP = r"^ ─{20}"
_BOX = r"^ ╭─.*\n │ > ((?:.*│\n)+?) ╰─.*(?:\n(?! ╭─| ─).*){0,12}\Z"
_ABOVE_BOX = r"\n ╭─.*\n │ [>!] .*\n(?: │.*\n)* ╰─.*(?:\n(?! ╭─| ─).*){0,12}\Z"
_QUEUE = r"(?:\n ─+(?:\n  .*)*)*"
RULES = (
    Rule("idle", r"^  Fullscreen mode is here\n(?:  .*\n)+ ─+\Z", 12, means="view"),
    Rule(
        "approval",
        _CHOOSE,
        2,
        r"wants to run \1",
        _TOP,
        r"^   \$ ((?s:.*?))\n(?:     .*\n)?[ ▶]+1\. Approve",
        means="command",
    ),
    Rule("approval", _CHOOSE, 2, r"wants to write \1", _TOP, r"▶ Write this file\?\n(.*)(?s:.*)1\. Approve"),
    Rule("approval", _CHOOSE, 2, r"asks: \1", _TOP, r"▶ (.*\?\n.*)(?s:.*)1\. Approve"),
    Rule("question", _CANCEL, 2, r"asks: \1", _TOP, r"^  \? ((?s:.*?))\n[ ❯]+1\. "),
    Rule("question", _CANCEL, 2, r"asks: \1", _TOP, r"^  (Ready to submit your answers\?)"),
    Rule(
        "trust", r"^ ─+\Z", 1, r"asks whether to trust \1", "^  Trust this project", r"^  (/.*)\n(?s:.*)Trust and cont"
    ),
    Rule("menu", r"^.*\n ─+\Z", 2, top=_TOP),
    Rule(
        "working",
        r"^  \S (Retrying \(\d+/\d+\)).*((?:\n     .*)*)" + _QUEUE + _ABOVE_BOX,
        40,
        r"API error: \2 · \1",
        means="error",
    ),
    Rule("working", r"^  [⠀-⣿🌑-🌘] .*(?:\n   .*)*" + _QUEUE + _ABOVE_BOX, 60),
    Rule("idle", r"^   Interrupted by user" + _ABOVE_BOX, 20, "interrupted"),
    Rule("idle", r"^   Error: (.*)(?:\n.*){0,2}" + _ABOVE_BOX, 20, r"error: \1", means="error"),
    Rule("idle", r"hook blocked\n((?:   .*\n)*?)   Turn stopped: .*" + _ABOVE_BOX, 30, r"\1", means="refusal"),
    Rule("idle", _ABOVE_BOX, 60),
)
HOOK_SECONDS = 5


class KimiScreen(Screen):
    rules = RULES
    box_pattern = _BOX
    quiet_seconds = 10

    def legible(self, text: str) -> str:
        """With a question's options numbered like any others, and without the status line that may follow a dialog."""
        text = re.sub(r"(?m)(^ ─{20,} *\n)(?:(?! [─╭]).*\n){1,6}?.* context: .*\s*\Z", r"\1", text)
        return re.sub(r"(?m)^   (?:(→)| ) \[(\d+)\]", lambda found: f"   {'❯' if found[1] else ' '} {found[2]}.", text)

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """The hook that names a dialog runs only after the dialog is drawn."""
        recent = record.reported.event == "tool" and record.reported.age < HOOK_SECONDS
        if recent and screen.match([rule for rule in RULES if rule.shows == "approval"], pane.text):
            return Sign(State.WORKING, "its hook has yet to report the dialog")
        return None

    def box(self, pane: Pane) -> str | None:
        typed = super().box(pane)
        return typed and re.sub(r"(?m)^ │ | *│$", "", typed).strip()


class KimiKeyboard(Keyboard):
    stash, unstash = ("C-e", "C-u"), ("C-y",)
    open_field = ("Enter",)
    review = "Ready to submit your answers"
    explained_no = "Reject with feedback"
    expands_tabs = True
    dialog_pause = 0.3

    def can_stash(self, draft: str) -> bool:
        """Its keys take one line."""
        return "\n" not in draft

    def logs(self, record: Record) -> Sequence[Path]:
        return journals_of(Path(record.launch.address), record.reported.conversation, "main")

    def is_prompt(self, line: bytes) -> bool:
        return line.startswith(b'{"type":"context.append_message"')
