"""Codex's screen and keys."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...state import State
from ..base import screen, transcripts
from ..base.keyboard import Bindings, Keyboard
from ..base.screen import Dialog, Rule, Screen, Sign

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane
    from ..base.keyboard import Press

_CONFIRM = r"Press .+ to confirm\b.*\Z"
_ASKS = r"^  (?:Would you like|Do you want) to "
_PROMPT = r"^›(?! \d+\. ) ?"
_HINTS = r"(?!.*(?i:\benter\b|\besc\b(?! again)))  .+"
_FOOT = rf"\n(?:─+)?(?:\n{_HINTS}){{1,3}}|\n─+"
_BOX = rf"{_PROMPT}(?=(?P<tall>.* [\0↑]$)?)(?P<typed>.*(?:\n(?:  .*)?)*?)(?(tall)(?:{_FOOT})?|(?:{_FOOT}))\Z"
_ABOVE_BOX = r"\n(?:─+\n)?›.*(?:\n(?!›).*)*\Z"
_LOADING = r"\n›.*\n─*\n  \? for shortcuts\s*\Z"
_EVENT = '"type":"event_msg","payload":{"type":"t'
_SUB_AGENT = r"^› Viewing sub-agent .*((?:\n.*){0,4})\Z"
_SPINNER = "[⠀-⣿]"
MOST_SUB_AGENTS = 100
RULES = (
    Rule("idle", _SUB_AGENT, 5, means="view"),
    Rule("idle", r"^ +\? help · esc back .*\Z", means="view"),
    Rule("menu", r"enter to continue\Z", 1, r"\1", "Welcome to Codex", r"\d\. (Sign in with ChatGPT)", means="sign-in"),
    Rule("approval", _CONFIRM, 1, r"wants to run \1", _ASKS, r"^  \$ ((?s:.*?))\n[› ] 1\. Yes", means="command"),
    Rule("approval", _CONFIRM, 1, r"wants to \1: \2", _ASKS, _ASKS + r"(.*)\?\n((?s:.*?))^[› ] 1\. Yes"),
    Rule("trust", r"enter continue.*\Z", 1, r"asks whether to trust \1", "Folder access", r"^ *(/.*)\n *Trust this"),
    Rule("question", r"\S to answer" + _ABOVE_BOX, 12, r"asks: \1", r"^\? ", r"\A\? (.*(?:\n  .*)*)"),
    Rule("question", r"\S submit\b.*\Z", 1, r"asks: \1", "^• Queued follow-up", r"\A.*\n((?s:.*?))^[ ›]+1\. "),
    Rule("working", r"^(?:\S )?(Reconnecting\S* \d+/\d+) \(.* to interrupt", 10, r"API error: \1"),
    Rule("working", r"^[^\s›].*\(\d.* to interrupt\).*(?:\n[ •].*)*" + _ABOVE_BOX, 16),
    Rule("idle", r"^• Blocked by hook\n  └ (.*(?:\n    .*)*)(?:\n  .*)*" + _ABOVE_BOX, 24, r"\1", means="refusal"),
    Rule("idle", r"^■ Conversation interrupted.*" + _ABOVE_BOX, 10, "interrupted"),
    Rule("idle", r"^■ (.*(?:\n[^─›•].*){0,3})" + _ABOVE_BOX, 12, r"error: \1", means="error"),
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
            and abs(time.time() - pane.activity) < self.quiet_seconds
            and re.search(_LOADING, pane.text)
        ):
            return Sign(State.WORKING, "its box has no status line yet", "starting", starting=True)
        if re.match(_SPINNER, pane.title) and not _viewed(pane.text):
            return Sign(State.WORKING, "its title has a spinner")
        seen = screen.match(RULES, pane.text)
        return _by_its_log(record) if record.reported.turns and seen and not seen.dialog else None

    def completed(self, dialog: Dialog) -> Dialog:
        """Until a question is unfolded, its options are a list above the box."""
        if dialog.kind != "question" or dialog.options:
            return dialog
        asked = re.split(r"\n(?=\S)", dialog.text)[0]  # what follows changes as the turn goes on
        return dialog._replace(text=asked, options=tuple(re.findall(r"(?m)^  • (.*)", asked)), folded=True)


class CodexKeyboard(Keyboard):
    stash, unstash = ("C-e", "C-u"), ("C-y",)
    unfold, next_view = ("S-Left",), ("M-Right",)
    modes = r"(?m)\b(?:INSERT|NORMAL)$"
    dialog_pause = 1.2

    def rebound(self, record: Record) -> Bindings:
        from . import keys

        return keys.rebound(record.dir)

    def to_editing(self, screen: str) -> Sequence[str]:
        return ("A",) if screen.rstrip().endswith(" NORMAL") else ()

    def logs(self, record: Record) -> Sequence[Path]:
        return list(filter(Path.is_file, [Path(record.reported.transcript)]))

    def is_prompt(self, line: bytes) -> bool:
        return b'"role":"user"' in line

    def takes_input_while_busy(self, record: Record) -> bool:
        """Only while a tool runs. At any other time a message cuts off the reply that is being written."""
        return record.reported.event == "tool"

    def leaves_running(self, call: str) -> bool:
        """A shell command becomes a background terminal."""
        return call.startswith("Bash:")

    def stop_sub_agents(self, record: Record, press: Press) -> bool:
        """Each is interrupted in its own conversation."""
        working, seen, told = set(_sub_agents_at_work(record).values()), "", False
        for _ in range(MOST_SUB_AGENTS):
            if not (pane := press(self.next_view, partial(_views_other_than, seen))):
                break
            if not (seen := _viewed(pane.text)):
                break
            if seen in working or _shows_work(pane):
                told |= bool(press(self.keys(record, "interrupt"), lambda now: not _shows_work(now)))
        return told

    def sub_agents_marks(self, record: Record) -> set[tuple[str, str]]:
        return {("CODEX_THREAD_ID", thread) for thread in _sub_agents_at_work(record)}

    def viewed(self, screen: str) -> str:
        return _viewed(screen)

    def can_stash(self, draft: str) -> bool:
        """Its keys take one line."""
        return "\n" not in draft

    def answer(self, record: Record, dialog: Dialog, choice: int | None) -> Sequence[str]:
        """A folded question takes no keys. It goes when its turn ends."""
        if choice is None and dialog.folded:
            return self.keys(record, "interrupt")
        return super().answer(record, dialog, choice)


def _viewed(text: str) -> str:
    if not (shown := re.search(_SUB_AGENT, screen.bottom(text), re.MULTILINE)):
        return ""
    return next(iter(re.findall("`(/root/.*?)`", shown[1])), shown[0])


def _views_other_than(seen: str, pane: Pane) -> bool:
    """While it changes over, its screen is blank."""
    return _viewed(pane.text) != seen and "\n›" in pane.text


def _shows_work(pane: Pane) -> bool:
    return bool(re.match(_SPINNER, pane.title)) or " to interrupt)" in screen.bottom(pane.text)


def _by_its_log(record: Record) -> Sign | None:
    """Its transcript marks each turn, whatever the settings leave out of its title and screen."""
    turn = _last_turn(record.reported.transcript)
    if turn.get("type") == "task_started" and record.reported.in_turn:
        return Sign(State.WORKING, "its transcript has a turn that has not ended")
    if _sub_agents_at_work(record):
        return Sign(State.WORKING, "a sub-agent's turn has not ended", "a sub-agent is working", delegating=True)
    if error := (turn.get("error") or {}).get("message"):
        return Sign(State.IDLE, "its transcript has a turn that failed", f"error: {error}", error=error)
    return None


def _last_turn(transcript: Path | str) -> dict[str, Any]:
    events = (line["payload"] for line in transcripts.records_with(transcript, _EVENT))
    return next((event for event in events if event["type"] in ("task_started", "task_complete", "turn_aborted")), {})


def _sub_agents_at_work(record: Record) -> dict[str, str]:
    """Their threads, with their names."""
    latest: dict[str, dict[str, str]] = {}
    for line in transcripts.records_with(record.reported.transcript, '"item":{"type":"SubAgentActivity"'):
        latest.setdefault(line["payload"]["item"]["agent_thread_id"], line["payload"]["item"])
    days = Path(record.reported.transcript).parents

    def works(thread: str) -> bool:
        logs = days[3].glob(f"*/*/*/rollout-*-{thread}.jsonl")
        alive = (log for log in logs if log.stat().st_mtime >= record.launch.launched)  # others ended with a launch
        return any(_last_turn(log).get("type") == "task_started" for log in alive)

    unended = {thread: item for thread, item in latest.items() if item["kind"] != "completed"}
    return {thread: item.get("agent_path", "") for thread, item in unended.items() if works(thread)}
