"""What is left to do of a `ship`. It is in the store, so that the service carries on whatever is killed."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ....base.text import listed
from ... import store
from ...row import Row
from ...state import State

JOB = "shipments"
MAX_ROUNDS = 3
# It waits for GitHub, or for the agent; it was given up; or tess was killed, and only `recover` carries on.
Stage = Literal["github", "agent", "stopped", "interrupted"]


class Wishes(NamedTuple):
    """What the user said yes to."""

    merge: bool = False
    tear_down: bool = False
    follow: bool = False
    draft: bool = False
    ready: bool = False
    reviewers: Sequence[str] = ()
    title: str = ""
    message: str = ""

    @property
    def steps(self) -> list[str]:
        """As a question names them."""
        further = {
            f"ask {listed(self.reviewers)} to review": self.reviewers,
            "mark it ready": self.ready,
            f"have its agent mend what fails and push that, up to {MAX_ROUNDS} times": self.follow,
            "merge it once its checks pass": self.merge,
            "tear down": self.tear_down,
        }
        opening = f"open a {'draft ' * self.draft}pull request" + (f' titled "{self.title}"' if self.title else "")
        return ["test", "push", opening, *(step for step, wanted in further.items() if wanted)]


@dataclass(frozen=True)
class Parcel:
    """One repository's part of a shipment."""

    repo: str
    branch: str
    base: str
    commit: str
    tests: str = ""
    url: str = ""
    merged: bool = False
    since: str = ""
    """The commit up to which an earlier pull request has merged the branch."""
    remote: str = ""
    on_github: bool = True


class Rest(NamedTuple):
    path: Path
    """The first worktree of its target."""
    stage: Stage
    note: str
    """What it waits for, or why it stopped."""
    wishes: Wishes
    session: str = ""
    """The id of the session that was named; empty for a feature."""
    commits: Mapping[str, str] = {}
    """By worktree, those that were shipped and may be merged."""
    tests: Mapping[str, str] = {}
    """By worktree, the test command, which may have been set for that one command."""
    rounds: int = 0
    updates: int = 0
    """How often the base was brought in because GitHub requires that."""
    agent: str = ""
    message: int = 0
    """The id of the message that the agent works on."""
    turns: int = 0
    """How many prompts the agent had taken before it."""
    files: Mapping[str, str] = {}
    """By worktree, how they stood when this stage began."""
    looked: float = 0


def save(rest: Rest) -> Rest:
    facts = json.dumps(rest._asdict() | {"wishes": rest.wishes._asdict()}, default=str)
    store.db().execute("REPLACE INTO shipments VALUES (?, ?, ?, ?)", (str(rest.path), rest.stage, rest.note, facts))
    return rest


def update(rest: Rest, **values: Any) -> None:
    """Unless another ship has taken its place."""
    with store.transaction():
        if at(rest.path) == rest:
            save(rest._replace(**values))


def at(path: Path) -> Rest | None:
    return next(iter(_select("path = ?", str(path))), None)


def interrupted() -> list[Rest]:
    return _select("stage = 'interrupted'")


def drop(path: Path) -> None:
    store.db().execute("DELETE FROM shipments WHERE path = ?", (str(path),))


def active(_rows: Sequence[Row] = ()) -> list[Rest]:
    return _select("stage IN ('github', 'agent')")


def due(rows: Sequence[Row]) -> list[str]:
    """Those whose pull request has been looked at since, or whose agent has stopped working."""
    busy = {
        row.id
        for row in rows
        if row.state in (State.WORKING, State.BLOCKED) or (row.queued and row.state is State.IDLE)
    }
    checked = dict(map(tuple, store.db().execute("SELECT path, checked FROM pulls"))) if (waiting := active()) else {}
    return [
        str(rest.path)
        for rest in waiting
        if (rest.stage == "agent" and rest.agent not in busy)
        or (rest.stage == "github" and max(checked.get(path, 0) for path in rest.commits) != rest.looked)
    ]


def _select(condition: str, *values: str) -> list[Rest]:
    stored = (
        json.loads(row[0]) for row in store.db().execute(f"SELECT facts FROM shipments WHERE {condition}", values)
    )
    return [Rest(**facts | {"path": Path(facts["path"]), "wishes": Wishes(**facts["wishes"])}) for facts in stored]
