"""A throwaway checkout of one commit, which works as the main checkout does."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ...base import paths
from ...base.display import Span
from ...base.errors import TessError
from ...base.user import User
from ..store import journal
from ..store.journal import Entry, Facts
from ..system.git import layout, registry
from ..system.git.command import git
from . import trash
from .feature import Worktree
from .setup import build_output, dependencies, installs
from .setup import checkout as setup


@contextmanager
def checkout(user: User, tree: Worktree, commit: str) -> Iterator[Path]:
    """All of a commit, even from a sparse or partial clone, with its submodules, local files and dependencies.

    It is a detached worktree, so that filters, LFS and a partial clone's remote work as they do everywhere else.
    """
    name = f"scratch-{os.urandom(4).hex()}"
    # Beside the worktrees, on whose disk a dependency folder can be borrowed without copying it.
    scratch = replace(tree, path=paths.private(paths.worktree_root().resolve() / f".{name}") / tree.repo)
    with journal.hold(name) as entry:
        entry.write("scratch", source=tree.source, path=scratch.path)
        try:
            _register(entry, tree, scratch.path, commit)
            warnings = setup.fill(scratch, holding=(entry.lock,), like=tree.path)
            user.show(*(Span(warning, "warn") for warning in warnings))
            installs.wait(user, tree)
            dependencies.provide(user, scratch, tree)
            build_output.bring(tree, scratch.path)
            yield scratch.path
        finally:
            remove(user, entry, entry.read())
            entry.clear()


def remove(_user: User, _entry: Entry, facts: Facts) -> str:
    source, folder = Path(facts["source"]), Path(facts["path"])
    with suppress(TessError), registry.held(source):
        if known := registry.entry_for(source, folder):
            shutil.rmtree(known.git_dir, ignore_errors=True)
    with suppress(OSError):
        (folder / ".git").unlink()  # git gives the place that it leads to to the next worktree
    trash.discard(folder.parent)
    return ""


def _register(entry: Entry, tree: Worktree, folder: Path, commit: str) -> None:
    """git gives it the settings of the checkout that it is added from, a sparse one's too."""
    with registry.held(tree.source) as turn:
        add = ("worktree", "add", "--quiet", "--no-checkout", "--detach", folder, commit)
        git(tree.path if tree.present else tree.source, *add, holding=(entry.lock, turn))
    if own := layout.at(folder):
        (own.git_dir / "info/sparse-checkout").unlink(missing_ok=True)
        if (file := own.git_dir / "config.worktree").exists():
            for setting in ("core.sparseCheckout", "index.sparse"):
                git(folder, "config", "--file", file, "--replace-all", setting, "false")
