"""Pressing keys and pasting in a session's pane, whatever the user has bound the keys to."""

from collections.abc import Sequence

from ...base.errors import TessError
from .. import agents
from ..agents.base.keyboard import Action
from ..store.records import Record
from ..system import tmux


def bound_to(record: Record, action: Action) -> Sequence[str]:
    return agents.get(record.agent).keyboard.keys(record, action)


def unbound(record: Record, action: Action) -> str:
    """Why tess cannot do this, if it cannot."""
    if bound_to(record, action):
        return ""
    return f"your {record.agent} settings leave it no key to {action} that tess can press; bind one"


def act(record: Record, action: Action) -> None:
    if problem := unbound(record, action):
        raise TessError(problem)
    press(record, *bound_to(record, action))


def press(record: Record, *keys: str) -> None:
    if keys:
        tmux.press(record.launch.socket, record.launch.pane, *keys)


def repeat(record: Record, key: str, times: int) -> None:
    tmux.press(record.launch.socket, record.launch.pane, key, times=times)


def paste(record: Record, *pieces: str) -> None:
    tmux.paste(record.launch.socket, record.launch.pane, pieces)
