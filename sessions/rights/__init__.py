"""What MCP clients, the lead of `orchestrate` and sessions' browsers may see and do."""

from pathlib import Path

from ...base import paths


def token_folder() -> Path:
    return paths.state_dir() / "tokens"


def in_use() -> bool:
    """Whether a token or a request was ever made. Every command asks this, so it opens no store."""
    return token_folder().is_dir()


def begin_use() -> None:
    paths.private(token_folder())
