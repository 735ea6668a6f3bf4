"""Running a program in a new pane, with exactly the environment that it is given."""

import marshal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...base.errors import TessError
from . import tmux


def start(
    name: str,
    file: Path,
    argv: Sequence[str],
    env: Mapping[str, str],
    folder: str,
    stdin: str = "",
    beside: Sequence[str] = (),
) -> tuple[str, str, int]:
    """Returns the socket, the pane and the process. pane_main.py reads `file`, whose name marks the pane."""
    file.touch(0o600)
    words = [word.encode("utf-8", "surrogateescape") for word in argv]
    file.write_bytes(marshal.dumps((words, dict(env), folder, stdin, list(beside))))
    first = [sys.executable, "-I", "-S", str(Path(__file__).parents[1] / "pane_main.py"), str(file)]
    try:
        return tmux.open_pane(name, folder, first)
    except TessError:
        file.unlink(missing_ok=True)  # it holds the environment
        raise


def has_begun(file: Path, pid: int) -> bool:
    """pane_main.py has read the file, and has become the program."""
    from . import processes

    return not file.exists() and str(file) not in processes.arguments_of(pid)
