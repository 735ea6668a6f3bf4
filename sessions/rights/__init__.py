"""What MCP clients, and the lead of `orchestrate`, may see and do."""

from pathlib import Path

from ...base import paths


def token_folder() -> Path:
    return paths.state_dir() / "tokens"


def in_use() -> bool:
    """Whether a token was ever made. Every command asks this, so it opens no store."""
    return token_folder().is_dir()
