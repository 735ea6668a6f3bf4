"""tess's marked block in ~/.tmux.conf: the talk key and a status segment."""

import shlex
import shutil
import time
from pathlib import Path

from ...base import blocks
from ...base.errors import TessError
from ...base.program import module_command

NAME = "tess"
TALK_KEY = "F9"


def check() -> str:
    if blocks.read(_file(), NAME, blocks.HASH) != _block():
        raise TessError(f"no talk key or status segment; tess doctor --fix adds them to {_file()}")
    return f"{TALK_KEY} talks from any window"


def write() -> str:
    file, kept = _file(), ""
    if file.exists():
        backup = shutil.copy2(file, file.with_name(f"{file.name}.before-tess-{time.strftime('%Y%m%d%H%M%S')}"))
        kept = f"; the file as it was is {backup}"
    blocks.put(file, NAME, _block(), blocks.HASH)
    return f"run tmux source-file {file} to use its new block now{kept}"


def _file() -> Path:
    return Path.home() / ".tmux.conf"


def _block() -> str:
    """tess is named in full, since a tmux server keeps the PATH that it started with."""
    command = shlex.join(module_command())
    return "\n".join(
        [
            f"set -g @tess {_quoted(command)}",
            f"bind -n {TALK_KEY} run-shell -b '#{{@tess}} listen --toggle'",
            "if -F '#{m:*@tess*,#{status-right}}' '' {",
            "  set -gF status-right '##(##{@tess} tally) #{status-right}'",
            "  set -gF status-right-length '#{e|+:#{status-right-length},50}'",
            "}",
        ]
    )


def _quoted(text: str) -> str:
    return '"' + "".join(f"\\{char}" if char in '"$\\' else char for char in text) + '"'
