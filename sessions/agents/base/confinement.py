"""How an agent's shell commands are led into tess's sandbox."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from ...store.records import Record

ENTRANCE_VARIABLE = "TESS_ENTER"
ENTERING = f'. "${ENTRANCE_VARIABLE}" || exit; '  # in front of a line, it has the whole line run in the sandbox


class Sandbox(NamedTuple):
    """What an adapter needs to know of a launch's sandbox."""

    shell: str = ""  # a program to use for a shell; empty where this machine has no sandbox
    scratch: str = ""  # the one folder that a read-only session writes to
    writable: Sequence[str] = ()  # folders that are open all the way down


class Confinement:
    way: Literal["", "shell", "line"] = ""
    """The adapter gives the agent `Sandbox.shell`, or the hook puts a few words in front of each line, or neither."""
    has_own = False
    """The agent runs its commands in a sandbox of its own as well."""
    set_up = ""
    """A pattern for the scripts with which the agent sets up its shell. They are not the model's, and run outside."""

    def notes(self) -> Sequence[str]:
        """Patterns for the files outside a project in which the agent keeps its plans and memory."""
        return ()

    def obstacle(self, record: Record) -> str:
        """Why the user's settings for the agent leave no room for tess's sandbox, if they do not."""
        return ""
