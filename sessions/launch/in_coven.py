"""Starting and stopping a session that the Coven daemon runs."""

from dataclasses import replace

from ...base.errors import TessError, UsageError
from ...base.polling import ticks
from ...base.text import shorten
from ...base.user import User
from .. import agents
from ..fleet.coven import listing, messages, screens
from ..panes import delivery
from ..reserved import HERE
from ..row import Row
from ..spec import Spec
from ..state import State
from ..store import records
from ..system import coven
from ..system.coven import Session
from . import naming, roles, workplace

START_SECONDS = 30
STOP_SECONDS = 10
OPENING = "My next message has your task. Do nothing until then, and reply only: Ready."
"""Coven needs a prompt, and puts it on a command line, which other users can read. So the task is typed after it."""


def check(spec: Spec) -> Spec:
    """The spec with its name, feature and agent filled in. Changes nothing."""
    if spec.role.lower() in roles.READ_ONLY:
        raise UsageError(f"tess cannot hold a Coven session to the read-only role {spec.role}; leave out --coven")
    if not spec.task.strip() or "," in spec.agent:
        raise UsageError("a Coven session needs a task, and one agent")
    roles.prompt(spec.role, "")
    live = {session.title for session in coven.sessions() if not session.ended}
    name = naming.from_task(spec, "task", live) if spec.name in ("", HERE) else spec.name
    naming.check(name)
    if name in live or records.answering_to(name):
        raise TessError(f"there is already a session called {name}; choose another name, or run tess tell {name}")
    return replace(
        spec, name=name, feature=HERE if spec.name == HERE else name, agent=spec.agent.lower() or agents.default()
    )


def spawn(user: User, spec: Spec) -> Row:
    """Returns once its agent has the task, or the row says that this is queued."""
    prompt = delivery.checked(roles.prompt(spec.role, spec.task))
    with workplace.for_session(user, spec.name, spec.feature, spec.repos, spec.base) as place:
        folder = str(place.dir)
        session = coven.launch(screens.harness_of(spec.agent), folder, folder, OPENING, spec.name, spec.model)
    for _ in ticks(START_SECONDS, 0.3):
        if screens.look(session := coven.fresh(session)).state is not State.WORKING:
            break
    if session.status == "failed":
        last = shorten(screens.read(session)[0].text[-200:], 200)
        raise TessError(f"{spec.agent} failed as it started in Coven: {last or 'it said nothing'}")
    receipt = messages.tell(spec.name, session, prompt)
    if receipt.outcome == "refused":
        raise TessError(f"{spec.name} started in Coven, but did not get its task: {receipt.reason}")
    row = listing.row(spec.name, session, screens.look(session), queued=int(receipt.outcome == "queued"))
    return replace(row, task=spec.task)


def stop(name: str, session: Session) -> None:
    """Coven says `killed` at once. Only the exit that it records later is proof."""
    if session.ended:
        raise TessError(f"{name} has ended already")
    coven.kill(session)
    if not any(screens.read(session)[0].exited for _ in ticks(STOP_SECONDS, 0.3)):
        raise TessError(f"Coven was told to stop {name}, but has not seen it end; see coven sessions", 3)
