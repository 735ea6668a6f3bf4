"""Failures that reach the user as one sentence."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .offer import Offer


class TessError(Exception):
    """Names the value that was wrong and the next step. `code` is the exit status."""

    def __init__(self, message: str, code: int = 1) -> None:
        super().__init__(message)
        self.code = code


class SetbackError(TessError):
    """A failure that a conversation takes further: it has a form for speech, and perhaps a next step to offer."""

    def __init__(self, message: str, spoken: str, about: str, offer: "Offer | None") -> None:
        super().__init__(message)
        self.spoken, self.about, self.offer = spoken, about, offer


class UsageError(TessError):
    """A command was given flags or arguments that it does not take."""

    def __init__(self, message: str) -> None:
        super().__init__(message, code=2)


def unknown(kind: str, value: str, known: Iterable[str], otherwise: str = "") -> TessError:
    """`no session "reddis"; did you mean redis-fix?`, or the `otherwise` step when nothing is near."""
    from .text import nearest, shorten

    near = nearest(value, known)
    step = f"did you mean {near}?" if near else otherwise
    return TessError(f'no {kind} "{shorten(value, 60)}"' + (f"; {step}" if step else ""))


def explain(error: Exception) -> TessError:
    """Any failure as one sentence. Each way in calls this at its edge."""
    if isinstance(error, TessError):
        return error
    if isinstance(error, FileNotFoundError) and not error.filename and _folder_is_gone():
        return TessError("the current folder has been removed; cd to another, and run tess there")
    if isinstance(error, OSError):
        return TessError(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    if type(error).__module__ == "sqlite3":
        return TessError(f"the store failed: {error}; {database_remedy(error)}")
    if os.environ.get("TESS_DEBUG"):
        raise error
    return TessError(f"a fault in tess itself ({type(error).__name__}: {error}); TESS_DEBUG=1 shows where")


def database_remedy(error: Exception) -> str:
    """SQLite calls a full disk an I/O error, and a read-only one a file that it cannot open."""
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return "free some space if the disk is full"
    if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
        return "see whether its folder can be written to"
    return "run tess doctor"


def _folder_is_gone() -> bool:
    try:
        return not os.getcwd()
    except FileNotFoundError:
        return True
