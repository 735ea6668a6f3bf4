"""What Claude Code keeps on disk."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ...store.records import Record


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def read_json(file: Path | str) -> dict[str, Any]:
    """A file of Claude Code's, which may be missing or half written."""
    try:
        with open(file, "rb") as source:
            found = json.loads(source.read())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def transcript_of(record: Record) -> Path | None:
    """After a resume in another folder, the file that hooks name does not exist."""
    named = Path(record.reported.transcript)
    elsewhere = Path(record.launch.address).parent.glob(f"projects/*/{record.reported.conversation}.jsonl")
    return named if named.is_file() else next(elsewhere, None)
