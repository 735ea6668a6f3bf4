"""Claude Code's transcripts."""

import re
from collections.abc import Iterator
from glob import escape
from pathlib import Path

from .deeds import Call, pull_request
from .reader import Reader, Reading, Record, Source, Turn, files, home, said, string

_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")
_HOUSEKEEPING = re.compile(
    r"/(clear|compact|config|context|cost|doctor|effort|exit|fast|help|hooks|ide|login|logout|mcp|memory|model"
    r"|permissions|plugin|quit|rename|resume|status|theme|usage)\b(?![:-])"
)


class Claude(Reader):
    def sources(self, name: str = "*") -> Iterator[Source]:
        return files(home("CLAUDE_CONFIG_DIR", ".claude"), f"projects/*/{name}.jsonl")

    def find(self, key: str) -> Source | None:
        return max(self.sources(escape(key)), key=lambda source: source.modified, default=None)

    def records(self, source: Source, reading: Reading) -> Iterator[Record]:
        reading.key = Path(source.path).stem  # a forked conversation's first records carry its parent's id
        return super().records(source, reading)

    def calls(self, record: Record) -> Iterator[Call]:
        blocks = record.get("message", {}).get("content")
        for block in blocks if isinstance(blocks, list) else ():
            if block["type"] == "tool_use":
                yield Call(string(block["id"]), block["name"], block["input"])
            elif block["type"] == "tool_result":
                yield Call(block["tool_use_id"], output=block["content"])

    def turn(self, record: Record, reading: Reading) -> Turn | None:
        reading.dir = reading.dir or string(record.get("cwd"))
        match record["type"]:
            case "user" | "assistant" if any(map(record.get, _NOT_SAID)):
                pass
            case "user":
                reading.branch = string(record.get("gitBranch")) or reading.branch
                return _prompt(record["message"]["content"])
            case "assistant" if record["message"].get("model") != "<synthetic>":
                return said("assistant", record["message"]["content"])
            case "attachment" if record["attachment"]["type"] == "queued_command" and not record.get("isSidechain"):
                return _prompt(record["attachment"]["prompt"])
            case "custom-title":
                reading.title, reading.named = string(record["customTitle"]), True
            case "ai-title" | "summary" if not reading.named:
                reading.title = string(record.get("aiTitle") or record["summary"])
            case "pr-link":
                reading.did(pull_request(int(record["prNumber"])))
            case "relocated":
                reading.dir = string(record["relocatedCwd"])
        return None


def _prompt(content: str | list[Record]) -> Turn | None:
    """The user's words, with a slash command as it was typed."""
    turn = said("user", content)
    if not turn.text.startswith(("<command-", "<bash-input>")):
        return turn
    typed = " ".join(re.findall(r"<(?:command-name|command-args|bash-input)>(.*?)</[\w-]+>", turn.text, re.DOTALL))
    return None if _HOUSEKEEPING.match(typed) else Turn("user", typed.strip())
