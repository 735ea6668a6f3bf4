"""The doorway to the Coven daemon, which speaks HTTP on a socket. Every command loads this, so it imports little."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...base.errors import TessError
from ...base.text import shorten

API = "coven.daemon.v1"
LOOK_SECONDS, ACT_SECONDS = 2, 20
PAGE = 1000


class Down(TessError):
    """No daemon listens."""


class Unknown(TessError):
    """The daemon has no such thing, such as a session that was deleted."""


class Session(NamedTuple):
    socket: str
    id: str
    harness: str = ""
    """Coven's word for an agent."""
    title: str = ""
    root: str = ""
    status: str = ""
    updated: float = 0
    external: bool = False
    """It was only registered with the daemon, which cannot read, type into or stop it."""

    @property
    def ended(self) -> bool:
        return self.status not in ("created", "running", "idle")


class Event(NamedTuple):
    number: int
    kind: str
    data: str
    at: float


def socket_file() -> str:
    return os.path.join(os.environ.get("COVEN_HOME") or os.path.expanduser("~/.coven"), "coven.sock")


def is_there() -> bool:
    """One `stat`, which is all that a user without Coven pays."""
    return os.path.exists(socket_file())


def sessions() -> list[Session]:
    """The newest that are not archived."""
    socket = socket_file()
    if (version := _call(socket, "health").get("apiVersion")) != API:
        raise TessError(f"the Coven daemon speaks {shorten(str(version), 40)}, and tess only {API}")
    return [_session(socket, record) for record in _call(socket, f"sessions?limit={PAGE}")["sessions"]]


def fresh(session: Session) -> Session:
    return _session(session.socket, _call(session.socket, _path(session)))


def launch(harness: str, root: str, folder: str, prompt: str, title: str, model: str) -> Session:
    body = {"harness": harness, "projectRoot": root, "cwd": folder, "prompt": prompt, "title": title, "model": model}
    return _session(socket_file(), _call(socket_file(), "sessions", body))


def events(session: Session, after: int) -> Iterator[list[Event]]:
    """Page by page."""
    import json

    while True:
        page = _call(session.socket, f"{_path(session)}/events?afterSeq={after}&limit={PAGE}")
        found = [
            Event(
                one["seq"], one["kind"], str(json.loads(one["payload_json"]).get("data", "")), _time(one["created_at"])
            )
            for one in page["events"]
        ]
        yield found
        if not (found and page["hasMore"]):
            return
        after = found[-1].number


def type_into(session: Session, keys: str) -> None:
    _call(session.socket, f"{_path(session)}/input", {"data": keys})


def kill(session: Session) -> None:
    _call(session.socket, f"{_path(session)}/kill", {})


def _path(session: Session) -> str:
    from urllib.parse import quote

    return f"sessions/{quote(session.id, safe='')}"


def _session(socket: str, record: Mapping[str, Any]) -> Session:
    texts = [record[key] for key in ("id", "harness", "title", "project_root", "status")]
    return Session._make([socket, *texts, _time(record["updated_at"]), bool(record.get("external"))])


def _time(written: str) -> float:
    from datetime import datetime

    return datetime.fromisoformat(written).timestamp()


def _call(file: str, path: str, body: Mapping[str, str] | None = None) -> Any:
    import socket

    seconds = LOOK_SECONDS if body is None else ACT_SECONDS
    with socket.socket(socket.AF_UNIX) as line:
        line.settimeout(seconds)
        try:
            line.connect(file)
        except (BlockingIOError, TimeoutError):
            raise TessError("the Coven daemon is too busy to answer; see coven daemon status") from None
        except OSError:
            raise Down("the Coven daemon is not running; start it with coven daemon start") from None
        import json
        from http.client import HTTPConnection, HTTPException

        connection = HTTPConnection("localhost")
        connection.sock = line
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
        try:
            connection.request(method, f"/api/v1/{path}", sent, {"Content-Type": "application/json"})
            answer = json.load(reply := connection.getresponse())
        except (OSError, HTTPException, ValueError):
            raise TessError(f"the Coven daemon gave no answer within {seconds} s; see coven daemon status") from None
    if reply.status >= 400:
        refusal = Unknown if reply.status == 404 else TessError
        raise refusal(f"Coven refused: {shorten(answer['error']['message'], 200)}")
    return answer
