"""Gemini CLI's transcripts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .deeds import Call
from .reader import Reader, Reading, Record, Source, Turn, files, home, json_file, said, string


class Gemini(Reader):
    def sources(self) -> Iterator[Source]:
        return files(home("GEMINI_CLI_HOME", "") / ".gemini", "tmp/*/chats/session-*.json*")

    def find(self, key: str) -> Source | None:
        return super().find(f"-{key[:8]}.json")

    def records(self, source: Source, reading: Reading) -> Iterator[Record]:
        reading.dir = reading.dir or _folder(Path(source.path).parents[1])
        for record in super().records(source, reading) if self.appends(source) else _document(source.path):
            match record:
                case {"$set": {"messages": list(messages)}} if not reading.last_turn:  # later ones repeat the history
                    yield from messages
                case {"$set": dict(changes)}:
                    yield changes
                case _:
                    yield record

    def calls(self, record: Record) -> Iterator[Call]:
        for call in record.get("toolCalls", ()):
            yield Call(string(call["id"]), call["name"], call["args"], call.get("result"))

    def turn(self, record: Record, reading: Reading) -> Turn | None:
        match record.get("type"):
            case "user":
                return said("user", record.get("displayContent") or record["content"])
            case "gemini":
                return said("assistant", record["content"])
            case None:
                reading.key = reading.key or string(record.get("sessionId"))
                reading.title = string(record.get("summary")) or reading.title
                reading.hidden |= record.get("kind") == "subagent"
        return None


def _document(path: str) -> Iterator[Record]:
    """The earlier form: one JSON object, which may be too large to hold."""
    import ijson

    with open(path, "rb") as file, suppress(ijson.JSONError, UnicodeDecodeError):
        yield {"sessionId": next(ijson.items(file, "sessionId"), "")}
        file.seek(0)
        yield from ijson.items(file, "messages.item", use_float=True)


def _folder(project: Path) -> str:
    """Gemini names a project after its folder, or earlier by a hash of the path."""
    from hashlib import sha256

    with suppress(OSError):
        return (project / ".project_root").read_text("utf-8", "replace").strip()
    known = json_file(project.parents[1] / "projects.json").get("projects", {})
    return next((path for path in known if project.name in (known[path], sha256(path.encode()).hexdigest())), "")
