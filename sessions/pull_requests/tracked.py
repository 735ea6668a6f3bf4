"""The store's pull requests, one for each worktree that has one."""

import json
import sqlite3
import time
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from ...base.text import shorten
from .. import store
from ..pull import Pull
from ..system.git import refs
from ..system.github import model, repository
from ..system.github.model import Comment, PullRequest
from ..system.github.repository import Repository
from ..testing import output
from ..worktrees.feature import Worktree


class Tracked(NamedTuple):
    path: Path
    repository: Repository
    branch: str
    """The local one."""
    remote: str
    """Where its branch is pushed: a name or a URL."""
    pushed: str
    """The last commit of the worktree that it was given."""
    pushed_at: float
    seen: PullRequest
    sent: tuple[str, ...] = ()
    """The comments and failed checks that the agent has had."""
    armed: bool = False
    """tess has turned auto-merge on, or queued it."""
    checked: float = 0
    pause: float = 0
    trouble: str = ""

    @property
    def unsent(self) -> list[Comment]:
        return [comment for comment in self.seen.comments if comment.id not in self.sent and not comment.own_reply]

    @property
    def failures(self) -> tuple[str, ...]:
        """Each failed run of a check, as `sent` names it."""
        return tuple(f"{self.seen.head} {check.name} {check.url}" for check in self.seen.checks_that("failed"))

    @property
    def failures_sent(self) -> bool:
        return {*self.failures} <= {*self.sent}

    @property
    def summary(self) -> Pull:
        pull, live = self.seen, self.seen.state == "open"
        failed = [
            name for check in pull.checks_that("failed") for name in map(output.short_name, check.tests or [check.name])
        ]
        unsent = self.unsent if live else []
        return Pull(
            number=pull.number,
            url=shorten(pull.url, 300),
            state="draft" if live and pull.draft else pull.state,
            head=pull.head,
            checks=pull.verdict,
            failed=tuple(dict.fromkeys(failed)),
            review=pull.review,
            comments=sum(comment.trusted for comment in unsent),
            outside_comments=sum(not comment.trusted for comment in unsent),
            last_comment=unsent[-1].id if unsent else "",
            conflict=live and pull.conflict,
        )


class Push(NamedTuple):
    """The last one that tess made from a worktree, to any kind of remote."""

    commit: str = ""
    link: str = ""


def last_push(tree: Worktree) -> Push:
    return Push(
        *store.db().execute("SELECT pushed, link FROM shipped WHERE path = ?", (str(tree.path),)).fetchone() or ()
    )


def note_push(tree: Worktree, push: Push) -> None:
    store.db().execute("REPLACE INTO shipped (path, pushed, link) VALUES (?, ?, ?)", (str(tree.path), *push))


def of(tree: Worktree) -> Tracked | None:
    """It stays with the worktree when its branch is renamed, but not when another branch is checked out beside it."""
    if (found := at(tree.path)) is None or (branch := refs.current(tree.path)) in (found.branch, ""):
        return found
    if refs.commit_of(tree.path, f"refs/heads/{found.branch}") or not (tree.port or _goes_on(found)):
        return None
    return update(found, branch=branch)


def at(path: Path) -> Tracked | None:
    return next(iter(_select("path = ?", str(path))), None)


def open_in(where: str) -> list[Tracked]:
    return _select("repository = ? AND state = 'open'", where)


def start(tree: Worktree, where: Repository, remote: str, pushed: str, pull: PullRequest) -> Tracked:
    new = Tracked(tree.path, where, refs.current(tree.path), remote, pushed, time.time(), pull)
    with store.transaction() as db:
        columns = "path, repository, branch, remote, pushed, pushed_at, seen"
        values = (str(new.path), str(where), new.branch, remote, pushed, new.pushed_at, model.dumps(pull))
        db.execute(f"REPLACE INTO pulls ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", values)
        return update(new)


def update(old: Tracked, **values: object) -> Tracked:
    """Write only those fields, and `due`. Nothing is written if the worktree has another pull request by now."""
    with store.transaction() as db:
        due, stored = values.pop("due", None), at(old.path)
        if stored is None or stored.seen.url != old.seen.url:
            return old._replace(**values)  # type: ignore[arg-type]
        new = stored._replace(**values)  # type: ignore[arg-type]
        row = new._asdict() | {"path": str(new.path), "repository": str(new.repository), "seen": model.dumps(new.seen)}
        row |= {"sent": json.dumps(new.sent), "state": new.seen.state, "summary": json.dumps(asdict(new.summary))}
        row |= {} if due is None else {"due": due}
        db.execute(f"UPDATE pulls SET {', '.join(f'{name} = :{name}' for name in row)} WHERE path = :path", row)
    return new


def observe(old: Tracked, asked: float, **values: object) -> Tracked:
    """Store what GitHub answered, unless another process has stored the answer to a later request."""
    with store.transaction():
        stored = at(old.path)
        if stored and stored.seen.url == old.seen.url and asked < stored.checked <= time.time():
            return stored
        return update(old, checked=asked, **values)


def bring_back(tree: Worktree, unless_in: str = "") -> Tracked | None:
    """That of a worktree which was torn down, if this one goes on with its commits. A mere namesake starts without."""
    row = store.db().execute("SELECT pushed FROM pulls WHERE path = ? AND shelved", (str(tree.path),)).fetchone()
    if (
        not row
        or not refs.contains(tree.path, "HEAD", row[0])
        or (unless_in and refs.contains(tree.path, unless_in, row[0]))
    ):
        return None
    store.db().execute("UPDATE pulls SET shelved = 0, due = 0 WHERE path = ?", (str(tree.path),))
    return of(tree)


def _goes_on(found: Tracked) -> bool:
    """In the user's own checkout, a branch that is gone was more likely merged and deleted than renamed."""
    return found.seen.state == "open" and refs.contains(found.path, refs.commit_of(found.path, "HEAD"), found.pushed)


def _select(condition: str, *values: str) -> list[Tracked]:
    query = f"SELECT {', '.join(Tracked._fields)} FROM pulls WHERE NOT shelved AND {condition}"
    return list(map(_tracked, store.db().execute(query, values)))


def _tracked(row: sqlite3.Row) -> Tracked:
    return Tracked(*row)._replace(
        path=Path(row["path"]),
        repository=repository.named(row["repository"]),
        seen=model.loads(row["seen"]),
        sent=tuple(json.loads(row["sent"])),
    )
