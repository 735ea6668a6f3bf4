"""Dependencies: one question for each repository, and getting them into a worktree or a scratch checkout."""

import filecmp
import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path

from ....base import settings
from ....base.display import Span
from ....base.errors import TessError
from ....base.text import listed
from ....base.user import User
from ...store import trust
from ...system import scripts
from ...system.git import storage, work
from .. import env_files
from ..feature import Worktree
from . import lock_files
from .lock_files import Step

TIMEOUT_SECONDS = 3600
_WHAT, _DECLINED = "install its dependencies", "leave its dependencies alone"
# With these, an installer would fill the environment of the shell that tess was run from.
_FOREIGN = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "BUNDLE_GEMFILE", "PIPENV_PIPFILE")
_VIRTUAL_ENVIRONMENTS = {".venv", ".pixi"}
_asking = threading.Lock()


def is_allowed(tree: Worktree) -> bool:
    return trust.is_trusted(tree.source, _WHAT)


def can_run(step: Step) -> bool:
    return not step.lock or bool(shutil.which(lock_files.program(step)))


def ask(user: User, tree: Worktree, steps: list[Step], again: bool = False) -> bool:
    """Whether they may be installed. A no is remembered too. Raises where there is nobody to ask."""
    with _asking:
        if is_allowed(tree):
            return True
        if user.interactive:
            if not again and trust.is_trusted(tree.source, _DECLINED):
                return False
            user.show(f"{listed(map(str, steps))} would run as you, with any scripts of the project and its packages")
        if not (allowed := trust.ask(user, tree.source, _WHAT)):
            trust.remember(tree.source, _DECLINED, "")
        return allowed


def ask_softly(user: User, tree: Worktree, steps: list[Step]) -> bool:
    """With nobody to ask, it is no for now."""
    try:
        return ask(user, tree, steps)
    except TessError:
        return False


def run(user: scripts.Watcher, tree: Worktree, step: Step) -> str:
    """Run one install command. Returns what went wrong."""
    if not can_run(step):
        return f"{lock_files.program(step)} is not installed, or not on the PATH"
    user.show(Span(f"$ {step}", "dim"))
    seconds = settings.number("INSTALL_TIMEOUT", TIMEOUT_SECONDS)
    command = ["env", *(f"-u{name}" for name in _FOREIGN), "sh", "-c", step.command]
    # In CI nothing asks a question, and lefthook leaves alone the hooks that all worktrees share.
    env = {
        "CI": "true",
        "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "TESS_PROJECT": str(tree.source),
    }
    if lock_files.program(step) == "pnpm":  # it notes that it ran in CI, and would install again at its first use
        del env["CI"]
    code = scripts.run(user, command, tree.path / step.folder, env, seconds)
    return f"{step} did not end in {seconds:g} s" if code is None else f"{step} exited {code}" if code else ""


def provide(user: User, scratch: Worktree, tree: Worktree) -> None:
    """Borrow a checkout's packages where its lock file is the same, and otherwise install them, if that is allowed.

    Failing both, packages that may be out of date are better than none.
    """
    donors = [folder for folder in (tree.path, env_files.main_checkout(tree)) if os.path.lexists(folder / ".git")]
    steps = lock_files.steps(scratch.path, tree.path)
    for step in steps:
        if donor := next((donor for donor in donors if _fits(donor, scratch.path, step)), None):
            _borrow(donor, scratch.path, step.folder, {step.packages})
    lacking = [step for step in steps if not step.is_done_in(scratch.path) and can_run(step)]
    if lacking and (is_allowed(tree) or (any(step.packages for step in lacking) and ask_softly(user, tree, lacking))):
        user.show(*(Span(problem, "warn") for step in lacking if (problem := run(user, scratch, step))))
    for donor in donors:
        _borrow(donor, scratch.path, ".", {"node_modules", *(step.packages for step in steps)} - _VIRTUAL_ENVIRONMENTS)
        _link_environments(donor, scratch.path, steps)


def _fits(donor: Path, scratch: Path, step: Step) -> bool:
    """A virtual environment knows its own path and that of the code, so it fits no other checkout."""
    if step.packages in _VIRTUAL_ENVIRONMENTS or not step.is_done_in(donor):
        return False
    theirs, ours = (folder / step.folder / step.lock for folder in (donor, scratch))
    return theirs.is_file() and filecmp.cmp(theirs, ours, shallow=False)


def _borrow(donor: Path, scratch: Path, under: str, names: set[str]) -> None:
    """File by file, so that a workspace's links lead to the scratch checkout's own packages."""
    for top in _untracked_folders(donor):
        for path in {top / name.partition("/")[2] for name in names if name.partition("/")[0] == top.name}:
            if path.is_relative_to(under) and _is_free(scratch, top):
                with suppress(OSError):
                    shutil.copytree(donor / path, scratch / path, symlinks=True, copy_function=storage.share)


def _link_environments(donor: Path, scratch: Path, steps: list[Step]) -> None:
    """Not where `uv run` or its like would install this checkout into the borrowed one. They make their own."""
    managed = {Path(step.folder, step.packages) for step in steps if step.lock in ("uv.lock", "pixi.lock")}
    for path in _untracked_folders(donor):
        if os.path.isfile(donor / path / "pyvenv.cfg") and path not in managed and _is_free(scratch, path):
            (scratch / path).symlink_to(donor / path)


def _is_free(scratch: Path, path: Path) -> bool:
    return (scratch / path).parent.is_dir() and not os.path.lexists(scratch / path)


def _untracked_folders(checkout: Path) -> list[Path]:
    with suppress(TessError):
        return [Path(path) for path in work.untracked_tops(checkout) if os.path.isdir(checkout / path)]
    return []
