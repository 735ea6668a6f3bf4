"""What the readers of all agents' transcripts share."""

import fnmatch
import os
import re
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from glob import escape, has_magic, iglob
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple
from zlib import crc32

import orjson

from ...agents.base.private_home import REPLACED_VARIABLE, own_environment
from ...store.queue import without_tokens
from . import deeds
from .deeds import Call

Record = dict[str, Any]
Role = Literal["user", "assistant"]

MAX_LINE_BYTES = 32 << 20
MAX_DEEDS = 1000
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError)
"""What a record raises when it is not what its agent usually writes."""
_INJECTED_TAGS = (
    "system|system[-_]reminder|system_instruction|local-command-\\w+|bash-std\\w+|task-notification|teammate-message"
    "|ide_\\w+|user-prompt-submit-hook|environment_context|user_instructions|user_shell_command|user_action|skill"
    "|turn_aborted|subagent_notification|hook_prompt|hook_context|session_context|state_snapshot|scratchpad|image"
)
_INJECTED_START = re.compile(
    rf"</?({_INJECTED_TAGS})[ >]|\[Request interrupted by|# AGENTS\.md instructions|This session is being continued"
)
_INJECTED_BLOCK = re.compile(rf"^[ \t]*<({_INJECTED_TAGS})(?: [^>\n]*)?>.*?(</\1>|\Z)", re.DOTALL | re.MULTILINE)
_REFERENCED_FILES = "--- Content from referenced files ---"
_last_seen: "dict[str, tuple[list[tuple[str, float, int]], list[Source]]]" = {}
"""By folder. The same files give the very same sources, which are quick to compare."""


class Turn(NamedTuple):
    role: Role
    text: str


class Source(NamedTuple):
    """Where one conversation is kept. It has changed when `modified` or `size` has."""

    path: str
    modified: float
    size: int


@dataclass
class Reading:
    """What has been learnt about a conversation, and how far its file has been read."""

    key: str = ""
    """The agent's own session id."""
    dir: str = ""
    branch: str = ""
    title: str = ""
    named: bool = False
    """The user chose the title."""
    hidden: bool = False
    """It is a sub-agent's."""
    started: float = 0
    spoke_at: float = 0
    offset: int = 0
    last_turn: int = 0
    """A checksum, since agents write a turn more than once."""
    deeds: list[str] = field(default_factory=list)
    """The files that it changed, its commits and its pull requests, each once."""
    awaited: list[str] = field(default_factory=list)
    """The calls whose output will name a commit or a pull request."""

    def did(self, deed: str) -> None:
        if len(self.deeds) < MAX_DEEDS and deed not in self.deeds:
            self.deeds.append(deed)


class Reader(ABC):
    """One agent's transcripts. Those that are a file of JSON lines need only `sources` and `turn`."""

    @abstractmethod
    def sources(self) -> Iterator[Source]:
        """Every conversation there is."""

    @abstractmethod
    def turn(self, record: Record, reading: Reading) -> Turn | None:
        """What was said in a record, if anything. Facts that it holds go into `reading`."""

    def calls(self, record: Record) -> Iterable[Call]:
        """The tool calls in a record, and their results."""
        return ()

    def find(self, key: str) -> Source | None:
        """The conversation with this id."""
        return max((source for source in self.sources() if key in source.path), key=lambda s: s.modified, default=None)

    def titles(self) -> dict[str, str]:
        """Titles that are kept apart from the transcripts, by id."""
        return {}

    def appends(self, source: Source) -> bool:
        """Whether reading can go on from an offset."""
        return source.path.endswith(".jsonl")

    def records(self, source: Source, reading: Reading) -> Iterator[Record]:
        return json_lines(source.path, reading)

    def turns(self, source: Source, reading: Reading) -> Iterator[Turn]:
        """The turns after `reading.offset`. A record that makes no sense is passed over."""
        for record in self.records(source, reading):
            with suppress(*MISSHAPEN):
                for call in self.calls(record):
                    for deed in deeds.of(call, reading.awaited):
                        reading.did(deed)
            try:
                turn = self.turn(record, reading)
            except MISSHAPEN:
                continue
            if turn and turn.text and (checksum := crc32(":".join(turn).encode())) != reading.last_turn:
                reading.last_turn = checksum
                reading.spoke_at = moment(record.get("timestamp") or record.get("time")) or reading.spoke_at
                reading.started = reading.started or reading.spoke_at
                yield turn


