"""This host's end of a step that another tess sent over ssh. `intents/dispatch/remote.py` is the other end."""

import json
import os
import queue
import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, TextIO

from ..base import files, paths
from ..base.display import Line, spans, unstyled
from ..base.errors import TessError, explain
from ..base.user import Choice, User
from ..intents import dispatch, table
from ..intents.dispatch.remote import FLEET
from ..intents.plan.yes import Given, Yes
from ..intents.policy import rules
from ..intents.table.result import Result, plain
from ..intents.table.step import Step
from ..sessions.system.ssh import MARK

MOST_PICKED_FROM = 9


class Relayed:
    """The User at the other end of the connection."""

    def __init__(self, incoming: TextIO, outgoing: TextIO) -> None:
        self.interactive = False
        self._outgoing, self._replies = outgoing, queue.SimpleQueue[dict[str, Any]]()
        self._sending, self._asking = threading.Lock(), threading.Lock()
        threading.Thread(target=self._listen, args=(incoming,), daemon=True).start()

    def send(self, *message: object) -> None:
        with self._sending:
            self._outgoing.write(f"{MARK}{json.dumps(message, default=plain)}\n")
            self._outgoing.flush()

    def ask(self, *message: object) -> Any:
        with self._asking:
            self.send(*message)
            reply = self._replies.get()
        if "message" in reply:
            raise TessError(reply["message"], reply["code"])
        return reply.get("value", reply)

    def show(self, *lines: Line) -> None:
        self.send("show", list(map(spans, lines)))

    def stream(self, text: str) -> None:
        self.send("stream", text)

    def confirm(self, question: str, flag: str = "--yes") -> bool:
        return bool(self.ask("confirm", question, flag))

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        chosen: int | None = self.ask("choose", question, list(options))
        return chosen

    def pick(self, query: str, search: Callable[[str], Sequence[Choice]]) -> Choice | None:
        if not (choices := search(query)[:MOST_PICKED_FROM] if self.interactive else ()):
            return None
        chosen = self.choose("Which one?", [unstyled(choice.line) for choice in choices])
        return None if chosen is None else choices[chosen]

    def piped(self) -> str:
        return str(self.ask("piped"))

    def hand_over(self, command: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> int:
        """The other end comes back with a terminal and a ticket, so that no shell reads the command."""
        ticket = os.urandom(8).hex()
        order = [list(command), dict(env or os.environ), str(cwd or Path.cwd())]
        files.write_text(_order_file(ticket), json.dumps(order), 0o600)
        try:
            return int(self.ask("hand_over", ticket))
        finally:
            _order_file(ticket).unlink(missing_ok=True)

    def _listen(self, incoming: TextIO) -> None:
        """When the other end goes, the step ends as if by Ctrl-C."""
        for line in incoming:
            self._replies.put(json.loads(line))
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        self._replies.put({"message": "the connection closed", "code": 1})


def serve() -> None:
    """Run the one step that comes on standard input."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    user = Relayed(*_private_streams())
    request = user.ask("ready")
    user.interactive = request["interactive"]
    try:
        _enter(request["folders"])
        result = _fleet() if request["verb"] == FLEET else run(user, _step(request), request["agreed"])
        last = "result", result._asdict() | {"screen": list(map(spans, result.screen))}
    except Exception as error:
        last = "error", {"message": str(failure := explain(error)), "code": failure.code}
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    user.send(*last)


def take_over(ticket: str) -> NoReturn:
    """Become the program that a step is handing the terminal to."""
    command, env, folder = json.loads(_order_file(ticket).read_text())
    _order_file(ticket).unlink()  # the environment may hold keys, and an attach can last for days
    os.chdir(folder)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvpe(command[0], command, env | {name: os.environ[name] for name in ("TERM",) if name in os.environ})


def _private_streams() -> tuple[TextIO, TextIO]:
    """Standard input and output, moved to where no child process reads or writes them."""
    incoming, outgoing = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def run(user: User, step: Step, agreed: bool) -> Result[Any]:
    """A yes from the other end cannot have been for what is only found here."""
    if agreed and not rules.finds_targets(step):
        return dispatch.run(user, step, Yes(step, Given.BY_REPLY), here=True)
    return dispatch.command(user, step, here=True)


def _fleet() -> Result[Any]:
    from ..sessions.fleet import snapshot
    from ..sessions.worktrees import changes

    rows = snapshot.take()
    changes.refresh_later(row.dir for row in rows if row.dir)
    return Result(rows, [], "")


def _step(request: dict[str, Any]) -> Step:
    verb = table.verbs().get(request["verb"])
    if verb is None or request["slots"].keys() - verb.slots.keys():
        raise TessError("its tess does not know that command or flag; run tess update there")
    return Step(verb.name, request["slots"])


def _enter(folders: Sequence[str]) -> None:
    if not folders:
        return
    from ..sessions.worktrees import repos

    named = [repo for repo in repos.known() if repo.name == folders[-1]]
    places = [*(Path.home() / folder for folder in folders), *named]
    os.chdir(next(filter(Path.is_dir, places), Path.home()))


def _order_file(ticket: str) -> Path:
    if not ticket.isalnum():
        raise TessError("relay is for another tess to call; see tess help")
    return paths.private(paths.state_dir() / "relay") / ticket
