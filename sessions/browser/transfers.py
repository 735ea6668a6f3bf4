"""The files that a browser uploads and downloads. It runs outside any sandbox, so they stay in the worktree."""

import mimetypes
import shutil
from collections.abc import Sequence
from pathlib import Path

from playwright.async_api import FilePayload

from ...base.errors import TessError, UsageError
from ...base.text import shorten
from ..store.records import Record
from ..worktrees import feature

MAX_UPLOAD_BYTES = 20 << 20


def read(record: Record, names: Sequence[str]) -> list[FilePayload]:
    files = [inside(record, name) for name in names]
    if lacking := next((name for name, file in zip(names, files, strict=True) if not file.is_file()), None):
        raise TessError(f'there is no file "{shorten(lacking, 80)}"')
    if sum(file.stat().st_size for file in files) > MAX_UPLOAD_BYTES:
        raise TessError(f"an upload holds at most {MAX_UPLOAD_BYTES >> 20} MiB")
    return [
        FilePayload(
            name=file.name,
            mimeType=mimetypes.guess_type(file)[0] or "application/octet-stream",
            buffer=file.read_bytes(),
        )
        for file in files
    ]


def free(record: Record, name: str) -> Path:
    """Where a download of that name would go."""
    if record.guards.readonly:
        raise TessError(f"{record.name} is read-only, so it cannot download")
    if (file := inside(record, name)).exists():
        raise TessError(f"{shown(record, name)} exists already; give another path")
    return file


def save(downloaded: Path, file: Path) -> int:
    """Returns its size."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with downloaded.open("rb") as source, file.open("xb") as out:
        shutil.copyfileobj(source, out)
        return out.tell()


def shown(record: Record, name: str) -> str:
    """The file that it really is, behind any link."""
    return str(inside(record, name).relative_to(_top(record)))


def inside(record: Record, name: str) -> Path:
    if not name or not name.isprintable():
        raise UsageError("a file's path must be given, on one line")
    file, top = Path(record.dir, name).resolve(), _top(record)
    if not file.is_relative_to(top) or ".git" in map(str.lower, file.relative_to(top).parts):
        raise TessError(f'"{shorten(name, 80)}" is not among the files of {top}')
    return file


def _top(record: Record) -> Path:
    home = feature.find(record.feature) if record.feature else None
    return (home.root if home else Path(record.dir)).resolve()
