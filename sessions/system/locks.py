"""Named locks, which end with the process or with the last child that was handed one."""

from contextlib import AbstractContextManager

from ...base import files, paths


def held(subject: str, *, wait: bool = True) -> AbstractContextManager[int]:
    return files.locked(paths.private(paths.state_dir()) / "locks" / subject, wait=wait)
