"""Getting the yes for one exact step, from a user who waits at the question."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from ...base.display import Line
from ...base.user import User
from .. import table
from ..plan.yes import Given, Yes
from ..policy import rules, wording
from ..table import Trait
from ..table.result import Result, Stakes
from ..table.step import Step, rehearsal, target
from . import local

DECLINED = Result(None, ["Nothing was done."], "Nothing was done.", code=1)

Run = Callable[[User, Step, Yes | None], Result[Any]]


def ask_and_run(user: User, step: Step, sessions: Iterable[str] | None, run: Run) -> Result[Any]:
    """Show the step's dry run, ask, and run it on no session or target but those that were shown."""
    stakes, once = Stakes(), _Once(user)
    if not step.host:
        local.catch_up(user, step)
        sessions = rules.sessions_of(step) if sessions is None else sessions
    if (rules.always_asks(step) or rules.finds_targets(step)) and (trial := rehearsal(step)):
        found = run(cast(User, once), trial, None)
        stakes = found.stakes or stakes
        if not stakes.moot:
            user.show(*found.screen)
    if not stakes.moot and not user.confirm(f"{_option(step)} {wording.question(step, stakes)}".lstrip()):
        return DECLINED
    held, once.rehearsing = step._replace(slots={**step.slots, **stakes.pins}), False
    return run(cast(User, once), held, Yes(held, Given.BY_REPLY, sessions))


def _option(step: Step) -> str:
    """What an answer to a dialog would choose, where that is more than a plain yes."""
    if not table.verbs()[step.verb].has(Trait.ANSWERS):
        return ""
    from ...sessions.fleet import snapshot
    from . import all_hosts

    rows = all_hosts.rows() if step.host else snapshot.take()
    meant = (row for row in rows if row.host == (step.host or "") and row.name.partition("@")[0] == target(step))
    row = next((row for row in meant if step.slots.get("dialog") in (None, row.dialog)), None)
    return wording.option_meant(step, row.options) if row else ""


class _Once:
    """A User who is not shown again what the dry run showed."""

    def __init__(self, user: User) -> None:
        self._user, self.rehearsing = user, True
        self._shown: list[tuple[Line, ...]] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._user, name)

    def show(self, *lines: Line) -> None:
        if self.rehearsing:
            self._shown.append(lines)
        elif lines in self._shown:
            self._shown.remove(lines)
            return
        self._user.show(*lines)
