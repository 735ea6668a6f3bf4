"""Putting a stored session's agent in a pane, and seeing that it really started."""

import json
import os
import shlex
import time
from pathlib import Path

from ...base import paths, settings
from ...base.errors import TessError
from ...base.polling import ticks
from ...base.program import hook_command
from ...base.text import shorten
from ...base.user import User
from .. import agents, store
from ..agents import versions
from ..agents.base import private_home, screen
from ..agents.base.agent import Agent, Start
from ..agents.base.screen import Dialog
from ..guards import greeting, stand_ins, tally
from ..guards.sandbox import setup as sandbox
from ..panes import approvals, delivery, environment, observe, typist
from ..panes.observe import Look
from ..state import State
from ..store import queue, records
from ..store.records import Record, Reported
from ..system import pane_program
from ..system.git import layout
from ..worktrees import feature, repos
from . import first_turn, naming, with_browser

LOOK_SECONDS = 0.25
STEADY_SECONDS = 0.4  # a start-up screen can pass by itself
ECHO_SECONDS, LATE_SECONDS = 3, 15


def run(user: User, record: Record, prompt: str = "") -> Record:
    """Returns once the agent has taken the prompt, or waits at a start-up dialog. On an error the caller cleans up."""
    greeting.check(agents.get(record.agent))
    if any((folder / path).exists() for folder in _up_to_top(record) for path in agents.get(record.agent).brings):
        approvals.require_trust(user, record)
    earlier = records.fresh(record).reported
    with store.transaction():
        records.update(record, stopped=False)
        lasting = Reported(earlier.conversation, earlier.transcript, resets_at=earlier.resets_at)
        records.update_reported(record, **lasting._asdict())
        record = records.update_launch(record, mark=os.urandom(8).hex(), starting=os.getpid(), socket="", pane="")
    tally.restart(record)
    record = verify(_open_pane(user, record, prompt), bool(prompt))
    if answered := _answer_trust(user, record):
        record = verify(record, bool(prompt), answered)
    first_turn.check(record, prompt)
    record = records.update_launch(record, starting=0)
    with_browser.verify(user, record)
    delivery.send_later(record)
    return record


def _up_to_top(record: Record) -> list[Path]:
    """An agent also loads what lies between its folder and the top of the checkout."""
    here = Path(record.dir)
    return [folder for folder in (here, *here.parents) if folder.is_relative_to(layout.top_above(here) or here)]


def recover_pane(record: Record) -> Record:
    """For a launch that was cut short, perhaps before it could store its pane."""
    [pane] = observe.panes_of([record])
    if pane is None:
        raise TessError(f"{record.name} never got a pane")
    return records.update_launch(record, pane=pane.id, pid=pane.pid)


def verify(record: Record, prompted: bool | None = None, answered: Dialog | None = None) -> Record:
    """An agent that restarts itself may leave the dialog that was `answered` on its screen meanwhile."""
    agent, seconds = agents.get(record.agent), settings.number("START_SECS", 60)
    prompted = bool(record.task) if prompted is None else prompted
    look, looked, blocked, heard = Look(record, State.WORKING, ""), 0.0, 0.0, -LOOK_SECONDS
    for spent in ticks(seconds, 0.01):
        earlier, record = record.reported, records.fresh(record)
        heard = heard if record.reported == earlier else spent
        if record.reported.turns and not queue.unread(record):
            return _check_echo(agent, record)
        if spent - looked < LOOK_SECONDS <= spent - heard and agent.converses:  # after a hook, its screen soon changes
            continue
        look, looked = _look(record), spent
        stale = answered and look.dialog and look.dialog.options == answered.options
        blocked = (blocked or spent) if look.state is State.BLOCKED and not stale else 0
        refused = prompted and record.reported.trouble and not record.reported.turns and not look.halt
        if look.state is State.DIED or refused:
            raise _failure(agent, f"did not start: {record.reported.trouble or _last_words(look)}")
        if (blocked and spent - blocked > STEADY_SECONDS) or _is_up(agent, look, prompted):
            return _check_echo(agent, look.record) if look.record.reported.turns else record
    if greeting.is_awaited(agent, record) and look.box is not None:
        raise _failure(agent, f"got no task, as its hooks did not answer in {seconds:g} s; see that they are on")
    raise _failure(agent, f"had not taken its task after {seconds:g} s: {_last_words(look)}")


def _failure(agent: Agent, what: str) -> TessError:
    """Its version may be the cause."""
    return TessError(". ".join(filter(None, (f"{agent.name} {what}", versions.concern(agent, exactly=True)))))


