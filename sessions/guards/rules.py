"""Which tool calls a session may not make."""

import json
from pathlib import Path

from ..agents.base.hooks import Hook
from ..store.records import ENDED, Record
from . import deploys, reading
from .deploys import denied

SHIPS = ("git push", "gh pr create", "gh pr merge")
denied_deploys, deploy_refusal = denied.commands, denied.refusal


def refusal(record: Record, hook: Hook) -> str:
    if record.guards.readonly and not _changes_nothing(record, hook):
        return "tess: this session is read-only. Use the reading tools, or plain commands such as cat, rg and git log."
    if found := deploys.find(hook.command, Path(record.dir), record.guards.deploy_deny.splitlines()):
        return denied.refusal(*found)
    if (
        record.owner
        and not record.owner.endswith(ENDED)
        and deploys.find(hook.command.replace("stash push", ""), Path(record.dir), SHIPS)
    ):
        return f"tess: the work of {record.owner} leaves this machine only through tess ship, with the user's yes."
    return ""


def _changes_nothing(record: Record, hook: Hook) -> bool:
    if hook.tool == "shell":
        return reading.only_reads(hook.command)
    given = tuple(f"mcp__{server}__" for server in json.loads(record.options.extras).get("mcp", ()))
    return hook.tool != "other" or hook.tool_name.startswith(given)
