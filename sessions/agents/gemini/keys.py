"""What the user's keybindings.json makes of Gemini CLI's keys."""

from collections.abc import Mapping
from pathlib import Path

from ..base.key_names import at, each, presses, read_settings, simplest
from ..base.keyboard import Action, Bindings

_ACTIONS: Mapping[Action, tuple[str, str]] = {  # its command, and its usual key
    "submit": ("input.submit", "enter"),
    "accept": ("basic.confirm", "enter"),
    "cancel": ("basic.cancel", "escape"),
    "up": ("nav.dialog.up", "up"),
    "down": ("nav.dialog.down", "down"),
}


def rebound(home: Path) -> Bindings:
    commands = {command: [presses(usual)] for command, usual in _ACTIONS.values()}
    for entry in each(read_settings(home / "keybindings.json")):
        command = str(at(entry, "command"))
        keys = [presses(str(key), meta="cmd") for key in (*each(at(entry, "key")), *each(at(entry, "keys")))]
        before = commands.get(name := command.removeprefix("-"), [])
        commands[name] = [*keys, *before] if name == command else [key for key in before if key not in keys]
    unshared = [keys for keys in commands["input.submit"] if keys not in commands.get("input.newline", ())]
    commands["input.submit"] = unshared or commands["input.submit"]
    return {action: simplest(commands[command]) for action, (command, _) in _ACTIONS.items()}
