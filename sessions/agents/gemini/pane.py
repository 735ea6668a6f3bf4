"""Gemini CLI's screen and keys."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ...state import State
from ..base import screen
from ..base.keyboard import Bindings, Keyboard
from ..base.screen import Rule, Screen, Sign
from .disk import last_said, transcripts

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane

_REDRAW_SECONDS = 3
_FOOT = r"^ ?╰─+╯?\Z"
_TOP = r"^ ?╭─"
_ALLOW = r"1\. Allow once"
_BELOW = r"\n[▀─]{20}.*(?:\n(?! ?╭|[▄─]{20}|✦).*){0,14}\Z"
_LINES = r".*(?:\n(?![▀─]{20}).*)*"
_BOX = rf"^[▄─]{{20}}.*\n [>*](?: +(?:Type your message|Press '\w+' for [A-Z]+ mode).*| ?({_LINES})){_BELOW}"
_ABOVE_BOX = rf"(?:\n.*){{0,3}}\n[▄─]{{20}}.*\n [>*!]{_LINES}{_BELOW}"
_BARE_BOX = Rule("idle", _ABOVE_BOX, 60)
RULES = (
    Rule(
        "approval",
        _FOOT,
        1,
        r"wants to run \1",
        _TOP,
        rf"^│ ╭.*\n((?s:.*))^│ ╰.*\n(?s:.*)Allow execution(?s:.*){_ALLOW}",
        means="command",
    ),
    Rule("approval", _FOOT, 1, r"wants to write \1", _TOP, rf"^│ \? +WriteFile +Writing to (.*)(?s:.*){_ALLOW}"),
    Rule("approval", _FOOT, 1, r"wants to use \1", _TOP, rf"^│ \? +(.*)(?s:.*){_ALLOW}"),
    Rule(
        "question",
        r"^│ .*Esc to cancel.*\n╰─+╯\Z",
        2,
        r"asks: \1",
        _TOP,
        r"^│ Answer Questions.*\n((?s:.*?))^│[ ●]+1\. ",
    ),
    Rule("trust", _FOOT, 1, r"asks whether to trust \1", _TOP, r"Do you trust the files(?s:.*)Trust folder \((.*)\)"),
    Rule(
        "trust",
        r"3\. Don't trust.*(?:\n ?│[ │]*)*\Z",
        60,
        r"asks whether to trust \1",
        body=r"1\. Trust folder \((.*)\)",
    ),
    Rule("menu", _FOOT, 1, r"\1", _TOP, r"(How would you like to authenticate|Enter Gemini API Key)", means="sign-in"),
    Rule("menu", _FOOT, 1, r"\1", _TOP, r"(Usage limit reached for .*)", means="limit"),
    Rule("menu", _FOOT, top=_TOP),
    Rule("working", r"^ Gemini CLI is restarting.*(?:\n(?! ?╭|[▄─]{20}).*)*\Z", 14),
    Rule("working", r"\(esc to cancel, \w.*" + _ABOVE_BOX, 60),
    Rule("idle", r"^✕ \[(API Error.*?)\]?(?:\n[ ℹ].*){0,6}" + _ABOVE_BOX, 24, r"\1", means="error"),
    Rule(
        "idle",
        r"^⚠ +Agent execution (?:blocked|stopped): (.*)(?:\n[ ℹ].*){0,6}" + _ABOVE_BOX,
        24,
        r"\1",
        means="refusal",
    ),
    Rule("idle", r"^ℹ Request cancelled\." + _ABOVE_BOX, 12, "interrupted"),
    _BARE_BOX,
)


class GeminiScreen(Screen):
    rules = RULES
    box_pattern = _BOX
    quiet_seconds = 10

    def legible(self, text: str) -> str:
        """Without the scroll bar that fullscreen draws beside a frame."""
        return re.sub(r"(?m)(?<=[│╮╯]) ?[█▀▄] *$", "", text)

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """Ready proves nothing: the title is the same at a start-up dialog."""
        if re.match(r"✋ +Action Required", pane.title):
            return Sign(State.BLOCKED, "its title says Action Required")
        seen = screen.match(RULES, pane.text)
        if seen and seen.rule is _BARE_BOX and _is_in_turn(record):  # a small pane or a list of hooks hides its timer
            return Sign(State.WORKING, "its transcript has a turn that has not ended")
        # No hook follows an answer, so the last one goes on saying that it asks.
        if not seen and record.reported.event == "asking" and abs(time.time() - pane.activity) < _REDRAW_SECONDS:
            return Sign(State.WORKING, "its screen is half drawn")
        return None


class GeminiKeyboard(Keyboard):
    forgets_refused = True
    paste_pause = 0.2
    dialog_pause = 0.3
    modes = r"\[(?:INSERT|NORMAL)\]|for (?:INSERT|NORMAL) mode"

    def rebound(self, record: Record) -> Bindings:
        from . import keys

        return keys.rebound(record.folder / "gemini/.gemini")

    def logs(self, record: Record) -> Sequence[Path]:
        return transcripts(record)


def _is_in_turn(record: Record) -> bool:
    """No hook ends a turn that was cancelled, but a notice in its transcript does. A prompt may yet be refused."""
    event = record.reported.event
    speakers = ("user",) if event == "prompt" else ("user", "gemini")
    return bool(record.reported.in_turn) and event != "start" and last_said(record) in speakers