def _look(record: Record) -> Look:
    """A prompt that has to be typed is typed here."""
    if queue.unread(record) and not records.fresh(record).reported.turns and not with_browser.is_awaited(record):
        typist.advance(record)
    return observe.one(record)


def _is_up(agent: Agent, look: Look, prompted: bool) -> bool:
    """Where no hook will say so."""
    if not agent.converses:
        return pane_program.has_begun(_launch_file(look.record), look.record.launch.pid)
    if not prompted:
        return look.state is State.IDLE or bool(look.record.reported.turns)
    if agent.hooks.hooked:
        return bool(look.record.reported.turns)
    free = look.state is not State.BLOCKED and not queue.unread(look.record)
    return free and look.pane is not None and agent.screen.has_begun(look.record, look.pane, look.box is not None)


def _open_pane(user: User, record: Record, prompt: str) -> Record:
    agent, extras = agents.get(record.agent), json.loads(record.options.extras)
    if prompt and record.options.preamble and agent.converses and not agent.hooks.hooked:
        prompt = f"{record.options.preamble}\n\n{prompt}"
    paths.private(record.folder)
    home = feature.find(record.feature) if record.feature else None
    git_dirs = [folder for worktree in home.worktrees for folder in worktree.git_dirs()] if home else []
    own = (home.environment() if home else {}) | extras.get("env", {})
    hook = shlex.join([*hook_command(), record.id, record.launch.mark])
    guard = shlex.join(["/bin/sh", "-c", '"$@" || { echo "tess could not check this call" >&2; exit 2; }', "sh"])
    env = environment.of(record) | own
    given = {name: env[name] for name in env if name in own or name.startswith(("TESS_", "TMUX_"))}
    servers, trusted = extras.get("mcp", {}), approvals.is_trusted(record)
    plan, shortfall = sandbox.prepare(record, agent, repos.known)
    if shortfall:
        user.show(shortfall)
    start = Start(record, prompt, hook, f"{guard} {hook}", given, servers, git_dirs, trusted, sandbox.for_adapter(plan))
    command = agent.command(start)
    guarding = stand_ins.environment(record, env)
    command = command._replace(env={**guarding, **sandbox.environment(plan, env | guarding), **command.env})
    if prompt and not command.prompted:
        queue.add(record, typist.as_text(prompt))
    record = records.update_launch(record, address=command.address, launched=time.time())
    agent.keyboard.note_bindings(record)
    socket, pane, pid = pane_program.start(
        naming.in_tmux(record),
        _launch_file(record),
        command.argv,
        private_home.replacing(env, command.env),
        record.dir,
        command.stdin,
        sandbox.doorkeeper(plan) if plan else [],
    )
    return records.update_launch(record, socket=socket, pane=pane, pid=pid)


def _launch_file(record: Record) -> Path:
    """Its name, in the pane's command, marks the pane as this launch's."""
    return record.folder / f"{record.launch.mark}.launch"


def _answer_trust(user: User, record: Record) -> Dialog | None:
    """Answer the agent's question about the folder, if the user trusts the repository. If not, it stays blocked."""
    if record.reported.turns:
        return None
    look = observe.one(record)
    if not look.dialog or look.dialog.kind != "trust":
        return None
    try:
        approvals.require_trust(user, record)
    except TessError:
        return None
    approvals.approve(user, record, dialog=look.dialog_id)
    return look.dialog


def _check_echo(agent: Agent, record: Record) -> Record:
    """An agent may quietly fall back to another model or effort. One that reports dollars reports both with them."""
    if record.options.effort and agent.meter.priced:
        any(records.fresh(record).reported.seen_effort for _ in ticks(ECHO_SECONDS, 0.03))
    if record.options.model and agent.hooks.names_model_late:
        any(records.fresh(record).reported.seen_model for _ in ticks(LATE_SECONDS, 0.03))
    record = records.fresh(record)
    asked, model, effort = record.options, record.reported.seen_model, record.reported.seen_effort
    if asked.model and model and not agent.is_model(asked.model, model):
        raise TessError(f"{agent.name} started with the model {model}, not {asked.model}; check the name")
    if asked.effort and effort not in ("", asked.effort):
        raise TessError(f"{agent.name} started with {effort} effort, not {asked.effort}; choose another")
    return record


def _last_words(look: Look) -> str:
    [pane] = observe.panes_of([look.record], back=50)
    lines = [line for line in screen.compact(pane.text if pane else "") if not line.startswith("Pane is dead")]
    return (
        shorten(queue.without_tokens(screen.gist("\n".join(lines[-6:]))), 400) or look.detail or "its screen is empty"
    )
