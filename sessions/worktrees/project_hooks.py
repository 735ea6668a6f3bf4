"""Lifecycle hooks: executables named for an event, the user's and then the project's."""

import os
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Literal, NamedTuple, get_args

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
    "run_dev",
]
PROJECT_HOOKS = ".tess/hooks"
TIMEOUT_SECONDS = 600
MAX_VALUE_BYTES = 100_000  # Linux refuses to start a program with a longer variable
_VALUES = ("name", "task", "agent", "pane", "worktree", "branch", "target")
_WHAT = f"its hooks in {PROJECT_HOOKS}"


class Hook(NamedTuple):
    file: Path
    argv: list[str]
    env: dict[str, str]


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
            if problem := _problem(user, _hook(hook, event, project, values), project):
                if before:
                    raise TessError(f"stopped, because the hook {hook} {problem}")
                user.show(Span(f"the hook {hook} {problem}", "warn"))


def chosen(user: User, event: Event, project: Path, **values: object) -> Hook | None:
    """For an event that only one hook can serve: the project's, which must be trusted, or else the user's."""
    if (file := project / PROJECT_HOOKS / event).is_file():
        trust.require(user, project, _WHAT, _content(project))
    elif not (file := paths.config_dir() / "hooks" / event).is_file():
        return None
    if flaw := _flaw(file):
        raise TessError(f"the hook {file} {flaw}")
    return _hook(file, event, project, values)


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


def _hook(file: Path, event: Event, project: Path, values: dict[str, object]) -> Hook:
    """It runs through sh, which also takes a script that lacks a #! line."""
    told = {"project": project, "event": event, **dict.fromkeys(_VALUES, ""), **values}
    given = {f"TESS_{name.upper()}": _cut(value) for name, value in told.items()}
    return Hook(file, ["sh", "-c", '"$0"', str(file)], settings.everything() | given)


def _flaw(file: Path) -> str:
    if not os.access(file, os.X_OK):
        return "is not executable; run chmod +x on it"
    if file.read_bytes().partition(b"\n")[0].endswith(b"\r"):
        return "has Windows line ends; save it with plain ones"
    return ""


def _problem(user: User, hook: Hook, project: Path) -> str:
    if flaw := _flaw(hook.file):
        return flaw
    worktree = hook.env["TESS_WORKTREE"]
    folder = Path(worktree) if os.path.isdir(worktree) else project if project.is_dir() else Path.home()
    seconds = settings.number("HOOK_TIMEOUT", TIMEOUT_SECONDS)
    code = scripts.run(user, hook.argv, folder, hook.env, seconds)
    return f"did not end in {seconds:g} s" if code is None else f"exited {code}" if code else ""


def _cut(value: object) -> str:
    return os.fsdecode(os.fsencode(str(value or "").replace("\0", ""))[:MAX_VALUE_BYTES])
