"""What the user's keybindings.json makes of Claude Code's keys."""

from collections.abc import Mapping
from pathlib import Path

from ..base.key_names import at, each, presses, read_settings, simplest
from ..base.keyboard import Action

_ACTIONS: Mapping[Action, tuple[str, str, str]] = {  # its context, its name there, and its usual key
    "submit": ("Chat", "chat:submit", "enter"),
    "interrupt": ("Chat", "chat:cancel", "escape"),
    "recall": ("Chat", "chat:killAgents", "ctrl+x ctrl+k"),
    "stash": ("Chat", "chat:stash", "ctrl+s"),
    "unstash": ("Chat", "chat:stash", "ctrl+s"),
    "accept": ("Select", "select:accept", "enter"),
    "cancel": ("Select", "select:cancel", "escape"),
    "up": ("Select", "select:previous", "up"),
    "down": ("Select", "select:next", "down"),
}
_SPARE: Mapping[Action, tuple[str, ...]] = {"up": ("C-p",), "down": ("C-n",)}


def bound(home: Path, action: Action) -> tuple[str, ...]:
    context, name, usual = _ACTIONS[action]
    actions = {presses(usual): name}
    for block in each(at(read_settings(home / "keybindings.json"), "bindings")):
        if at(block, "context") == context and isinstance(bindings := at(block, "bindings"), dict):
            actions |= {presses(key): meaning for key, meaning in bindings.items()}
    if action == "interrupt":  # Ctrl-C cannot be rebound, but it would clear a draft if the turn had just ended
        return ("Escape",) if actions[("Escape",)] == name else ("C-c",)
    return simplest(keys for keys, meaning in actions.items() if meaning == name) or _SPARE.get(action, ())
