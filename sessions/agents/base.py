"""What tess needs to know of an agent. Every hook imports this, so it holds no dataclass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..state import State
from . import screen
from .screen import Dialog, Rule

if TYPE_CHECKING:
    from pathlib import Path

    from ..panes.observe import Look
    from ..store.records import Record
    from ..system.tmux import Pane

Event = Literal["", "start", "prompt", "request", "tool", "asking", "ran", "stop", "failed", "interrupted", "cost"]
Tool = Literal["shell", "read", "question", "other"]
Ability = Literal["model", "effort", "auto", "readonly", "budget", "deploy", "mcp", "resume"]


class Start(NamedTuple):
    """One launch. The record has the flags, and the conversation to resume if there is one."""

    record: Record
    prompt: str
    hook: str  # a shell command that hands the payload on its standard input to tess
    guard: str  # the same, but it exits 2 when tess fails: for the hook that runs before a tool
    env: Mapping[str, str]
    mcp: Mapping[str, Sequence[str]]
    git_dirs: Sequence[Path]
    trusted: bool = False  # the user has told tess to trust the repository


class Command(NamedTuple):
    argv: Sequence[str]
    prompted: bool = False  # it carries the prompt; if not, tess types the prompt once the agent is up
    env: Mapping[str, str] = {}
    stdin: str = ""  # a file to read in place of the terminal
    address: str = ""  # kept as Record.address


class Sign(NamedTuple):
    """One source's word on a session's state."""

    state: State
    evidence: str
    detail: str = ""
    key: str = ""  # differs from one dialog to the next, if the source can tell them apart


class Hook(NamedTuple):
    """A hook's payload in tess's terms."""

    event: Event
    conversation: str = ""
    transcript: str = ""
    model: str = ""
    effort: str = ""
    text: str = ""  # the prompt, the last reply, the error, or what a dialog asks
    tool: Tool = "other"  # "read" changes nothing; "other" may
    tool_name: str = ""
    command: str = ""
    usd: float = 0  # the conversation's running total
    unpriced: bool = False  # the agent knows no price for the model that it is about to call


class Verdict(NamedTuple):
    refusal: str = ""
    halt: bool = False  # end the turn too
    allow: bool = False  # without asking
    context: str = ""  # for the model


class Usage(NamedTuple):
    """The tokens of one reply. `fresh` and `cached` are input."""

    model: str
    fresh: int
    cached: int
    output: int


class Agent:
    """The defaults suit an agent that only has a screen. An adapter overrides what its agent does better."""

    name = ""
    program = ""
    abilities: frozenset[Ability] = frozenset()
    efforts: Sequence[str] = ()
    converses = True
    asks = True
    """It can ask before it acts."""
    hooked = False
    """Its hooks report each prompt, and take the preamble."""
    priced = False
    """It reports dollars. If not, a budget needs `usage` and a price."""
    connects_late = False
    """It starts its MCP servers only at its first prompt."""
    halts = False
    """A hook's verdict can end its turn. If not, tess presses `interrupt`."""
    greets = False
    """A hook runs before it takes any input. Until one has, its guards may be off, and nothing is typed."""
    asks_unannounced = False
    """No hook holds a dialog back while tess types, so the hook before each tool call does."""
    names_model_late = False
    """A hook names its model only after the prompt was taken."""
    brings: Sequence[str] = ()
    """Paths in a repository whose code or settings it would take up without asking."""
    markers: Sequence[str] = ()
    """Patterns for the variables that it gives its children, which a new agent must not inherit. The first one shows
    that a command was run by this agent."""
    rules: Sequence[Rule] = ()
    box_pattern = ""
    """Finds the message box on its screen, blank lines included. The group `typed`, or else 1, is its text."""
    interrupt: Sequence[str] = ("Escape",)
    stash: Sequence[str] = ()
    """Keys that put a draft aside. Without them, a message waits until the box is empty."""
    unstash: Sequence[str] = ()
    unstashes_itself = False
    """The draft comes back when a message is sent."""
    unfold: Sequence[str] = ()
    """Keys that bring up the options of a question that shows none."""
    open_field: Sequence[str] = ()
    """Keys that make a question's free answer take text."""
    review = ""
    """Words of the dialog that follows a question's answer, whose first option sends it."""
    expands_tabs = False
    paste_pause = 0.0
    dialog_pause = 1.0
    """How long a new dialog ignores keys."""
    quiet_seconds = 3.0
    """After this long, a screen that no rule knows is taken to be waiting for somebody."""

    def installed(self) -> bool:
        import shutil

        return shutil.which(self.program) is not None

    def command(self, start: Start) -> Command:
        """How to run it. Files that it needs go into `start.record.folder`."""
        raise NotImplementedError

    def can_resume(self, record: Record) -> bool:
        """Whether the record's conversation can be opened again. If not, a relaunch starts a new one."""
        return "resume" in self.abilities

    def has_begun(self, look: Look) -> bool:
        """Without hooks: whether it has taken the prompt on its command line."""
        return look.pane is not None and screen.squeezed(look.record.task)[-20:] in screen.squeezed(look.pane.text)

    def is_model(self, asked: str, seen: str) -> bool:
        """Whether the model that it reports is the one asked for."""
        return asked.lower() in seen.lower()

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """What the agent itself says now, in a file, a title or a port. This outranks its screen and its hooks."""
        return None

    def legible(self, text: str) -> str:
        """Its screen as the rules are to see it."""
        return text

    def cursor(self, styled: str, dialog: Dialog) -> int | None:
        """The option that is chosen, where only styles show it."""
        return None

    def box(self, pane: Pane) -> str | None:
        """What is typed in its message box, or None when no box shows. `pane.text` has its styles."""
        return screen.box(self.box_pattern, pane.text) if self.box_pattern else None

    def takes_input_while_busy(self, record: Record) -> bool:
        """A message typed now would be kept for the model, and would cut nothing off."""
        return False

    def can_stash(self, draft: str) -> bool:
        return bool(self.stash)

    def pastes(self, text: str) -> list[str]:
        """A message as the pastes that put it in the box. The space closes a completion menu that would eat Enter."""
        return [text + " "]

    def restored(self, text: str) -> str:
        """What to add for the model when the box alters this message."""
        altered = self.expands_tabs and "\t" in text
        return f"The message box turned this message's tabs into spaces. As it was written:\n{text}" if altered else ""

    def has_read(self, record: Record, token: str, taken: bool) -> bool:
        """The model has the message with this token. `taken`: a hook saw it or, without hooks, it left the box."""
        return taken

    def answer(self, record: Record, dialog: Dialog, choice: int | None) -> Sequence[str]:
        """The keys for the next step towards an option, or towards no. Called again while they are arrows."""
        if choice is None:
            return self.interrupt
        if dialog.selected is None:
            return ()
        # One step at a time: with more on their way, the next look would show a cursor that is about to move.
        return ["Enter" if choice == dialog.selected else "Down" if choice > dialog.selected else "Up"]

    def read_hook(self, payload: Mapping[str, Any]) -> Hook:
        return Hook("")

    def reply(self, hook: Hook, verdict: Verdict) -> Mapping[str, Any] | None:
        """The JSON that a hook prints."""
        return None

    def usage(self, record: Record, position: int) -> tuple[list[Usage], int]:
        """The replies since a position in the conversation, and the position now."""
        return [], position

    def running(self, conversation: str) -> int | None:
        """The process that has this conversation open, if one does."""
        from ..system import processes

        return processes.naming(self.program, conversation)
