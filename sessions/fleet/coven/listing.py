"""Which Coven sessions belong to the user's projects, and what they are called."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ....base.errors import TessError
from ....base.text import printable
from ...reserved import ALL, COVEN
from ...row import Row
from ...state import State
from ...store import records
from ...system import coven
from ...system.coven import Session
from ...worktrees import feature, repos
from . import messages, screens

ENDED_SECONDS = 3600  # for this long, one that has ended is still listed
LOOK_SECONDS = 1


def named() -> dict[str, Session]:
    """Those of the project here, and of the others that tess knows. A client has none."""
    if records.visible.get() is not None:
        return {}
    try:
        listed = [one for one in coven.sessions() if not one.ended or time.time() - one.updated < ENDED_SECONDS]
    except coven.Down:
        return {}
    screens.forget_all_but(listed)
    projects, found = {_project(Path.cwd()), *repos.known()}, dict[str, Session]()
    for session in sorted(listed, key=lambda one: one.ended):
        if _project(Path(session.root)) in projects:
            title = session.title
            taken = title in found or title.lower() == ALL or title.startswith(f"{COVEN}-")
            fits = feature.is_name(title) and not taken and not records.answering_to(title)
            found[title if fits else _lasting_name(session)] = session
    return found


def find(name: str) -> Session | None:
    """tess's own session of that name comes first."""
    everything = {} if records.answering_to(name) else named()
    return everything.get(name) or next((one for one in everything.values() if _lasting_name(one) == name), None)


def rows() -> list[Row]:
    everything, waiting = named(), messages.counts()
    with ThreadPoolExecutor() as pool:
        looks = list(pool.map(_look, everything.values()))
    return [
        row(name, one, look, waiting.get(one.id, 0))
        for (name, one), look in zip(everything.items(), looks, strict=True)
    ]


def row(name: str, session: Session, look: screens.Look, queued: int = 0) -> Row:
    place = feature.holding(Path(session.root))
    return Row(
        name=name,
        agent=printable(screens.agent_of(session).name),
        state=look.state,
        detail=look.detail,
        task="" if session.title == name else session.title,
        dir=session.root,
        branch=place.branch if place else "",
        feature=place.name if place else "",
        project=str(_project(Path(session.root))),
        id=f"{COVEN}:{session.id}",
        tag=COVEN,
        queued=queued,
        stopped=session.status == "killed",
        needs=look.needs,
    )


def _look(session: Session) -> screens.Look:
    """One that cannot be read hides no other."""
    try:
        return screens.look(session, LOOK_SECONDS)
    except TessError as error:
        return screens.Look(State.WORKING, f"{screens.UNREADABLE}: {error}")


def _project(folder: Path) -> Path:
    place = feature.holding(folder)
    return place.project if place else repos.project_of(folder) or folder


def _lasting_name(session: Session) -> str:
    return f"{COVEN}-{printable(session.id)[:8]}"
