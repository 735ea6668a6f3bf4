"""Lifecycle hooks: executables named for an event, the user's and then the project's."""

import os
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Literal, get_args

from ...base import paths, settings
from ...base.display import Span
from ...base.errors import TessError
from ...base.text import listed
from ...base.user import User
from ..store import trust
from ..system import scripts

Event = Literal[
    "before_session_create",
    "after_session_create",
    "before_session_close",
    "after_session_close",
    "after_worktree_create",
    "before_worktree_remove",
    "after_worktree_remove",
    "before_merge",
    "after_merge",
]
PROJECT_HOOKS = ".tess/hooks"
TIMEOUT_SECONDS = 600
MAX_VALUE_BYTES = 100_000  # Linux refuses to start a program with a longer variable
_VALUES = ("name", "task", "agent", "pane", "worktree", "branch", "target")
_WHAT = f"its hooks in {PROJECT_HOOKS}"


def run(user: User, event: Event, project: Path, **values: object) -> None:
    """Run the hooks of an event. A before-hook that fails is an error, and an after-hook only a warning."""
    before = event.startswith("before")
    if event == "before_session_create":
        settle_trust(user, project)
    hooks = [paths.config_dir() / "hooks" / event]
    if (own := project / PROJECT_HOOKS / event).is_file():
        if trust.is_trusted(project, _WHAT, _content(project)):
            hooks.append(own)
        else:
            user.show(Span(f"{own} is not trusted, and was not run", "warn"))
    for hook in filter(Path.is_file, hooks):
        # A session that is closed from its own pane has no screen left to show an after-hook's output on.
        with nullcontext() if before else suppress(OSError):
            if problem := _problem(user, hook, project, {"event": event, **dict.fromkeys(_VALUES, ""), **values}):
                if before:
                    raise TessError(f"stopped, because the hook {hook} {problem}")
                user.show(Span(f"the hook {hook} {problem}", "warn"))


def exists(event: Event, project: Path) -> bool:
    return (paths.config_dir() / "hooks" / event).is_file() or (project / PROJECT_HOOKS / event).is_file()


def settle_trust(user: User, project: Path) -> None:
    """Ask about the project's hooks before an action begins, since it is too late once an after-hook is due."""
    events = [event for event in get_args(Event) if (project / PROJECT_HOOKS / event).is_file()]
    if not events:
        return
    content = _content(project)
    if not trust.is_trusted(project, _WHAT, content):
        user.show(f"{project.name} comes with hooks that would run as you: {listed(events)}")
        trust.ask(user, project, _WHAT, content)


def _content(project: Path) -> bytes:
    """Every file in the folder counts, because a hook may run its neighbours."""
    files = sorted(file for file in (project / PROJECT_HOOKS).rglob("*") if file.is_file())
    return repr([(str(file), file.read_bytes()) for file in files if "__pycache__" not in file.parts]).encode()


def _problem(user: User, hook: Path, project: Path, values: dict[str, object]) -> str:
    if not os.access(hook, os.X_OK):
        return "is not executable; run chmod +x on it"
    if hook.read_bytes().partition(b"\n")[0].endswith(b"\r"):
        return "has Windows line ends; save it with plain ones"
    given = {f"TESS_{name.upper()}": _cut(value) for name, value in {"project": project, **values}.items()}
    worktree = given["TESS_WORKTREE"]
    folder = Path(worktree) if os.path.isdir(worktree) else project if project.is_dir() else Path.home()
    seconds = settings.number("HOOK_TIMEOUT", TIMEOUT_SECONDS)
    # Through sh, which also runs a script that lacks a #! line.
    code = scripts.run(user, ["sh", "-c", '"$0"', str(hook)], folder, settings.everything() | given, seconds)
    return f"did not end in {seconds:g} s" if code is None else f"exited {code}" if code else ""


def _cut(value: object) -> str:
    return os.fsdecode(os.fsencode(str(value or "").replace("\0", ""))[:MAX_VALUE_BYTES])
