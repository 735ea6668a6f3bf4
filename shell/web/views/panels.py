"""What the smaller screens show. Most of it is a reading verb's own result."""

from pathlib import Path
from typing import Any

from ....base.errors import unknown
from ....base.text import printable, shorten
from ....base.user import Nobody
from ....intents import dispatch
from ....intents.table.step import Step
from ....sessions import agents
from ....sessions.row import Row
from ....sessions.store import records
from ....sessions.teams import rituals
from ....sessions.worktrees import repos
from . import markup

VERBS = {"todos": "todo_all", "spend": "spend", "clients": "rights", "receipts": "receipts", "devices": "serve_devices"}
MOST_CLOSED = 20


def of(name: str, project: str) -> Any:
    if name == "start":
        return _start(project)
    if name == "closed":
        latest = {record.name: record for record in reversed(records.closed_sessions()[:MOST_CLOSED])}
        return [{"name": r.name, "agent": r.agent, "task": shorten(r.task, 200)} for r in reversed(latest.values())]
    if name not in VERBS:
        raise unknown("screen", name, VERBS)
    return dispatch.run(Nobody(), Step(VERBS[name], {})).data


def session(row: Row) -> dict[str, Any]:
    def read(verb: str) -> Any:
        return dispatch.run(Nobody(), Step(verb, {"session": row.name}, row.host or None))

    said = "" if row.agent == agents.TERMINAL else read("report").data["message"]
    return {
        "message": markup.markdown(said),
        "task": printable(row.task[: markup.MAX_MESSAGE]),
        "branch": printable(row.branch),
        "queue": list(map(markup.line, read("queue").screen)) if row.queued else [],
    }


def _start(project: str) -> dict[str, Any]:
    """What a new session can be made of. The project that tess was started in comes first."""
    used = (Path(record.project) for record in reversed(records.open_sessions()) if record.project)
    known = [
        path for path in dict.fromkeys([repos.project_of(Path.cwd()), *used, *repos.known()]) if path and path.is_dir()
    ]
    chosen = next((path for path in known if str(path) == project), known[0] if known else None)
    found, usual = rituals.available(chosen).values(), rituals.default(chosen)
    return {
        "projects": [{"name": path.name, "path": str(path)} for path in known],
        "project": str(chosen or ""),
        "agents": list(dict.fromkeys([*sorted(agents.installed(), key=agents.default().__ne__), agents.TERMINAL])),
        "rituals": [{"name": r.name, "about": shorten(r.about, 200), "default": r.name == usual} for r in found],
    }
