"""Keeping tess's files and a command's words from the machine's other users. Every command loads this."""

import os
from contextlib import suppress
from pathlib import Path

_OWN_FOLDERS = (".config/tess", ".local/state/tess", ".cache/tess")
_OTHERS = 0o077


def is_own(path: Path) -> bool:
    """Whether it lies in one of tess's own folders, where all is the user's alone."""
    return any(path.is_relative_to(Path.home() / folder) for folder in _OWN_FOLDERS)


def close_folders() -> None:
    """Shut others out of any that an earlier tess, an editor or a backup left open, and out of what lies at its top."""
    for name in _OWN_FOLDERS:
        with suppress(OSError):
            if (folder := Path.home() / name).stat().st_mode & _OTHERS:
                for path in (folder, *(entry for entry in folder.iterdir() if not entry.is_symlink())):
                    close(path)


def close(path: Path) -> None:
    with suppress(OSError):
        if (mode := path.stat().st_mode & 0o7777) & _OTHERS:
            path.chmod(mode & ~_OTHERS)


def hide_arguments(title: str) -> None:
    """Have `ps` show this in place of the command line."""
    os.environ["SPT_NOENV"] = "1"  # or it takes the environment's memory too, by which tess knows its processes
    try:
        import setproctitle

        setproctitle.setproctitle(title)
    finally:
        del os.environ["SPT_NOENV"]
