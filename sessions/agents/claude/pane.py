"""Claude Code's screen and keys."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...state import State
from ..base.keyboard import Keyboard
from ..base.screen import Rule, Screen, Sign
from .disk import read_json, transcript_of

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane

_FOOT = (
    r"(?i:esc to (?:cancel|close|decline)).*\Z|^ *(?:Send or clear your message to answer|You can answer in a moment)"
)
_TOP = r"^[─▔]{20}"
_BOX_TOP = r"^(?:─{20}.*\n❯[ \xa0]?|─+ \S \d+ more.*\n|─+ \0[\0 ]+─.*\n)"
_HINT = r'Press up to edit queued messages|Try ".*"'
_BOX = rf"{_BOX_TOP}(?:{_HINT}|(.*(?:\n(?!───).*)*))\n───.*(?:\n(?!───).*){{0,12}}\Z"
RULES = (
    Rule("trust", _FOOT, 1, r"asks whether to trust \1", _TOP, r"^ *(/.*)\n(?s:.*)Yes, I trust this"),
    Rule("approval", _FOOT, 60, r"wants to run \1", _TOP, r"^ Bash command.*\n(?:.*\n)*?╌+\n((?:.*\n)+?)╌+$"),
    Rule("approval", _FOOT, 60, r"wants to \1", _TOP, r"^ Do you want to ((?!proceed).*)\?\n.*1\. Yes"),
    Rule("approval", _FOOT, 60, r"wants to use \1", _TOP, r"\A(?:─+\n)?((?s:.*))^ Do you want to proceed\?"),
    Rule(
        "question",
        _FOOT,
        60,
        r"asks: \1",
        _TOP,
        r"\A─+\n.*\n((?s:.*?))^.{0,4}1\. (?s:.*)\d\. (?:\[.\] )?Type something",
    ),
    Rule("menu", _FOOT, 60, top=_TOP),
    Rule("working", r"^\S (.+ · (?i:retrying) in .*)\n(?:  .*\n)*─{20}", 10, r"API error: \1"),
    Rule("working", r"esc to interrupt.*\Z"),
    Rule("idle", r"^\S (API Error.*)\n(?:  .*\n)*─{20}", 10, r"\1"),
    Rule("idle", r"Interrupted · What should Claude do instead\?\n(?:  .*\n|✻.*\n)*─{20}", 10, "interrupted"),
    Rule("idle", _BOX, 60),
)
_STATES = {"busy": State.WORKING, "idle": State.IDLE, "shell": State.IDLE, "waiting": State.BLOCKED}
_SMALL_PASTE = r"(?s).[^\n]{0,350}(?:\n[^\n]{0,350})?"
MAX_SMALL_PASTES = 60
TRANSCRIPT_TAIL_BYTES = 8_000_000


class ClaudeScreen(Screen):
    rules = RULES
    box_pattern = _BOX

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        status = read_json(f"{record.launch.address}/{pane.pid}.json")
        said = status.get("status", "")
        if said not in _STATES or not str(status.get("tmux", pane.id)).endswith(pane.id):
            return None
        evidence = f"its status file says {said} {status.get('waitingFor', '')}".strip()
        detail = "a background command is running" if said == "shell" else ""
        return Sign(_STATES[said], evidence, detail, str(status.get("statusUpdatedAt", "")))


class ClaudeKeyboard(Keyboard):
    expands_tabs = unstashes_itself = True
    stash = unstash = ("C-s",)
    review = "1. Submit answers"
    dialog_pause = 0.9

    def takes_input_while_busy(self, record: Record) -> bool:
        return True

    def pastes(self, text: str) -> list[str]:
        pieces: list[str] = re.findall(_SMALL_PASTE, text + " ")
        return pieces if len(pieces) <= MAX_SMALL_PASTES else ["My message is pasted here; do as it says: ", text, " "]

    def has_read(self, record: Record, token: str, taken: bool) -> bool:
        """Its hook fires when a message is only queued, so the transcript has the last word."""
        if not (taken and (transcript := transcript_of(record)) and transcript.stat().st_size):
            return False
        import mmap

        with transcript.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            at, floor = len(text), max(len(text) - TRANSCRIPT_TAIL_BYTES, 0)
            while (at := text.rfind(token.encode(), floor, at)) >= 0:
                line = text[text.rfind(b"\n", 0, at) + 1 : at]
                if b'"type":"user"' in line or b'"type":"queued_command"' in line:
                    return True
        return False
