"""tess's marked block in ~/.tmux.conf: the talk key, the menu key and a status segment."""

import shlex
from pathlib import Path

from ...base import blocks
from ...base.errors import TessError
from ...base.program import module_command

NAME = "tess"
TALK_KEY = "F9"
MENU_KEY = "M-M"


def check() -> str:
    if blocks.read(_file(), NAME, blocks.HASH) != _block():
        raise TessError(f"lacks tess's keys, or some of them; tess doctor --fix adds them to {_file()}")
    return f"{TALK_KEY} talks from any window, and Alt-Shift-M opens a session's menu"


def write() -> str:
    file, kept = _file(), ""
    if file.exists():
        kept = f"; the file as it was is {blocks.back_up(file)}"
    blocks.put(file, NAME, _block(), blocks.HASH)
    return f"run tmux source-file {file} to use its new block now{kept}"


def _file() -> Path:
    return Path.home() / ".tmux.conf"


def _block() -> str:
    """tess is named in full, since a tmux server keeps the PATH that it started with."""
    command = shlex.join(module_command())
    # A popup's own command is not expanded, so a shell opens it. In any other pane the key is passed on.
    popup = "tmux display-popup -c #{q:client_name} -E -w 90% -h 90% #{@tess} cockpit --pane #{pane_id} || true"
    return "\n".join(
        [
            f"set -g @tess {_quoted(command)}",
            f"bind -n {TALK_KEY} run-shell -b '#{{@tess}} listen --toggle'",
            f"bind -n {MENU_KEY} if -F '#{{m:*pane_main.py*,#{{pane_start_command}}}}' {{",
            f"  run-shell -b '{popup}'",
            f"}} {{ send-keys {MENU_KEY} }}",
            "if -F '#{m:*@tess*,#{status-right}}' '' {",
            "  set -gF status-right '##(##{@tess} tally) #{status-right}'",
            "  set -gF status-right-length '#{e|+:#{status-right-length},50}'",
            "}",
        ]
    )


def _quoted(text: str) -> str:
    return '"' + "".join(f"\\{char}" if char in '"$\\' else char for char in text) + '"'
