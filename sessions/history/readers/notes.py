"""The vault's notes, as documents that questions are answered from."""

import os
from collections.abc import Iterator
from contextlib import suppress

from ....base import settings
from ....base.errors import TessError
from .reader import Reader, Reading, Record, Source, Turn


class Notes(Reader):
    def sources(self) -> Iterator[Source]:
        if not settings.get("VAULT"):  # not the usual vault, for which macOS would ask in the background
            return
        from ....personal import vault

        with suppress(TessError):  # a vault on a disk that is not there must not stop other questions
            for note in (note for note in vault.notes() if note.path.isprintable()):
                with suppress(OSError):
                    status = os.stat(note.path)
                    yield Source(note.path, status.st_mtime, status.st_size)

    def records(self, source: Source, reading: Reading) -> Iterator[Record]:
        from ....personal import front_matter, vault

        reading.dir, file = os.path.split(source.path)
        reading.key, reading.title, reading.named = source.path, file[: -len(".md")], True
        parts = front_matter.split(vault.Note(reading.title, source.path).read())
        yield {"text": "\n".join(filter(None, (parts.title or reading.title, parts.description, parts.body)))}

    def turn(self, record: Record, reading: Reading) -> Turn:
        return Turn("user", record["text"])
