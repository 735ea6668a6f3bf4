"""What `tui.keymap` in the user's config.toml makes of Codex's keys. Its defaults are `pane.CodexKeyboard`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..base.key_names import at, each, presses, simplest
from ..base.keyboard import Action, Bindings

_ACTIONS: Mapping[Action, tuple[str, ...]] = {  # of several settings, the last that is given counts
    "submit": ("global.submit", "composer.submit"),
    "interrupt": ("chat.interrupt_turn",),
    "accept": ("list.accept",),
    "cancel": ("list.cancel", "approval.cancel"),
    "up": ("list.move_up",),
    "down": ("list.move_down",),
    "unfold": ("chat.edit_queued_message",),
    "unstash": ("editor.yank",),
}


def rebound(folder: str) -> Bindings:
    keymaps = list(_keymaps(folder))

    def keys(*settings: str) -> tuple[str, ...] | None:
        given = [at(keymap, *setting.split(".")) for setting in settings for keymap in keymaps]
        chosen = [value for value in given if value is not None][-1:]
        return simplest(presses(str(key)) for key in each(chosen[0])) if chosen else None

    found = {action: bound for action, settings in _ACTIONS.items() if (bound := keys(*settings)) is not None}
    end, cut = keys("editor.move_line_end"), keys("editor.kill_line_start")
    if (end, cut) != (None, None) or found.get("unstash") == ():
        found["stash"] = () if () in (end, cut, found.get("unstash")) else (*(end or ("C-e",)), *(cut or ("C-u",)))
    return found


def _keymaps(folder: str) -> Iterator[Any]:
    import tomllib

    for home in (Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex"), Path(folder, ".codex")):
        with suppress(OSError, ValueError):
            yield at(tomllib.loads((home / "config.toml").read_text("utf-8-sig")), "tui", "keymap")
