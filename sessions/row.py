"""A session as everything above the engine sees it."""

from dataclasses import dataclass
from typing import Literal

from .pull import Pull
from .reserved import COVEN, REQUEST
from .state import Need, State

Ending = Literal["", "finished", "asked", "stopped", "interrupted"]  # stopped: by an error or a guard


@dataclass(frozen=True)
class Row:
    """A session at one moment."""

    name: str
    agent: str
    state: State
    detail: str = ""
    """For a blocked session, what is being asked: "wants to run npm audit fix"."""
    task: str = ""
    dir: str = ""
    branch: str = ""
    pane: str = ""
    dialog: str = ""
    """Names the one dialog that is open. The same question asked again has another name."""
    feature: str = ""
    project: str = ""
    """The main checkout of its repository."""
    host: str = ""
    options: tuple[str, ...] = ()
    """The open dialog's choices."""
    id: str = ""
    """Stays the same when the session is renamed or reopened."""
    tag: str = ""
    owner: str = ""
    changes: str = ""
    """What it changed and how far its base has moved: "3 files +40 −2 · base +5"."""
    overlaps: tuple[str, ...] = ()
    """The other sessions that touch one of its files."""
    queued: int = 0
    """Messages that it has yet to read."""
    turns: int = 0
    """Prompts that it has taken, where its agent reports them."""
    stopped: bool = False
    """It died because tess was asked to stop it."""
    needs: Need | None = None
    dialog_kind: str = ""
    """`approval`, `question`, `trust`, or `menu` for a dialog that tess does not know."""
    starting: bool = False
    resets_at: float | None = None
    """When the usage limit that blocks it ends, in seconds since 1970, if its agent says."""
    doing: str = ""
    """The tool call that it is in: "Bash: npm test"."""
    since: float = 0
    """When that call began, or else when it came to be as it is, in seconds since 1970."""
    ended: Ending = ""
    """How the last turn of an idle session ended."""
    pr: Pull | None = None
    tests: str = ""
    """What came of the tests, if they ran on its files as they are: "2 failed, 40 passed: test_retry"."""
    conflict: str = ""
    """Found here, before anything is pushed: "with main in cache.py"."""
    shipping: str = ""
    """What a `ship` that carries on by itself waits for."""
    gave_up: str = ""
    """Why such a `ship` stopped."""
    install: str = ""
    """Its dependencies, until they are there: "installing: npm ci" or "install failed: npm ci exited 1"."""
    role: str = ""

    @property
    def is_request(self) -> bool:
        """It is no session, but a call by an MCP client that waits for the user to approve or deny it."""
        return self.agent == REQUEST

    @property
    def takes_messages(self) -> bool:
        """An agent runs in it. A terminal would run the words."""
        return self.state is not State.DIED and not self.is_request and self.agent != "terminal"

    @property
    def in_coven(self) -> bool:
        """The Coven daemon runs it, so tess has no record and no pane of it."""
        return self.id.startswith(f"{COVEN}:")
