"""A session's conversation, kept with it: agents delete old ones, as Claude Code does after 30 days.

The files are copies. A hard link would be free, but Kimi Code stops writing to a file that has one.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...base.files import locked, private
from .. import agents
from ..store.records import Record

OVERLAP_BYTES = 4096


def is_kept(record: Record) -> bool:
    return _folder(record).is_dir()


def keep(record: Record) -> None:
    if not record.reported.conversation:
        return
    with suppress(OSError), locked(record.lasting / "conversations.lock"):
        for file in _files(record):
            kept = _folder(record) / file.relative_to(file.anchor)
            with suppress(OSError):
                if not kept.exists() or _version(kept) != _version(file):
                    _copy(file, kept)


def restore(record: Record) -> None:
    """Put back what has gone. It all counts as new, or the agent would delete it as it starts."""
    keep(record)
    for kept in filter(Path.is_file, _folder(record).rglob("*")):
        file = "/" / kept.relative_to(_folder(record))
        with suppress(OSError):
            if not file.exists():
                _copy(kept, file)
            file.touch()
    agents.get(record.agent).take_back_conversation(record)


def _folder(record: Record) -> Path:
    return record.lasting / "conversations" / (Path(record.reported.conversation).name or "none")


def _files(record: Record) -> Iterator[Path]:
    """Its transcript, and the folder of that conversation's name: beside the transcript, or among the agent's own."""
    name, transcript, address = record.reported.conversation, record.reported.transcript, record.launch.address
    if name.replace("-", "").replace("_", "").isalnum():
        places = [Path(transcript), Path(transcript).parent / name] if os.path.isabs(transcript) else []
        places += Path(address).glob(f"*/{name}") if os.path.isabs(address) and os.path.isdir(address) else ()
        yield from (
            file.resolve()
            for place in places
            for file in (place, *place.rglob("*"))
            if file.is_file() and "lock" not in file.name
        )


def _version(file: Path) -> tuple[int, int]:
    return file.stat().st_size, file.stat().st_mtime_ns


def _copy(source: Path, target: Path) -> None:
    """Where the target is the source's beginning, only the rest is read."""
    import shutil

    draft = private(target.parent) / f".{os.getpid()}.draft"
    if not _append(source, target):
        shutil.copy2(source, draft)
        draft.replace(target)


def _append(source: Path, target: Path) -> bool:
    if source.suffix != ".jsonl" or not target.exists():
        return False
    facts = source.stat()
    with source.open("rb") as new, target.open("r+b") as old:
        new.seek(old.seek(max(old.seek(0, os.SEEK_END) - OVERLAP_BYTES, 0)))
        if (end := old.read()) != new.read(len(end)):
            return False
        old.write(new.read())
    os.utime(target, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    return True
