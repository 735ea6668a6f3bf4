"""What `keybinds` in the user's tui.json makes of OpenCode's keys."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.key_names import at, each, presses, read_settings, simplest
from ..base.keyboard import Action, Bindings

_VARIABLES = ("OPENCODE_TUI_CONFIG", "OPENCODE_CONFIG_DIR")
_ACTIONS: Mapping[Action, str] = {"submit": "input_submit", "interrupt": "session_interrupt"}


def rebound(folder: str) -> Bindings:
    given: dict[str, Any] = {"leader": "ctrl+x"}
    for file in _files(Path(folder)):
        given |= keybinds if isinstance(keybinds := at(read_settings(file), "keybinds"), dict) else {}
    leader = "".join(_keys(given["leader"])[:1])
    return {
        action: simplest(presses(key.replace("<leader>", f"{leader} ")) for key in _keys(given[name]))
        for action, name in _ACTIONS.items()
        if name in given
    }


def _keys(value: Any) -> list[str]:
    return [key.strip() for item in each(value) for key in str(at(item, "key") or item).split(",")]


def _files(folder: Path) -> list[Path]:
    """A later one outranks an earlier. OpenCode moves the keybinds of an opencode.json into a tui.json."""

    def named(*folders: Path) -> list[Path]:
        return [one / f"{name}.{kind}" for one in folders for name in ("opencode", "tui") for kind in ("json", "jsonc")]

    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")
    file, extra = (list(map(Path, filter(None, [os.environ.get(name)]))) for name in _VARIABLES)
    return [*named(home), *file, *named(folder, folder / ".opencode", Path.home() / ".opencode", *extra)]
