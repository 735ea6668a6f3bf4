"""An agent that is described by an entry, and known only by its screen."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from ...base import files, settings
from ..state import State
from . import toml_entry
from .base import screen
from .base.agent import AS_TEXT, Ability, Agent, Command, Start, fits_an_argument
from .base.keyboard import Keyboard
from .base.screen import Dialog, Screen, Sign
from .toml_entry import Entry

if TYPE_CHECKING:
    from ..store.records import Record
    from ..system.tmux import Pane

FOOT_LINES = 12
_BY_FILE = "Your task is in the file {}. Read it, and follow its instructions."
_TYPED, _GIVEN = "typed", "given"  # how it got its task, kept as Launch.address


class _Screen(Screen):
    quiet_seconds = 10

    def __init__(self, said: Entry) -> None:
        self.entry, self.rules, self.box_pattern = said, said.rules, said.box

    def has_begun(self, record: Record, pane: Pane, boxed: bool) -> bool:
        """Its task may have scrolled away already."""
        named = self.entry.by_file and _BY_FILE.split()[-1] in pane.text
        shown = boxed and (named or super().has_begun(record, pane, boxed))
        return record.launch.address == _TYPED or self._shows_work(pane) or shown

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        if screen.match(self.rules, pane.text):
            return None
        if self._shows_work(pane):
            return Sign(State.WORKING, "its screen fits its entry's `working`")
        if self.box(pane) is None:
            return None
        settle = self.entry.settle or (0 if self.entry.working else settings.number("IDLE_STABLE_SECS", 20))
        if time.time() - pane.activity < settle:
            return Sign(State.WORKING, "its screen changed a moment ago")
        return Sign(State.IDLE, "its message box shows")

    def box(self, pane: Pane) -> str | None:
        text = re.sub(self.entry.hint, "", pane.text) if self.entry.hint else pane.text
        typed = screen.box(self.box_pattern, text)
        if typed is None:  # the pattern may rest on grey text, which is otherwise taken for a hint
            typed = screen.box(self.box_pattern, screen.unstyled(text))
        return typed and re.sub(rf"(?m){self.entry.margin}|\u200b", "", typed).strip()

    def _shows_work(self, pane: Pane) -> bool:
        foot = "\n".join(screen.compact(pane.text)[-FOOT_LINES:])
        return bool(self.entry.working and re.search(self.entry.working, foot, re.MULTILINE))


class _Keyboard(Keyboard):
    paste_pause = 0.2

    def __init__(self, said: Entry) -> None:
        self.entry = said

    def answer(self, record: Record, dialog: Dialog, choice: int | None) -> Sequence[str]:
        if dialog.kind == "approval" and choice is None:
            return self.entry.no
        by_key = dialog.kind == "approval" and choice == 0 and dialog.selected is None
        return self.entry.yes if by_key else super().answer(record, dialog, choice)


class TomlAgent(Agent):
    def __init__(self, name: str, said: Entry) -> None:
        self.name, self.entry, self.program = name, said, said.command[0]
        self.abilities = frozenset(flag for flag in get_args(Ability) if getattr(said, flag, None) is not None)
        self.efforts, self.brings, self.asks = said.efforts, said.brings, said.asks
        self.screen, self.keyboard = _Screen(said), _Keyboard(said)

    def command(self, start: Start) -> Command:
        import uuid

        record, said = start.record, self.entry
        # One word may be a subcommand, and a first sign may start a flag, a command or a file.
        prompt = start.prompt if re.match(r"\w\S*\s|\Z", start.prompt) else AS_TEXT + start.prompt
        task = record.folder / "task"
        if prompt and (said.stdin or said.by_file):
            files.write_text(task, start.prompt, 0o600)
            prompt = _BY_FILE.format(task) if said.by_file else prompt
        in_argv = bool(said.prompt) and fits_an_argument(prompt)
        values = {"model": record.options.model, "effort": record.options.effort, "prompt": prompt}
        values["id"] = str(uuid.UUID(record.id.ljust(32, "0"), version=4))
        resumes = record.launch.address and said.resume is not None and self._is_saved(values["id"])
        groups = (
            said.command,
            said.readonly if record.guards.readonly else said.auto if record.guards.auto else said.ask,
            record.options.model and said.model,
            record.options.effort and said.effort,
            said.resume if resumes else said.new,
            in_argv and said.prompt,
        )
        argv = [re.sub(toml_entry.HOLE, lambda hole: values[hole[1]], word) for words in groups for word in words or ()]
        if prompt and said.stdin:
            return Command(argv, True, said.env, str(task), _GIVEN)
        return Command(argv, in_argv, said.env, address=_GIVEN if in_argv else _TYPED)

    def _is_saved(self, conversation: str) -> bool:
        from glob import glob

        places = (os.path.expanduser(os.path.expandvars(place)) for place in self.entry.saved)
        return not self.entry.saved or any(glob(place.replace("{id}", conversation)) for place in places)


def load(file: Path) -> TomlAgent:
    return _load(file, file.stat().st_mtime_ns if file.exists() else 0)


@lru_cache(maxsize=64)
def _load(file: Path, _version: int) -> TomlAgent:
    return TomlAgent(file.stem.lower(), toml_entry.read(file))
