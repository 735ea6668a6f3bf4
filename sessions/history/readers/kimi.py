"""Kimi Code's transcripts, and those of the earlier Kimi CLI."""

from collections.abc import Iterator
from pathlib import Path

from .deeds import Call
from .reader import Reader, Reading, Record, Source, Turn, files, home, json_file, said, string


class Kimi(Reader):
    def sources(self) -> Iterator[Source]:
        yield from files(home("KIMI_CODE_HOME", ".kimi-code"), "sessions/*/*/agents/main/wire.jsonl")
        yield from files(home("KIMI_SHARE_DIR", ".kimi"), "sessions/*/*/context.jsonl")

    def records(self, source: Source, reading: Reading) -> Iterator[Record]:
        file = Path(source.path)
        if file.name == "context.jsonl":
            reading.key, reading.dir = file.parent.name, _earlier_folder(file.parents[1])
        else:
            state = json_file(file.parents[2] / "state.json")
            reading.key, reading.dir = file.parents[2].name, string(state.get("cwd") or state.get("workDir"))
            reading.named = bool(state.get("isCustomTitle"))
            if reading.named or state.get("titleKind", "replaceable") != "replaceable":  # else it is the first prompt
                reading.title = string(state.get("title"))
        return super().records(source, reading)

    def calls(self, record: Record) -> Iterator[Call]:
        if key := string((event := record.get("event", {})).get("toolCallId")):
            yield Call(key, string(event.get("name")), event.get("args"), event.get("result"))

    def turn(self, record: Record, reading: Reading) -> Turn | None:
        match record:
            case {"type": "turn.prompt" | "turn.steer", "origin": {"kind": "user"}}:
                return said("user", record["input"])
            case {"type": "context.append_message", "message": {"role": "user", "origin": {"kind": "user"}}}:
                return said("user", record["message"]["content"])
            case {"type": "context.append_loop_event", "event": {"type": "content.part"}}:
                return said("assistant", [record["event"]["part"]])
            case {"type": "environment.set_binding"}:
                reading.dir = reading.dir or string(record["cwd"])
            case {"role": "user" | "assistant"}:
                return said(record["role"], record["content"])
        return None


def _earlier_folder(project: Path) -> str:
    from hashlib import md5

    known = [string(entry.get("path")) for entry in json_file(project.parents[1] / "kimi.json").get("work_dirs", [])]
    return next((path for path in known if md5(path.encode(), usedforsecurity=False).hexdigest() == project.name), "")
