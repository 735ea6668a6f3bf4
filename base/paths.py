"""Where tess keeps things. They hang on HOME alone, so that a hook or cron job finds the same ones."""

import os
from pathlib import Path

from . import settings
from .files import private as private
from .settings import config_dir as config_dir


def state_dir() -> Path:
    """The store, and whatever else cannot be made again."""
    return Path.home() / ".local/state/tess"


def cache_dir() -> Path:
    """Indexes that tess can rebuild."""
    return Path.home() / ".cache/tess"


def model_dir() -> Path:
    return settings.path("MODEL_DIR") or Path.home() / ".local/share/tess/models"


def worktree_root() -> Path:
    return settings.path("WORKTREE_ROOT") or Path.home() / "worktrees"


def expanded(typed: str) -> Path:
    """`~` becomes the home. `Path.expanduser` would raise for a file called `~notes`."""
    return Path(os.path.expanduser(typed))
