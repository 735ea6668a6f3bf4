"""Setting up a launch's sandbox, trying it, and saying what it cannot do on this machine."""

import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from ....base import files, program
from ....base.errors import TessError
from ...agents.base.agent import Agent
from ...agents.base.confinement import ENTRANCE_VARIABLE, Sandbox
from ...reserved import DOOR_VARIABLE
from ...store.records import Record
from . import places, programs
from .plan import INSIDE_VARIABLE, Access, Plan, lies_in

FOR_A_REVIEWER = (
    "This session is read-only. In its sandbox you may run anything, tests included, but there is no network "
    "except for gh commands that read, and what a command writes is refused or thrown away when that command ends. So "
    "build and test in one command. Only $TMPDIR lasts between commands: copy the project there if you need to."
)
_DOOR = f"{__package__}.door"


def prepare(record: Record, agent: Agent, repositories: Callable[[], Iterable[Path]] = list) -> tuple[Plan | None, str]:
    """The plan of a session that needs one, and what the user should know about it."""
    folder = Path(os.path.realpath(record.folder), "sandbox")
    shutil.rmtree(folder, ignore_errors=True)
    if not (record.guards.auto or record.guards.readonly):
        return None, ""
    if not agent.confinement.way:
        return None, f"tess cannot keep {agent.name} inside its worktree" * bool(record.guards.auto)
    plan = draft(record, str(folder), repositories())._replace(shell=_shell(agent), set_up=agent.confinement.set_up)
    files.private(Path(plan.scratch))
    plan, lack = (plan, lack) if (lack := agent.confinement.obstacle(record)) else _tried(plan)
    plan = plan._replace(gh=shutil.which("gh", path=_path_outside(folder)) or "")
    _write_scripts(plan, agent)
    files.write_text(folder / "plan.json", json.dumps(plan._asdict()), 0o600)
    return plan, _shortfall(record, agent, plan, lack)


def draft(record: Record, folder: str, repositories: Iterable[Path] = ()) -> Plan:
    """A plan that no program holds yet."""
    checkouts = places.others(record, repositories)
    found: list[tuple[str, Access]] = [*places.of(record, checkouts), (f"{folder}/tmp", "kept")]
    return Plan(folder, record.launch.mark, bool(record.guards.readonly), sorted(found), checkouts)


def for_adapter(plan: Plan | None) -> Sandbox:
    if plan is None:
        return Sandbox()
    shut = [place for place, access in plan.places if access in ("shut", "hidden")]
    whole = [place for place, access in plan.places if access == "open" and not any(lies_in(s, place) for s in shut)]
    return Sandbox(plan.wrapper if plan.program else "", plan.scratch, whole)


def environment(plan: Plan | None, env: dict[str, str]) -> dict[str, str]:
    """What the agent needs besides. It and its shell pass notes through the temporary folder."""
    if not (plan and plan.program):
        return {}
    reviewing = {"TMPDIR": plan.scratch, "PATH": f"{plan.folder}/bin{os.pathsep}{env['PATH']}"}
    return {ENTRANCE_VARIABLE: plan.entrance} | (reviewing if plan.readonly else {})


def doorkeeper(plan: Plan) -> list[str]:
    return [*program.module_command(_DOOR), plan.folder]


def check() -> str:
    """For doctor."""
    with tempfile.TemporaryDirectory() as name:
        folder = os.path.realpath(name)
        found: list[tuple[str, Access]] = [(folder, "shut"), (f"{folder}/tmp", "kept"), (f"{folder}/work", "open")]
        for place, _ in found[1:]:
            os.mkdir(place)
        plan, lack = _tried(Plan(folder, "", True, found, []))
    if not plan.program:
        raise TessError(f"{lack}. Until then --auto's shell can leave its worktree, and --readonly cannot run tests")
    return os.path.basename(plan.program) + ("" if plan.overlays else "; a reviewer cannot write even for a test")


