"""Starting a session's dev servers, and seeing that they answer on its ports."""

import shutil
import socket
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ...base import files, paths, settings
from ...base.display import Span
from ...base.errors import TessError
from ...base.polling import ticks
from ...base.text import listed, printable, shorten
from ...base.user import User
from ..panes import environment
from ..store import records, trust
from ..store.records import Record
from ..system import pane_program, tmux
from ..worktrees import feature as features
from ..worktrees import project_hooks
from ..worktrees.feature import Feature, Worktree
from ..worktrees.setup import installs
from . import command, panes
from .panes import Running

START_SECONDS = 90
FIRST_LINES, LAST_LINES, READ_LINES = 15, 15, 2000
_ADVICE = f"put a command that serves on $PORT in the hook {project_hooks.PROJECT_HOOKS}/run_dev"


@dataclass(frozen=True)
class Preview:
    repo: str
    url: str
    command: str
    """Empty when something was answering there already."""
    tmux: str
    """The tmux session that shows its output, if tess runs it."""


def start(user: User, record: Record) -> list[Preview]:
    """One for each repository that has a dev server."""
    if not (feature := features.find(record.feature) if record.feature else None):
        raise TessError(f"{record.name} has no worktree, and so no port of its own; start its dev server yourself")
    if gone := next((tree for tree in feature.worktrees if not tree.present), None):
        raise TessError(f"{gone.path} is no longer a worktree; run tess reopen {record.name}")
    with files.locked(paths.private(record.folder) / "previews.lock"):
        found = [preview for tree in feature.worktrees if (preview := _start(user, record, feature, tree))]
    if not found:
        raise TessError(f"no dev server was found for {record.name}; {_ADVICE}")
    return found


def _start(user: User, record: Record, feature: Feature, tree: Worktree) -> Preview | None:
    running, line = panes.find(record, tree.port), ""
    if not _answers(tree.port):
        is_starting = running and not running.pane.dead
        if not (is_starting or (line := _launch(user, record, feature, tree))):
            return None
        running = _await_answer(user, record, tree)
    shown_in = running.pane.session if running and not running.pane.dead else ""
    return Preview(tree.repo, f"http://localhost:{tree.port}/", line, shown_in)


def _launch(user: User, record: Record, feature: Feature, tree: Worktree) -> str:
    """Returns what it ran, if there is anything to run."""
    values = {"name": record.name, "task": record.task, "agent": record.agent, "pane": record.launch.pane}
    values |= {"worktree": str(tree.path), "branch": tree.branch}
    if hook := project_hooks.chosen(user, "run_dev", tree.source, **values):
        line, argv, env = str(hook.file), hook.argv, hook.env
    elif line := command.of(tree, Path(record.dir)):
        argv, env = [shutil.which("bash") or "sh", "-c", line], {}
    else:
        return ""
    user.show(Span(f"$ {printable(line)}", "dim"))
    if not (hook and hook.file.is_relative_to(tree.source)):  # which has had its yes
        trust.require(user, tree.source, "its dev server")
    installs.wait(user, tree)
    panes.end(record, tree.port)
    # With the session's marks it ends when the session does, and tess gives it no more rights than the agent has.
    env = environment.of(records.fresh(record)) | env | feature.environment(tree)
    env |= {"PWD": str(tree.path), "BROWSER": "none"}
    name, file = f"{record.name}-preview-{tree.port}", panes.launch_file(record, tree.port)
    files.write_text(panes.note(record, tree.port), pane_program.start(name, file, argv, env, str(tree.path))[0])
    return line


def _await_answer(user: User, record: Record, tree: Worktree) -> Running:
    seconds = settings.number("PREVIEW_SECS", START_SECONDS)
    for _ in ticks(seconds, 0.25):
        if not (running := panes.find(record, tree.port)):
            raise TessError(f"{record.name}'s dev server was closed before it answered")
        if _answers(tree.port):
            return running
        if running.pane.dead:
            problem = f"ended ({running.pane.ending or 'at once'}) before it answered on port {tree.port}"
            break
    else:
        assert running
        if not (elsewhere := _ports_of(running)):
            raise TessError(
                f"{record.name}'s dev server has not answered on port {tree.port} in {seconds:g} s. It runs on; "
                f"tmux attach -t {running.pane.session} shows it"
            )
        problem = f"took port {listed(map(str, elsewhere))}, not {tree.port}, and was stopped; {_ADVICE}"
    text = tmux.survey(running.socket, [running.pane.id], back=READ_LINES).get(running.pane.id, running.pane).text
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("Pane is dead")]
    panes.end(record, tree.port)
    user.show(*(f"  {shorten(line, 200)}" for line in _both_ends(lines)))
    raise TessError(f"{record.name}'s dev server {problem}")


def _both_ends(lines: list[str]) -> list[str]:
    """Node, Ruby and Java name an error before its stack, and Python after it."""
    if (between := len(lines) - FIRST_LINES - LAST_LINES) <= 1:
        return lines
    return [*lines[:FIRST_LINES], f"… {between} more lines", *lines[-LAST_LINES:]]


def _answers(port: int) -> bool:
    for address in ("127.0.0.1", "::1"):
        with suppress(OSError), socket.create_connection((address, port), timeout=2):
            return True
    return False


def _ports_of(running: Running) -> list[int]:
    ports = set()
    for process in running.family:
        with suppress(psutil.Error):
            ports |= {each.laddr.port for each in process.net_connections("tcp") if each.status == psutil.CONN_LISTEN}
    return sorted(ports)
