"""What to launch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Spec:
    name: str = ""
    """Empty: made from the task."""
    agent: str = ""
    """Empty: the default agent."""
    task: str = ""
    """For a terminal, the command to run in it."""
    feature: str = ""
    """The worktree to make or join. Empty: the session's name. `.`: the folder `cwd`, with no worktree."""
    repos: Sequence[str] = ()
    base: str = ""
    cwd: Path | None = None
    model: str = ""
    effort: str = ""
    tag: str = ""
    budget: float | None = None
    auto: bool = False
    readonly: bool = False
    can_deploy: bool = False
    browser: bool = False
    owner: str = ""
    """Whoever spawned it, when that was not the user."""
    parent: str = ""
    """The id of the agent's session that spawns it, whose guards it inherits."""
    preamble: str = ""
    """Context that the agent gets before its task, and again when its conversation is cleared or resumed."""
    env: Mapping[str, str] = field(default_factory=dict)
    mcp: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """MCP servers by name, each a command. They see `env`."""
    role: str = ""
    """The template that goes before the task."""
