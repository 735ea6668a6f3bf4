"""Steps on sessions that the Coven daemon runs, in place of their verbs' own handlers."""

import shutil
from collections.abc import Callable
from pathlib import Path
from signal import SIGINT
from typing import Any

from ...base.display import Line, Span, done
from ...base.errors import TessError, UsageError
from ...base.text import listed, shorten
from ...base.user import User
from ...sessions.fleet.coven import listing, messages, screens
from ...sessions.reserved import ALL, COVEN
from ...sessions.spec import Spec
from ...sessions.system.coven import Session
from .. import table
from ..plan.yes import Yes
from ..render import receipts, spawns
from ..table import Risk, Trait, inputs
from ..table.result import Result
from ..table.step import Step, only_reads, target

MAX_PANE_BYTES = 65536
_SPAWN_SLOTS = ("name", "text", "agent", "file", "model", "role", "repo", "base", "can_deploy", "dry_run", "coven")


def run(user: User, step: Step, yes: Yes | None) -> Result[Any] | None:
    """None when the step is for its verb's own handler."""
    verb, name = table.verbs()[step.verb], target(step)
    if step.slots.get(COVEN):
        return _spawn(user, step)
    if step.verb == "reopen" and step.slots.get("name") != ALL:  # a name that may be of kept work, and so is no target
        name = step.slots.get("name")
    if not name or verb.has(Trait.LISTS_FLEET) or (name == ALL and only_reads(step)):
        return None
    try:
        if name == ALL and (live := [name for name, one in listing.named().items() if not one.ended]):
            user.show(Span(f"all leaves out Coven's sessions: {listed(live)}", "warn"))
        session = None if name == ALL else listing.find(name)
    except TessError as error:  # a daemon in trouble holds up nothing of tess's own
        user.show(Span(str(error), "warn"))
        return None
    if session is None:
        return None
    if yes and yes.sessions and f"{COVEN}:{session.id}" not in yes.sessions:
        raise TessError(f"{name} is another session than when you said yes, so nothing was done")
    if handler := _HANDLERS.get(step.verb):
        return handler(user, name, session, step)
    if step.verb == "reopen" and not Path(session.root).is_dir():  # the worktree can come back, if not the agent
        return None
    if verb.has(Trait.TAKES_FEATURE) and listing.row(name, session, screens.ENDED).feature == name:
        if session.ended or verb.risk is Risk.READ:
            return None
        raise TessError(f"Coven's agent may still write there; run tess kill {name} before {verb.command}")
    raise TessError(f"{name} is a Coven session, on which only {listed(['status', *_HANDLERS])} work")


def _spawn(user: User, step: Step) -> Result[Any]:
    from ...sessions.launch import in_coven

    known = table.verbs()[step.verb].slots
    slots = {name: step.slots.get(name, slot.default) for name, slot in known.items()}
    if other := next((s for s in known.values() if s.name not in _SPAWN_SLOTS and slots[s.name] != s.default), None):
        raise UsageError(f"tess cannot hold a Coven session to {other.flag}; leave out that, or --coven")
    inputs.check_name(slots["name"])
    task = "\n\n".join(filter(None, (slots["text"], slots["file"] and inputs.read_file(user, slots["file"]))))
    same = {name: slots[name] for name in ("name", "agent", "model", "role", "base")}
    spec = in_coven.check(Spec(task=task, repos=slots["repo"] or (), **same))
    if slots["dry_run"]:
        return spawns.planned([spec])
    row = in_coven.spawn(user, spec)
    lines: list[Line] = [done(f"spawn {row.name} ({row.agent}, in Coven)", shorten(task, 80))]
    lines += [Span(f"  it gets its task once it is idle; see tess pane {row.name}", "warn")] * bool(row.queued)
    lines += [] if slots["can_deploy"] else [Span("  no guard holds there, not even the one on deploys", "warn")]
    return Result([row], lines, f"Started {row.name} in Coven.", about=row.name)


def _attach(user: User, name: str, session: Session, step: Step) -> Result[Any]:
    if not user.interactive or not shutil.which("coven"):
        lacking = "there is no terminal" if not user.interactive else "coven is not on the PATH"
        raise TessError(f"{lacking}; coven attach {session.id} opens {name}")
    row = listing.row(name, session, screens.look(session))
    try:
        failed = user.hand_over(["coven", "attach", "--", session.id]) not in (0, -SIGINT, 128 + SIGINT)
    except KeyboardInterrupt:  # its way to detach
        failed = False
    finally:
        user.hand_over(["printf", screens.RESET])
    if failed:
        raise TessError(f"coven could not attach to {name}")
    return Result(row, [], f"{name} goes on.", about=name)


def _tell(user: User, name: str, session: Session, step: Step) -> Result[Any]:
    text = step.slots.get("text") or user.piped().removesuffix("\n")
    return receipts.of("tell", text, [messages.tell(name, session, text)])


def _unsend(user: User, name: str, session: Session, step: Step) -> Result[Any]:
    if not (text := messages.unsend(session)):
        raise TessError(f"no message waits for {name}")
    data = {"session": name, "text": text, "outcome": "withdrawn"}
    return Result(data, [done(f"unsend {name}", shorten(text, 70))], f"{name} will not get it.", about=name)


def _pane(user: User, name: str, session: Session, step: Step) -> Result[Any]:
    count = max(step.slots.get("lines", table.verbs()[step.verb].slots["lines"].default), 1)
    last = "\n".join(screens.read(session)[0].text.split("\n")[-count:])
    text = last.encode()[-MAX_PANE_BYTES:].decode(errors="ignore")
    return Result(text, [text], f"Here is the terminal of {name}.", about=name)


def _kill(user: User, name: str, session: Session, step: Step) -> Result[Any]:
    from ...sessions.launch import in_coven

    if only_reads(step):
        return Result([name], [f"would stop {name}"], f"That would stop {name}.")
    in_coven.stop(name, session)
    return Result([name], [done(f"kill {name}", f"its work stays in {session.root}")], f"Stopped {name}.", about=name)


_HANDLERS: dict[str, Callable[[User, str, Session, Step], Result[Any]]] = {
    "attach": _attach,
    "tell": _tell,
    "unsend": _unsend,
    "pane": _pane,
    "kill": _kill,
}
