"""git's hooks in a session, where `core.hooksPath` names a folder that no worktree can have, such as `../hooks`."""

import re
from collections.abc import Iterable
from pathlib import Path

from . import layout

_FILE = "tess-hooks-path"


def redirect(folder: Path) -> None:
    """Note the main checkout's hooks in a file of settings, which only `environment` makes git read."""
    from .command import git, missing_hooks

    if (checkout := layout.at(folder)) and (hooks := missing_hooks(folder)):
        git(folder, "config", "--file", checkout.git_dir / _FILE, "core.hooksPath", hooks)


def environment(folders: Iterable[Path]) -> dict[str, str]:
    """It changes the hooks of these worktrees, and of no other repository that the session goes into."""
    files = [checkout.git_dir / _FILE for checkout in map(layout.at, folders) if checkout]
    if not (files := list(filter(Path.exists, files))):
        return {}
    from . import config

    patterns = {re.sub(r"[][*?\\]", r"\\\g<0>", str(file.parent)): str(file) for file in files}
    return config.overriding({f"includeIf.gitdir:{pattern}.path": file for pattern, file in patterns.items()})
