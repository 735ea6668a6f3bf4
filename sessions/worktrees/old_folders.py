"""Closing the worktree folders that tess 0.1.0 left open to other users. Many commands call this, so it stays light."""

from contextlib import suppress
from pathlib import Path

from ...base import files, paths, privacy
from .. import store


def close_once() -> None:
    """After that, a folder that the user opens stays open."""
    if (done := paths.state_dir() / "worktrees-closed").exists():
        return
    for (path,) in store.db().execute("SELECT path FROM worktrees").fetchall():
        privacy.close(Path(path).parent)
    with suppress(OSError):
        files.appending(done).close()
