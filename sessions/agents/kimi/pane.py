"""Kimi Code's screen and keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...state import State
from ..base import screen, transcripts
from ..base.keyboard import Keyboard
from ..base.screen import Rule, Screen, Sign
from .disk import journals_of

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane
    from ..base.keyboard import Press

_CHOOSE = r"^   (?:↑/↓ select · .*↵ confirm|Type feedback · ↵ submit).*\n ─+\Z"
_CANCEL = r"^   .*↵ .*esc cancel\n ─+\Z"
_TOP = r"^ ─{20}"
_BOX = r"^ ╭─.*\n │ > ((?:.*│\n)+?) ╰─.*(?:\n(?! ╭─| ─).*){0,12}\Z"
_ABOVE_BOX = r"\n ╭─.*\n │ [>!] .*\n(?: │.*\n)* ╰─.*(?:\n(?! ╭─| ─).*){0,12}\Z"
_QUEUE = r"(?:\n ─+(?:\n  .*)*)*"
_TASKS = r"^ (?:↑↓ select .* S stop .*|Stop \S+\? Y confirm .*)\Z"
RULES = (
    Rule("idle", _TASKS, means="view"),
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
MOST_STEPS = 300  # through its list of tasks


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
        seen = record.reported.turns and _has_sub_agent_at_work(record) and screen.match(RULES, pane.text)
        if seen and seen.rule.state is State.IDLE:
            return Sign(State.WORKING, "a sub-agent's task has not ended", "a sub-agent is working", delegating=True)
        return None

    def box(self, pane: Pane) -> str | None:
        typed = super().box(pane)
        return typed and re.sub(r"(?m)^ │ | *│$", "", typed).strip()


class KimiKeyboard(Keyboard):
    stash, unstash = ("C-e", "C-u"), ("C-y",)
    open_field = ("Enter",)
    sub_agents_command = "/tasks"
    review = "Ready to submit your answers"
    explained_no = "Reject with feedback"
    expands_tabs = True
    dialog_pause = 0.3

    def can_stash(self, draft: str) -> bool:
        """Its keys take one line."""
        return "\n" not in draft

    def stop_sub_agents(self, record: Record, press: Press) -> bool:
        """Each is picked from its list of tasks, which holds its servers too."""
        pane, told = press((), _tasks), False
        for _ in range(MOST_STEPS):
            tasks = _tasks(pane) if pane else []
            cursor = next((at for at, (chosen, _, _) in enumerate(tasks) if chosen), len(tasks))
            working = [at for at, (_, name, state) in enumerate(tasks) if name[:6] == "agent-" and state == "running"]
            if not working:
                break
            changed = partial(_tasks_differ, tasks)
            if cursor not in working:
                pane = press(("Up" if working[0] < cursor else "Down",), changed)
            elif pane := press(("s",), lambda now: "? Y confirm" in now.text):
                told |= bool(pane := press(("y",), changed))
        return told

    def logs(self, record: Record) -> Sequence[Path]:
        return journals_of(Path(record.launch.address), record.reported.conversation, "main")

    def is_prompt(self, line: bytes) -> bool:
        return line.startswith(b'{"type":"context.append_message"')


def _tasks(pane: Pane) -> list[tuple[str, str, str]]:
    """The rows of its list of tasks, if that is open: the cursor, the name and the state."""
    is_open = re.search(_TASKS, screen.bottom(pane.text), re.MULTILINE)
    return re.findall(r"(?m)^│(?:(❯)| ) (\w+-\w{8}) +(\w+)", pane.text) if is_open else []


def _tasks_differ(before: list[tuple[str, str, str]], pane: Pane) -> bool:
    return _tasks(pane) not in ([], before)


def _has_sub_agent_at_work(record: Record) -> bool:
    latest: dict[str, dict[str, Any]] = {}
    for journal in journals_of(Path(record.launch.address), record.reported.conversation, "main"):
        for line in transcripts.records_with(journal, '{"type":"task.'):
            latest.setdefault(line.get("info", {}).get("taskId"), line.get("info", {}))
    running = (task for task in latest.values() if (task.get("kind"), task.get("status")) == ("agent", "running"))
    return any(task["startedAt"] / 1000 >= record.launch.launched for task in running)  # others ended with a launch
