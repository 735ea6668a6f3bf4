"""What Kimi Code keeps on disk."""

from __future__ import annotations

from pathlib import Path

from ..base import private_home


def user_home() -> Path:
    return Path(private_home.own_environment().get("KIMI_CODE_HOME") or Path.home() / ".kimi-code").absolute()


def journals_of(sessions: Path, conversation: str, agent: str = "*") -> list[Path]:
    return list(sessions.glob(f"*/{conversation}/agents/{agent}/wire.jsonl")) if conversation else []
