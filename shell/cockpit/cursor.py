"""What an action acts on."""

from pathlib import Path
from typing import Any, NamedTuple

from ...base.errors import TessError
from ...intents import dispatch
from ...intents.table.step import Step
from ...sessions.row import Row
from ...sessions.worktrees import repos
from .board import Board
from .desk import Desk


class At(NamedTuple):
    """Where the cursor was when the key was pressed."""

    desk: Desk
    board: Board
    project: str
    maybe_row: Row | None
    question: str = ""  # tess's own, if one is open

    @property
    def row(self) -> Row:
        if self.maybe_row is None:
            raise TessError("that key needs a session; move to one first")
        return self.maybe_row

    def run(self, verb: str, **slots: Any) -> None:
        """On the session."""
        self.desk.run(verb, [self.row.id], session=self.row.name, **slots)

    def spawn(self, **slots: Any) -> None:
        if self.project and Path(self.project) != repos.project_of(Path.cwd()) and "join" not in slots:
            slots["repo"] = [self.project]
        if started := self.desk.run("spawn", **slots).data:
            self.board.select(started[0].name)

    def read(self, verb: str, **slots: Any) -> None:
        self.desk.read(
            f"{verb} {self.row.name}", dispatch.run(self.desk, Step(verb, {"session": self.row.name, **slots})).screen
        )
