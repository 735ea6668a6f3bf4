"""The doorway to the apps' databases under ~/Library, which are only ever read."""

import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

from ...base.errors import TessError

EPOCH = 978_307_200  # 2001-01-01 UTC
NO_ACCESS = "allow your terminal in System Settings > Privacy & Security > Full Disk Access, and start it again"


def require_macos(command: str) -> None:
    if sys.platform != "darwin":
        raise TessError(f"{command} needs macOS")


def path(inside: str) -> Path:
    return Path.home() / "Library" / inside


def first_of(*places: str) -> Path:
    """A file that macOS has moved, by its places from the newest on. One that may not be looked at counts as there."""
    for file in map(path, places):
        try:
            file.stat()
        except FileNotFoundError:
            continue
        except PermissionError:
            pass
        return file
    return path(places[0])


def rows(file: Path, query: str, values: Sequence[object] = ()) -> list[sqlite3.Row]:
    """Read-only but not immutable, so that what the app still has in its write-ahead log is seen too."""
    try:
        file.open("rb").close()  # SQLite gives one message for a missing file and a forbidden one
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=5)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda raw: raw.decode(errors="replace")
            return db.execute(query, values).fetchall()
    except FileNotFoundError:
        raise TessError(f"there is no {file}; open its app once") from None
    except PermissionError:
        raise TessError(f"macOS keeps {file.name} from tess; {NO_ACCESS}") from None
    except sqlite3.Error as error:
        raise TessError(f"cannot read {file}: {error}") from None


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(EPOCH + seconds).astimezone().replace(microsecond=0)
