"""Reading agents' key settings: `ctrl+j`, `alt-enter` or `ctrl+x ctrl+s`, as what tmux can press."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_MODIFIERS = {"shift": 1, "alt": 2, "opt": 2, "option": 2, "ctrl": 4, "control": 4, "cmd": 8, "command": 8, "super": 8}
_SAME = {"return": "enter", "esc": "escape", "page-up": "pageup", "page-down": "pagedown", "page_up": "pageup"}
_CODES = {"enter": 13, "escape": 27, "tab": 9, "space": 32, "backspace": 127}
_NAMES = {
    name.lower(): name for name in ("Enter", "Escape", "Tab", "Space", "Up", "Down", "Left", "Right", "Home", "End")
}
_NAMES |= {"backspace": "BSpace", "delete": "DC", "insert": "IC", "pageup": "PPage", "pagedown": "NPage"}
_NAMES |= {f"f{number}": f"F{number}" for number in range(1, 13)}


def presses(binding: str, meta: str = "alt") -> tuple[str, ...]:
    """One key or a chord of several. Nothing, if no terminal can send it. `meta` is what this agent means by that."""
    keys = tuple(_press(key.replace("meta", meta)) for key in binding.lower().split())
    return keys if all(keys) else ()


def simplest(bindings: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """Of an action's keys, one that any terminal has, if there is one. A letter would be typed, not obeyed."""
    usable = [keys for keys in bindings if keys]
    return min(usable, key=lambda keys: (len(keys[0]) == 1, keys[0].startswith("\x1b"), len(keys)), default=())


def _press(key: str) -> str:
    found = re.fullmatch(rf"((?:(?:{'|'.join(_MODIFIERS)})[+-])*)(.+)", key)
    assert found
    held = sum({_MODIFIERS[name] for name in re.findall(r"\w+", found[1])})
    base = _SAME.get(found[2], found[2])
    if (name := _NAMES.get(base, base if len(base) == 1 else "")) == "":
        return ""
    if (held, base) == (1, "tab"):
        return "BTab"
    is_text = base in _CODES or len(base) == 1
    if is_text and held not in (0, 2) and not (held == 4 and re.fullmatch("[a-gj-ln-z]", base)):
        # A plain terminal has no code for these, so the agent is given the extended one that it knows them by.
        return f"\x1b[{_CODES.get(base) or ord(base)};{held + 1}u"
    return "" if held & 8 else "".join(mark for bit, mark in ((4, "C-"), (2, "M-"), (1, "S-")) if held & bit) + name


def read_settings(file: Path) -> Any:
    """JSON that may have comments and trailing commas. None if it is missing or faulty, which the agent reports."""
    try:
        text = file.read_text("utf-8-sig")
        for noise in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[\]}])"):
            text = re.sub(rf'(?s)("(?:\\.|[^"\\])*")|{noise}', r"\1", text)
        return json.loads(text)
    except (OSError, ValueError):
        return None


def at(settings: Any, *path: str) -> Any:
    """A value in nested tables, or None."""
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def each(value: Any) -> list[Any]:
    """A setting that may be one thing or a list of them."""
    return value if isinstance(value, list) else [] if value is None else [value]
