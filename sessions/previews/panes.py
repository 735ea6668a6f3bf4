"""The panes in which a session's dev servers run. Each has a note in the session's folder, which names its tmux."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from ..store.records import Record
from ..system import processes, tmux
from ..system.tmux import Pane


class Running(NamedTuple):
    socket: str
    pane: Pane

    @property
    def family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if not self.pane.dead:
                first = psutil.Process(self.pane.pid)
                return [first, *first.children(recursive=True)]
        return []


def note(record: Record, port: int) -> Path:
    return record.folder / f"{port}.preview"


def launch_file(record: Record, port: int) -> Path:
    return note(record, port).with_suffix(".serve")


def find(record: Record, port: int) -> Running | None:
    try:
        socket = os.fsdecode(note(record, port).read_bytes())
    except FileNotFoundError:
        return None
    mark = f"{record.id}/{launch_file(record, port).name}"
    return next((Running(socket, pane) for pane in tmux.survey(socket).values() if mark in pane.started_with), None)


def end(record: Record, port: int = 0) -> list[int]:
    """That one, or all of the session's. Returns the ports of those that ran."""
    ended = []
    for each in [port] if port else sorted(int(file.stem) for file in record.folder.glob("*.preview")):
        if running := find(record, each):
            ended += [] if running.pane.dead else [each]
            processes.end([process.pid for process in running.family], ())
            tmux.close(running.socket, [running.pane.id])
        note(record, each).unlink(missing_ok=True)
    return ended