def _tried(plan: Plan) -> tuple[Plan, str]:
    """The plan with a program that was seen to hold it, or else why there is none."""
    on_mac = sys.platform == "darwin"
    found = shutil.which("sandbox-exec" if on_mac else "bwrap")
    if not found:
        return plan, "sandbox-exec is missing" if on_mac else "bubblewrap is not installed; install it"
    plan = plan._replace(program=found)
    if plan.readonly and not on_mac and not _failure(layered := _with_overlays(plan)):
        return layered, ""
    if failure := _failure(plan):
        return plan._replace(program=""), f"{failure}; see The sandbox in docs/guards.md"
    return plan, ""


def _with_overlays(plan: Plan) -> Plan:
    """The kernel lets no overlay hide another mount, so a folder that holds one is only read."""
    with open("/proc/self/mountinfo", errors="replace") as table:
        mounts = [line.split()[4].replace("\\040", " ") for line in table]
    holding = {place for place, _ in plan.places for mount in mounts if mount != place and lies_in(mount, place)}
    kept: list[tuple[str, Access]] = [
        (place, "shut" if access == "open" and place in holding else access) for place, access in plan.places
    ]
    return plan._replace(overlays=True, places=kept)


def _failure(plan: Plan) -> str:
    trial = 'true >"$1/tried" && rm "$1/tried" && ! touch "$0/leaked" 2>/dev/null'
    try:
        program.call(*programs.command(plan, "/"), "/bin/sh", "-c", trial, plan.folder, plan.scratch)
    except TessError as error:
        return str(error).replace(plan.program, os.path.basename(plan.program))
    return ""


def _shortfall(record: Record, agent: Agent, plan: Plan, lack: str) -> str:
    name = record.name
    if plan.program and plan.readonly and not plan.overlays:
        needs = "" if sys.platform == "darwin" else " (that takes bubblewrap 0.11 and overlayfs)"
        return f"{name} cannot write in its worktree even for a test{needs}; it can copy the project to $TMPDIR"
    if plan.program:
        return ""
    if plan.readonly:
        return f"{name} may run only commands that are known to read, and no tests: {lack}"
    if agent.confinement.has_own or agent.confinement.obstacle(record):
        return f"{name} is kept in its worktree only by {agent.name}'s own sandbox: {lack}"
    return f"{name}'s file tools stay in its worktree, but its shell commands cannot be held there: {lack}"


def _shell(agent: Agent) -> str:
    """An agent that is given a shell would have taken the user's. The others are started anew in bash."""
    theirs = os.environ.get("SHELL", "")
    usable = agent.confinement.way != "line" and os.path.basename(theirs) in ("bash", "zsh") and os.path.isfile(theirs)
    return theirs if usable else shutil.which("bash") or "/bin/bash"


def _path_outside(folder: Path) -> str:
    return os.pathsep.join(entry for entry in os.get_exec_path() if not lies_in(entry, str(folder.parents[1])))


def _write_scripts(plan: Plan, agent: Agent) -> None:
    folder, door = Path(plan.folder), shlex.join(doorkeeper(plan))
    enter = shlex.join([*program.module_command(f"{__package__}.enter"), plan.folder])
    files.write_text(Path(plan.wrapper), f'#!/bin/sh\nexec {enter} "$@"\n', 0o700)
    entrance = f"export {DOOR_VARIABLE}={shlex.quote(plan.door)}\n"
    if plan.program:
        again = f"{door} shell" if agent.confinement.has_own else enter  # sandboxes do not nest
        line = '"${BASH_EXECUTION_STRING:-${ZSH_EXECUTION_STRING:?tess can sandbox only bash and zsh}}"'
        entrance = f'[ "${{{INSIDE_VARIABLE}-}}" = {plan.launch} ] || exec {again} -c {line}\n'
    files.write_text(Path(plan.entrance), entrance, 0o600)
    if plan.readonly and plan.gh:
        outside = f'[ -n "${DOOR_VARIABLE}" ] || exec {shlex.quote(plan.gh)} "$@"'
        files.write_text(folder / "bin/gh", f'#!/bin/sh\n{outside}\nexec {door} gh "$@"\n', 0o700)
