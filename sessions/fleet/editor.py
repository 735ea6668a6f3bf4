"""Opening a session's folder in the user's editor, and a page in their browser."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ...base import settings
from ...base.errors import TessError
from ...base.user import User
from ..panes import environment
from ..reserved import LAUNCH_VARIABLE

# Those with a window of their own, in the order that they are looked for.
WINDOWED = ("cursor", "windsurf", "code", "codium", "code-insiders", "zed", "subl", "idea", "pycharm", "webstorm")
_ALSO_WINDOWED = (
    "open",
    "xdg-open",
    "mate",
    "bbedit",
    "gvim",
    "mvim",
    "goland",
    "rustrover",
    "clion",
    "kate",
    "zeditor",
)
_IN_A_TERMINAL = ("vi", "vim", "nvim", "nano", "pico", "micro", "hx", "helix", "kak", "ed", "joe", "editor")
_WAITING = ("-w", "--wait")  # as git needs in EDITOR
_SCREENS = {"DISPLAY", "WAYLAND_DISPLAY"}
FAILING_SECONDS = 2


def open_folder(user: User, folder: str) -> str:
    """Returns the editor's name. One with a window is left running, and any other gets the terminal."""
    if not os.path.isdir(folder):
        raise TessError(f"{folder} is gone; tess reopen makes it again")
    program, *flags = _chosen()
    name = os.path.basename(program)
    if not shutil.which(program):
        raise TessError(f"the editor {program} is not installed; name another in TESS_EDITOR")
    if name in (*WINDOWED, *_ALSO_WINDOWED):
        code = _apart([program, *(flag for flag in flags if flag not in _WAITING), folder])
    elif user.interactive:
        code = user.hand_over([program, *flags, folder], cwd=Path(folder))
    elif name in _IN_A_TERMINAL:
        raise TessError(f"there is no terminal for {name}; the folder is {folder}")
    else:
        code = _apart([program, *flags, folder])
    if code:
        raise TessError(f"{name} could not open {folder} (exit status {code})")
    return name


def open_page(url: str) -> bool:
    """Whether a browser took it. Python's `webbrowser` would give the terminal to a text browser, and wait."""
    at_a_mac = sys.platform == "darwin" and "SSH_CONNECTION" not in os.environ
    usual = "open" if at_a_mac else "xdg-open" if os.environ.keys() & _SCREENS else ""
    programs = [*os.environ.get("BROWSER", "").split(os.pathsep), "wslview", usual]
    program = next(filter(shutil.which, programs), "")
    return bool(program) and not _apart([program, url])


def _chosen() -> list[str]:
    if named := settings.get("EDITOR") or os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        try:
            first, *rest = [named] if os.path.isfile(named) else shlex.split(named)
        except ValueError:
            raise TessError(f"the editor {named!r} cannot be read as a command; mend TESS_EDITOR") from None
        return [os.path.expanduser(first), *rest]
    has_screen = sys.platform == "darwin" or os.environ.keys() & {*_SCREENS, "VSCODE_IPC_HOOK_CLI"}
    if found := next(filter(shutil.which, [*(WINDOWED if has_screen else ()), "nvim", "vim", "vi"]), None):
        return [found]
    raise TessError("tess found no editor; name one in TESS_EDITOR, such as code")


def _apart(command: list[str]) -> int:
    """Its exit status, if it ends at once. It has a mark of its own, so that it ends with no session."""
    quiet, env = subprocess.DEVNULL, environment.inherited() | {LAUNCH_VARIABLE: "apart"}
    process = subprocess.Popen(command, env=env, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    with suppress(subprocess.TimeoutExpired):
        return process.wait(FAILING_SECONDS)
    return 0
