"""Starting and stopping a session that the Coven daemon runs."""

from dataclasses import replace

from ...base.errors import TessError, UsageError
from ...base.polling import ticks
from ...base.text import shorten
from ...base.user import User
from .. import agents
from ..fleet.coven import listing, screens
from ..reserved import HERE
from ..row import Row
from ..spec import Spec
from ..store import records
from ..system import coven
from ..system.coven import Session
from . import naming, roles, workplace

START_SECONDS = 30
STOP_SECONDS = 10


def check(spec: Spec) -> Spec:
    """The spec with its name, feature and agent filled in. Changes nothing."""
    if spec.role.lower() in roles.READ_ONLY:
        raise UsageError(f"tess cannot hold a Coven session to the read-only role {spec.role}; leave out --coven")
    if not spec.task.strip() or "," in spec.agent:
        raise UsageError("a Coven session needs a task, and one agent")
    roles.prompt(spec.role, "")
    live = {session.title for session in coven.sessions() if not session.ended}
    name = naming.from_task(spec.task, "task", live) if spec.name in ("", HERE) else spec.name
    naming.check(name)
    if name in live or records.answering_to(name):
        raise TessError(f"there is already a session called {name}; choose another name, or run tess tell {name}")
    return replace(
        spec, name=name, feature=HERE if spec.name == HERE else name, agent=spec.agent.lower() or agents.default()
    )


def spawn(user: User, spec: Spec) -> Row:
    """Returns once its agent has drawn something."""
    with workplace.for_session(user, spec.name, spec.feature, spec.repos, spec.base) as place:
        prompt, folder = roles.prompt(spec.role, spec.task), str(place.dir)
        session = coven.launch(screens.harness_of(spec.agent), folder, folder, prompt, spec.name, spec.model)
    for _ in ticks(START_SECONDS, 0.3):
        if (look := screens.look(session := coven.fresh(session))).seen.text or session.ended:
            break
    if session.status == "failed":
        last = shorten(screens.read(session)[0].text[-200:], 200)
        raise TessError(f"{spec.agent} failed as it started in Coven: {last or 'it said nothing'}")
    return replace(listing.row(spec.name, session, look), task=spec.task)


def stop(name: str, session: Session) -> None:
    """Coven says `killed` at once. Only the exit that it records later is proof."""
    if session.ended:
        raise TessError(f"{name} has ended already")
    coven.kill(session)
    if not any(screens.read(session)[0].exited for _ in ticks(STOP_SECONDS, 0.3)):
        raise TessError(f"Coven was told to stop {name}, but has not seen it end; see coven sessions", 3)
