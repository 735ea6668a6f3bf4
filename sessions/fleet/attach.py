"""Jumping to a session's terminal."""

import os

from ...base.errors import TessError
from ...base.user import User
from ..row import Row
from ..store import records
from ..system import tmux


def attach(user: User, row: Row) -> None:
    """Inside the same tmux server this switches the client. Elsewhere it returns when the user detaches."""
    if not row.pane:
        raise TessError(f"{row.name} has no pane; run tess reopen {row.name}")
    record = records.by_id(row.id)
    socket = record.launch.socket if record else tmux.own_socket()
    if not user.interactive:
        raise TessError(f"there is no terminal to attach {row.name} to; its tmux pane is {row.pane}")
    if socket and socket == tmux.own_socket():
        tmux.switch_to(socket, row.pane)
        return
    outside = {name: value for name, value in os.environ.items() if name != "TMUX"}
    if user.hand_over(tmux.attach_command(socket, row.pane), outside):
        raise TessError(f"tmux could not attach to {row.name}; its pane is {row.pane}")
