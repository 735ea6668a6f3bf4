"""Jumping to a session's terminal."""

import os

from ...base.display import Span
from ...base.errors import TessError
from ...base.user import User
from ..row import Row
from ..store import records
from ..system import tmux


def attach(user: User, row: Row) -> None:
    """Inside the same tmux server this switches the client. Elsewhere it returns when the user detaches."""
    if not row.pane:
        raise TessError(f"{row.name} has no pane; run tess reopen {row.name}")
    if go_to := getattr(user, "go_to", None):  # a way in that shows terminals itself
        go_to(row)
        return
    record = records.by_id(row.id)
    socket = record.launch.socket if record else tmux.own_socket()
    if not user.interactive:
        raise TessError(f"there is no terminal to attach {row.name} to; its tmux pane is {row.pane}")
    if socket and socket == tmux.own_socket():
        user.show(Span(note := _way_back(socket), "dim"))
        tmux.switch_to(socket, row.pane, note)
        return
    keys = tmux.keys_for(socket, "detach(?:-client)?")
    how = f"press {keys}" if keys else "run tmux detach-client in another terminal"
    nested = ", with the prefix twice if your own tmux has the same one" if keys and tmux.own_socket() else ""
    user.show(Span(note := f"To get back, {how}{nested}. The agent goes on.", "dim"))
    outside = {name: value for name, value in os.environ.items() if name != "TMUX"}
    if user.hand_over(tmux.attach_command(socket, row.pane, note), outside):
        raise TessError(f"tmux could not attach to {row.name}; its pane is {row.pane}")


def _way_back(socket: str) -> str:
    """From another session of the same server."""
    if keys := tmux.keys_for(socket, "switch-client -l"):
        return f"To get back, press {keys}."
    keys = tmux.keys_for(socket, "command-prompt")
    return f"To get back, {f'press {keys} and type' if keys else 'run tmux'} switch-client -l."
