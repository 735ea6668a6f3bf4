"""Which tool calls a session may not make, and how the others enter its sandbox."""

import json
import os
import shlex
from pathlib import Path

from ..agents.base.agent import Agent
from ..agents.base.confinement import ENTERING
from ..agents.base.hooks import Hook, Verdict
from ..store.records import ENDED, Record
from .sandbox import plan as plans
from .sandbox.plan import Plan

SHIPS = ("git push", "gh pr create", "gh pr merge")
READ_ONLY = "tess: this session is read-only."


def judge(agent: Agent, record: Record, hook: Hook) -> Verdict:
    plan, guards = _plan(record), record.guards
    refusal = _unless_readonly(record, hook, plan) or _unless_inside(agent, record, hook, plan) or _deploy(record, hook)
    if refusal:
        return Verdict(refusal)
    unasked = (guards.auto and hook.tool != "question") or (guards.readonly and hook.tool == "shell")
    return Verdict(allow=bool(unasked), command=_entering(agent, hook, plan) if plan else "")


def _entering(agent: Agent, hook: Hook, plan: Plan) -> str:
    """The line stays whole behind the words that lead it inside, so that the user's own rules still see it."""
    if hook.tool != "shell" or agent.confinement.way != "line":
        return ""
    if agent.confinement.has_own:  # even with no sandbox of tess's: an allow rule for the line would skip that one
        return f". {shlex.quote(plan.entrance)} || exit; {hook.command}"
    return ENTERING + hook.command if plan.program else ""


def _plan(record: Record) -> Plan | None:
    """A session that an earlier tess started has none."""
    plan = plans.load(f"{record.folder}/sandbox") if record.guards.auto or record.guards.readonly else None
    return plan if plan and (plan.launch, plan.readonly) == (record.launch.mark, bool(record.guards.readonly)) else None


def _unless_readonly(record: Record, hook: Hook, plan: Plan | None) -> str:
    if not record.guards.readonly or (hook.tool in ("read", "question") and not hook.leaves):
        return ""
    if hook.tool != "shell":
        given = tuple(f"mcp__{server}__" for server in json.loads(record.options.extras).get("mcp", ()))
        return "" if hook.tool_name.startswith(given) else f"{READ_ONLY} Use the reading tools, or the shell."
    if plan and plan.program:
        return ""
    from . import reading

    advice = "It has no sandbox, so it may run only commands known to read, such as cat, rg, sed and git log."
    return "" if reading.only_reads(hook.command) else f"{READ_ONLY} {advice}"


def _unless_inside(agent: Agent, record: Record, hook: Hook, plan: Plan | None) -> str:
    unheld = hook.command and not (plan and plan.program)
    if not record.guards.auto or not (hook.files or hook.leaves or unheld):
        return ""
    stays = f"tess: this session was started with --auto, so it stays in {record.dir}"
    if hook.leaves:
        return f"{stays} and makes no other worktree."
    from . import writes

    if plan is None:
        from .sandbox import setup

        plan = setup.draft(record, f"{record.folder}/sandbox")
    folder = os.path.join(record.dir, hook.folder, hook.command_folder)
    outside = (
        writes.by_tool(plan, hook.files, folder, agent.confinement.notes())
        if hook.files
        else writes.by_shell(plan, hook.command, folder)
    )
    return outside and f"{stays} and may not write to {outside}."


def _deploy(record: Record, hook: Hook) -> str:
    if not hook.command:
        return ""
    from . import deploys
    from .deploys import denied

    folder = Path(record.dir, hook.folder, hook.command_folder)
    if found := deploys.find(hook.command, folder, record.guards.deploy_deny.splitlines()):
        return denied.refusal(*found)
    is_led = record.owner and not record.owner.endswith(ENDED)
    if is_led and deploys.find(hook.command.replace("stash push", ""), folder, SHIPS):
        return f"tess: the work of {record.owner} leaves this machine only through tess ship, with the user's yes."
    return ""