def json_lines(path: str, reading: Reading) -> Iterator[Record]:
    """The records from `reading.offset` on. The offset stays before a last line that is half written."""
    with open(path, "rb", buffering=1 << 16) as file:
        file.seek(reading.offset)
        while line := file.readline(MAX_LINE_BYTES):
            try:
                record = orjson.loads(line if reading.offset else line.removeprefix(BOM_UTF8))
            except orjson.JSONDecodeError:
                if not line.endswith(b"\n") and len(line) < MAX_LINE_BYTES:
                    return
                record = None
            reading.offset += len(line)
            if isinstance(record, dict):
                yield record


def json_file(path: Path) -> Record:
    """A small JSON object; empty when it is missing or broken."""
    try:
        record = orjson.loads(path.read_bytes().removeprefix(BOM_UTF8))
    except (OSError, orjson.JSONDecodeError):
        return {}
    return record if isinstance(record, dict) else {}


def files(root: Path, pattern: str) -> Iterator[Source]:
    """Every search asks this of every transcript, so it does little more for each than ask the system."""
    folders, _, name = pattern.rpartition("/")
    found = iglob(os.path.join(escape(str(root)), folders, ""))
    return chain.from_iterable(_files_in(folder, name) for folder in found)


def _files_in(folder: str, pattern: str) -> list[Source]:
    if not (statuses := _statuses(folder, pattern)):
        return []
    known, sources = _last_seen.get(folder, ([], []))
    if statuses != known:
        sources = [Source(folder + name, modified, size) for name, modified, size in statuses if name[0] != "."]
        _last_seen[folder] = statuses, (sources := [source for source in sources if source.path.isprintable()])
    return sources


def _statuses(folder: str, pattern: str) -> list[tuple[str, float, int]]:
    found = []
    with suppress(OSError):
        opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for name in fnmatch.filter(os.listdir(opened), pattern) if has_magic(pattern) else [pattern]:
                try:
                    status = os.stat(name, dir_fd=opened)
                except OSError:
                    continue
                found.append((name, status.st_mtime, status.st_size))
        finally:
            os.close(opened)
    return found


def home(variable: str, default: str) -> Path:
    env = own_environment() if REPLACED_VARIABLE in os.environ else os.environ  # copying it for each agent is slow
    return Path(env.get(variable) or Path.home() / default).expanduser()


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def moment(value: object) -> float:
    """An ISO time or milliseconds as seconds since 1970; 0 for anything else."""
    try:
        seconds = value / 1000 if isinstance(value, int | float) else datetime.fromisoformat(string(value)).timestamp()
    except ValueError:
        return 0
    return max(seconds, 0)


def said(role: Role, content: str | list[Record]) -> Turn:
    """A turn from a message's text or blocks, without thoughts and without what the agent put in the user's speaker."""
    if isinstance(content, str):
        texts = [content]
    else:
        texts = [block["text"] for block in content if "text" in block and not _is_aside(block)]
    if role == "user":
        texts = list(map(_typed, texts))
    return Turn(role, without_tokens("\n".join(texts)).strip())


def _typed(text: str) -> str:
    text = (_INJECTED_BLOCK.sub(lambda block: "" if block[2] else block[0], text) if "</" in text else text).strip()
    return "" if _INJECTED_START.match(text) else text.partition(_REFERENCED_FILES)[0]


def _is_aside(block: Record) -> bool:
    return bool(block.get("thought") or block.get("synthetic")) or block.get("type") in ("tool_result", "reasoning")
