"""Claude Code's screen and keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ...state import State
from ..base import screen, transcripts
from ..base.keyboard import Action, Keyboard
from ..base.screen import Rule, Screen, Sign
from .disk import read_json, transcript_of

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane
    from ..base.keyboard import Press

_FOOT = (
    r"(?i:(?:esc|(?:ctrl|alt|meta|opt|shift)\+\S+) to (?:cancel|close|decline)).*\Z"
    r"|^ *(?:Send or clear your message to answer|You can answer in a moment)"
)
_TOP = r"^[─▔]{20}"
_BOX_TOP = r"^(?:─{20}.*\n❯[ \xa0]?|─+ \S \d+ more.*\n|─+ \0[\0 ]+─.*\n)"
_HINT = r'Press up to edit queued messages|Try ".*"|Once fixed, send a message'
_BOX = rf"{_BOX_TOP}(?:{_HINT}|(.*(?:\n(?!───).*)*))\n───.*(?:\n(?!───).*){{0,12}}\Z"
_INTERRUPTED = r"Interrupted · What should Claude do instead\?\n(?:  .*\n|✻.*\n)*─{20}"
_REFUSED = (
    r"blocked by hook:\n +(?:\[.*?\]: )?(.*(?:\n  .*)*?)\n(?:  Original prompt: .*\n(?:  .*\n)*|(?: {20}.*\n)*)─{20}"
)
_RECALLING = " again to stop background"
RULES = (
    Rule("idle", r"^ +Showing detailed transcript.*\Z", means="view"),
    Rule("idle", r"^❯.*\n─+\n +enter to return · .*\Z", 3, means="view"),
    Rule("trust", _FOOT, 1, r"asks whether to trust \1", _TOP, r"^ *(/.*)\n(?s:.*)Yes, I trust this"),
    Rule(
        "approval",
        _FOOT,
        60,
        r"wants to run \1",
        _TOP,
        r"^ Bash command.*\n(?:.*\n)*?╌+\n((?:.*\n)+?)╌+$",
        means="command",
    ),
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
    Rule("working", r"^\S (.+ · (?i:retrying) in .*)\n(?:  .*\n)*─{20}", 10, r"API error: \1", means="error"),
    Rule("working", r"esc to interrupt.*\Z"),
    Rule("idle", r"^\S (API Error.*)\n(?:  .*\n)*─{20}", 10, r"\1", means="error"),
    Rule("idle", _INTERRUPTED, 10, "interrupted"),
    Rule("idle", _REFUSED, 60, r"\1", means="refusal"),
    Rule("idle", _BOX, 60),
)
_STATES = {"busy": State.WORKING, "idle": State.IDLE, "shell": State.IDLE, "waiting": State.BLOCKED}
# Past 800 characters or 3 lines, a paste reaches the model as quoted material and not as the user's words.
_SMALL_PASTE = r"(?s).[^\n]{0,350}(?:\n[^\n]{0,350})?"
MAX_SMALL_PASTES = 60


class ClaudeScreen(Screen):
    rules = RULES
    box_pattern = _BOX

    def legible(self, text: str) -> str:
        """Without the panel of changed files, which a wide pane shows on the right."""
        if not (edge := re.match(r"(.{40,}?)│ +✕ *\n", text)):
            return text
        from wcwidth import wcswidth

        def left(line: str) -> str:
            bars = (bar.start() for bar in re.finditer("│", line))
            return line[: next((at for at in bars if wcswidth(line[:at]) == wcswidth(edge[1])), None)].rstrip()

        return "\n".join(map(left, text.split("\n")))

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        status = read_json(f"{record.launch.address}/{pane.pid}.json")
        said = status.get("status", "")
        if said not in _STATES or not str(status.get("tmux", pane.id)).endswith(pane.id):
            return None
        evidence = f"its status file says {said} {status.get('waitingFor', '')}".strip()
        detail = "a background command is running" if said == "shell" else ""
        sign = Sign(_STATES[said], evidence, detail, str(status.get("statusUpdatedAt", "")))
        if said == "busy" and record.reported.turns:
            ended = not record.reported.in_turn or re.search(_INTERRUPTED, screen.bottom(pane.text))
            return sign._replace(delegating=bool(ended))
        return sign._replace(resets_at=_reset_time(record)) if record.reported.event == "failed" else sign

    def was_interrupted(self, record: Record) -> bool:
        last = next(transcripts.lines_with(transcript_of(record) or "", '"type":"user"'), b"")
        return b'"text":"[Request interrupted by user' in last


class ClaudeKeyboard(Keyboard):
    expands_tabs = unstashes_itself = True
    stash = unstash = ("C-s",)
    review = "1. Submit answers"
    returns_prompt = True
    modes = "-- INSERT --"
    dialog_pause = 0.9

    def keys(self, record: Record, action: Action) -> Sequence[str]:
        """It follows its keybindings.json while it runs."""
        from . import keys

        return keys.bound(Path(record.launch.address).parent, action)

    def to_editing(self, screen: str) -> Sequence[str]:
        """Nothing shows that it is in Vim's normal mode."""
        return () if self.modes in screen else ("A",)

    def takes_input_while_busy(self, record: Record) -> bool:
        return True

    def stop_sub_agents(self, record: Record, press: Press) -> bool:
        keys = self.keys(record, "recall")
        return bool(keys and press(keys, lambda pane: _RECALLING in pane.text) and press(keys, bool))

    def pastes(self, text: str) -> list[str]:
        pieces: list[str] = re.findall(_SMALL_PASTE, text + " ")
        return pieces if len(pieces) <= MAX_SMALL_PASTES else ["My message is pasted here; do as it says: ", text, " "]

    def logs(self, record: Record) -> Sequence[Path]:
        return list(filter(None, [transcript_of(record)]))

    def is_prompt(self, line: bytes) -> bool:
        return b'"type":"user"' in line or b'"type":"queued_command"' in line


def _reset_time(record: Record) -> float:
    """To the second, which its screen leaves out."""
    errors = transcripts.records_with(transcript_of(record) or "", '"isApiErrorMessage":true')
    return float(next(errors, {}).get("quotaLimits", {}).get("resetsAt") or 0)
