"""What an agent's hooks note of its turns.

A turn's first checkpoint is taken in the hook before its first tool that can write, which the agent waits for. So a
turn starts as quickly as ever, and one that only reads or talks costs nothing. The second is taken when it ends.
"""

import re
import sqlite3
import time
from contextlib import suppress

from ...base.errors import TessError, explain
from ...base.text import shorten
from .. import store
from ..agents.base.hooks import Hook
from ..panes.activity import is_aside, prompt_label
from ..store.hook_steps import is_first
from ..store.records import Record, storable
from . import conversation, log

_ENDS = ("stop", "failed", "interrupted")
_CONTINUATION = r"\s*<(?:task|subagent)[-_]notification>"  # a sub-agent's result comes as a prompt
_FAR_REACHING = (
    r"\bgit\b[^|;&]*\s(?:push|tag\s+[^-\s]|tag\s+-[adfsm]|stash(?!\s+(?:list|show))|branch\s+-[dDmM]|config\s+--global)"
    r"|\b(?:gh|glab)\s+(?:api\s[^|;&]*-[XfF]|\w+\s+(?:create|merge|close|edit|comment|review|delete|run|upload|set))"
    r"|\b(?:npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|gem|brew|apt|apt-get|twine)\s+(?:\w+\s+)?"
    r"(?:install|i|add|remove|uninstall|publish|upload)\b"
    r"|\b(?:curl|wget|http)\b[^|;&]*\s(?:-X\s*(?!GET)|-d\b|--data|--json|--post|-F\b|-T\b)"
    r"|\b(?:docker|podman|kubectl|helm|terraform|tofu|pulumi|aws|gcloud|az|fly|vercel|ssh|scp|rsync|psql|mysql|sudo)\s"
    r"|\b(?:deploy|migrate)\b"
)


def note(record: Record, hook: Hook) -> None:
    """For a hook that was not refused. Whatever fails here, the agent goes on."""
    with suppress(OSError, sqlite3.Error, TessError):
        # A cost can come after the end of a turn, by when the last reply is in the transcript.
        if not record.reported.in_turn or (hook.event == "tool" and not conversation.is_kept(record)):
            conversation.keep(record)
        if hook.event == "prompt" and not re.match(_CONTINUATION, hook.text):
            with store.transaction():
                if is_first(hook.run, "log"):
                    log.begin(record, prompt_label(hook.text), is_aside(hook.text))
        elif hook.event == "tool" and hook.tool not in ("read", "question") and not record.guards.readonly:
            _before_writing(record, hook)
        elif hook.event in _ENDS:
            close(record)


def close(record: Record) -> None:
    """Take the checkpoint that ends whichever turn has written."""
    if log.still_open(record):
        from . import vaults

        with vaults.opened(record) as opened:
            after = vaults.keep(opened, vaults.look(opened))
            latest = log.latest(record)
            for turn in log.still_open(record):
                log.update(turn, after=after, ended=time.time(), blurred=turn != latest)
            vaults.trim(record, opened)


def _before_writing(record: Record, hook: Hook) -> None:
    turn = log.latest(record)
    if turn is None or turn.undone:
        log.begin(record, "", aside=True)
    if turn is None or turn.undone or not (turn.before or turn.trouble):
        try:
            _open(record)
        except (OSError, TessError) as error:  # a later checkpoint would hide this tool's writes
            if turn := log.latest(record):
                log.update(turn, trouble=storable(str(explain(error))))
    elif turn.after:
        _go_on(record)
    if re.search(_FAR_REACHING, hook.command[:4000]) and (turn := log.latest(record)):
        with store.transaction():
            if is_first(hook.run, "command"):
                log.add_command(turn, shorten(hook.command, 200))


def _go_on(record: Record) -> None:
    """A sub-agent works on, or a background command has woken the agent. What changed meanwhile is not the turn's."""
    from . import vaults

    with vaults.opened(record) as opened:
        if (turn := log.latest(record)) is None or not turn.after:
            return
        if vaults.alike(now := vaults.look(opened), vaults.moment(turn.after)):
            log.update(turn, after="")
            return
        before = vaults.keep(opened, now)
        log.begin(record, turn.prompt, aside=True)
        log.update(log.latest(record) or turn, before=before)


def _open(record: Record) -> None:
    from . import vaults

    with vaults.opened(record) as opened:
        turn = log.latest(record)
        if turn is None or turn.before or turn.trouble:  # a tool that runs beside this one came first
            return
        before = vaults.keep(opened, vaults.look(opened))
        for earlier in log.still_open(record):
            log.update(earlier, after=before, ended=time.time(), blurred=True)
        log.update(turn, before=before)
