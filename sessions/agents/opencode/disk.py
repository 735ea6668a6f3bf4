"""What OpenCode keeps on disk, and the export of a conversation that its plugin keeps for tess."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...store.records import Record


def export_of(record: Record) -> Path:
    return record.lasting / "opencode.json"


def has_lost(conversation: str) -> bool:
    """False also when tess cannot tell."""
    root = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share").absolute() / "opencode"
    if os.environ.get("OPENCODE_DB") or any(root.glob(f"storage/session/*/{conversation}.json")):
        return False
    with suppress(sqlite3.Error):
        for file in root.glob("opencode*.db"):
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as db:
                if db.execute("SELECT 1 FROM session WHERE id = ?", (conversation,)).fetchone():
                    return False
        return True
    return False
