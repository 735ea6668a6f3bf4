"""Code that comes with a repository runs only after one yes, and needs another when it changes."""

import hashlib
import os
import threading
from pathlib import Path

from ...base.errors import TessError
from ...base.user import User
from .. import store

_asking = threading.Lock()


def is_trusted(project: Path, what: str, content: str | bytes = "") -> bool:
    return _remembered(project, what) == _digest(content)


def ask(user: User, project: Path, what: str, content: str | bytes = "") -> bool:
    """Whether the user trusts it. `what` completes "trust this repository and …", as in "its hooks"."""
    with _asking:
        if is_trusted(project, what, content):
            return True
        again = ", changed since you last did" if _remembered(project, what) else ""
        if not user.confirm(f"Trust {project} and {what}{again}?", "--trust"):
            return False
        remember(project, what, content)
        return True


def remember(project: Path, what: str, content: str | bytes) -> None:
    store.db().execute("REPLACE INTO trust VALUES (?, ?, ?)", (str(project), what, _digest(content)))


def require(user: User, project: Path, what: str, content: str | bytes = "") -> None:
    if not ask(user, project, what, content):
        raise TessError(f"{project} is not trusted, so nothing was run")


def _remembered(project: Path, what: str) -> str:
    row = store.db().execute("SELECT digest FROM trust WHERE project = ? AND what = ?", (str(project), what)).fetchone()
    return row[0] if row else ""


def _digest(content: str | bytes) -> str:
    return hashlib.sha256(os.fsencode(content)).hexdigest()
