"""OpenCode's screen and keys."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...state import State
from ..base import screen
from ..base.keyboard import Bindings, Keyboard
from ..base.screen import Dialog, Rule, Screen, Sign

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane

_PERMISSION = ("Allow once", "Allow always", "Reject")
_CONFIRM = r"^ +┃ .*enter confirm(?:\n +┃)*\Z"
_DISMISS = r"^ +┃ .*esc dismiss(?:\n +┃)*\Z"
_ASKS = "△ Permission required"
_BOX = r"^(?! *┃).*\n *┃\n(?: *┃  Ask anything….*\n|((?: *┃.*\n)+?)) *┃\n *┃  \S.*\n *╹▀+"
_BELOW = r"^ *╹▀+\n"
RULES = (
    Rule(
        "approval", _CONFIRM, 3, r"wants to run \1", _ASKS, r"^ +┃  \$ ((?s:.*?))^ +┃ +1\. Allow once", means="command"
    ),
    Rule("approval", _CONFIRM, 3, r"wants to edit \1", _ASKS, r"\A.*\n +┃ +→ Edit (.*)(?s:.*)1\. Allow once"),
    Rule("approval", _CONFIRM, 3, r"asks: \1", _ASKS, r"\A.*\n +┃ +\S (.*)(?s:.*)1\. Allow once"),
    Rule("question", _DISMISS, 3, r"asks: \1", r"^ +▣ ", r"\A.*\n((?s:.*?))^ +┃  1\. "),
    Rule("menu", _CONFIRM, 3),
    Rule("menu", _DISMISS, 3),
    Rule("menu", r"^.{20,}\S {10,}esc(?: {4}.*)?$", 60),
    Rule("working", _BELOW + r" +[⬝■]+ (.*\[retrying.*\])", 4, r"API error: \1", means="error"),
    Rule("working", _BELOW + r".*\S (?:again to )?interrupt", 4),
    Rule("idle", r"^ +▣ .* · interrupted\n(?: *┃.*\n)+ *╹▀+", 12, "interrupted"),
    Rule("idle", r"┃  Failed to send prompt +┃(?s:.*)^ *╹▀", 60, "a plugin failed or objected", means="refusal"),
    Rule("idle", _BELOW, 12),
)
_STATES = {"busy": State.WORKING, "waiting": State.BLOCKED}


class OpenCodeScreen(Screen):
    rules = RULES
    box_pattern = _BOX
    quiet_seconds = 30

    def legible(self, text: str) -> str:
        """Without the sidebar, and with a permission's buttons as a list."""
        if sidebar := re.search(r"(?m)^(.{60,})• OpenCode \S+\s*\Z", text):
            text = "\n".join(line[: len(sidebar[1]) - 2] for line in text.split("\n"))
        options = "".join(f"  ┃  {number}. {label}\n" for number, label in enumerate(_PERMISSION, 1))
        return re.sub(rf"(?m)^ +┃ +{' +'.join(_PERMISSION)}", options + "  ┃ ", text)

    def cursor(self, styled: str, dialog: Dialog) -> int | None:
        """Only its colour marks the chosen option."""
        labels = _PERMISSION if dialog.kind == "approval" else [f"{n}." for n in range(1, len(dialog.options) + 1)]
        colours = [
            re.findall(rf"\x1b\[38;([\d;]+)m(?:\x1b\[[\d;]+m)*{re.escape(label)}", styled)[-1:] for label in labels
        ]
        odd = [at for at, colour in enumerate(colours) if colour and colours.count(colour) == 1]
        return odd[0] if len(odd) == 1 else None

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """Idle proves nothing: the plugin does not see the menus that a user opens."""
        status = _status(record)
        said = status.get("status", "")
        if said not in _STATES:
            return None
        error, again = status.get("retry") or ("", 0)
        detail = f"API error: {error}" if error else ""
        return Sign(_STATES[said], f"its plugin says {said}", detail, status["request"], error=error, resets_at=again)

    def box(self, pane: Pane) -> str | None:
        text = self.legible(screen.unstyled(pane.text))
        typed = screen.box(self.box_pattern, text)
        return typed and re.sub(r"(?m)^ *┃ {0,2}", "", typed).strip()


class OpenCodeKeyboard(Keyboard):
    open_field = ("Enter",)
    confirmation = "△ Always allow"
    modes = "again to interrupt"
    dialog_pause = 0.3

    def rebound(self, record: Record) -> Bindings:
        from . import keys

        return keys.rebound(record.dir)

    def takes_input_while_busy(self, record: Record) -> bool:
        """Only a tool call opens a dialog, and one that starts now waits for the keyboard."""
        return _status(record).get("calls") == 0

    def stop_request(self, record: Record) -> Path | None:
        """Its key would land in the box if the turn had just ended. An older tess's plugin watches for no file."""
        return Path(file) if (file := _status(record).get("stop")) else None

    def has_read(self, record: Record, token: str, taken: bool) -> bool:
        return taken and token not in _status(record).get("unread", "")

    def answer(self, record: Record, dialog: Dialog, choice: int | None) -> Sequence[str]:
        keys = super().answer(record, dialog, choice)
        return [{"Up": "Left", "Down": "Right"}.get(key, key) for key in keys] if dialog.kind == "approval" else keys


def _status(record: Record) -> dict[str, Any]:
    try:
        return dict(json.loads(Path(record.launch.address).read_bytes()))
    except (OSError, ValueError):
        return {}
