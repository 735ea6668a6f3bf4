"""What each key does. An action asks for what its verb needs, and runs that verb."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...base import settings
from ...base.display import Line, Span, columns, done
from ...base.offer import Offer
from ...base.text import listed, shorten
from ...intents.render.rows import asking
from ...sessions import agents
from ...sessions.rights import identities, leases
from ...sessions.shipping import reopen
from ...sessions.state import Need, State
from ...sessions.store import records
from ...sessions.teams import rituals
from ...sessions.worktrees import repos
from ...sessions.worktrees.kept_work import archive_index
from . import arrangement, steering
from .cursor import At

SETTINGS = {
    "AGENT": "the default agent",
    "TEST_CMD": "the test command of ship and merge",
    "MAIN_BRANCH": "the branch that work starts from",
    "WORKTREE_ROOT": "where new worktrees go",
    "PARSER": "auto, embedded or ollama",
    "VOICE": "say, piper, espeak-ng or off",
    "MICROPHONE": "a number or part of a name",
    "NOTIFY_CONTACT": "where watch --phone writes",
    "VAULT": "your folder of notes",
}


def new(at: At, **slots: Any) -> None:
    task = at.desk.ask("the task")
    usable = [name for name in agents.installed() if agents.get(name).converses]
    about = [f"installed: {', '.join(usable) or 'none'}", "Several, as claude,codex, get a worktree each."]
    agent = at.desk.ask("the agent", agents.default(), about[: 1 if slots else 2])
    at.spawn(text=task, agent=",".join(agent.replace(",", " ").split()), **slots)


def jump(at: At) -> None:
    if at.maybe_row and at.row.is_request:
        menu(at)
    elif at.maybe_row:
        at.run("attach")


def menu(at: At) -> None:
    row = at.row
    items: dict[str, Callable[[], object]] = {}
    if row.dialog:
        items |= {
            "approve": lambda: at.run("approve", dialog=row.dialog),
            "deny": lambda: steering.deny(at),
        }
    if row.dialog_kind == "approval" and not row.is_request:
        items["always approve this"] = lambda: at.run("approve", always=True, dialog=row.dialog)
    if row.options:
        items["answer"] = lambda: steering.answer(at)
    if row.in_coven:
        items |= {
            "attach": lambda: at.run("attach"),
            "tell": lambda: at.run("tell", text=at.desk.ask(f"tell {row.name}")),
            "stop its agent": lambda: at.run("kill"),
        }
    elif row.state is State.DIED:
        items["reopen"] = lambda: at.desk.run("reopen", name=row.name)
    if not (row.is_request or row.in_coven):
        items |= {
            "diff": lambda: at.read("diff", full=True),
            "last turn": lambda: at.read("diff", full=True, turn=True),
            "report": lambda: at.read("report"),
            "tell": lambda: at.run("tell", text=at.desk.ask(f"tell {row.name}")),
            "interrupt with a message": lambda: at.run("interrupt", text=at.desk.ask(f"tell {row.name} instead")),
            "merge locally": lambda: at.run("merge"),
            "ship": lambda: at.run("ship"),
            **_work_items(at),
            "add an agent": lambda: new(at, join=row.name),
            "stop its agent": lambda: at.run("kill"),
            "clean up": lambda: at.run("done"),
            **_lease_items(at),
        }
    items[at.desk.menu(row.name, {item: item for item in items}, asking(row, hints=False) or [row.task])]()


def _work_items(at: At) -> dict[str, Callable[[], object]]:
    pr = at.row.pr
    wanting = at.row.needs in (Need.CONFLICT, Need.TESTS, Need.CHECKS, Need.REVIEW) or (pr and pr.comments)
    items: dict[str, Callable[[], object]] = {"test": lambda: at.run("test"), "sync": lambda: at.run("sync")}
    items |= {"pull request": lambda: at.read("pr")} if pr else {}
    return items | ({"send it what failed or was asked": lambda: at.run("forward")} if wanting else {})


def _lease_items(at: At) -> dict[str, Callable[[], object]]:
    """Nothing until an MCP client has a token."""
    owner = records.get(at.row.name).owner
    others = [client for client in identities.everything() if client.name != owner]
    holders = [client for client in others if any(lease.session == at.row.id for lease in leases.held_by(client))]

    def grant() -> None:
        client = at.desk.menu(f"lease {at.row.name} to", {client.name: client.name for client in others})
        offers = {",".join(rights): listed(rights) for rights in ((leases.READ,), leases.USUAL, leases.RIGHTS)}
        rights = at.desk.menu(f"for {leases.MAX_MINUTES} minutes, {client} may", offers)
        at.desk.command("grant", session=at.row.name, task=client, rights=rights.split(","))

    items: dict[str, Callable[[], object]] = {"grant a lease": grant} if others else {}
    return items | {
        f"revoke the lease of {client.name}": partial(at.desk.command, "revoke", session=at.row.name, task=client.name)
        for client in holders
    }


def browse(at: At) -> None:
    from . import files

    files.browse(at.desk, at.row.name)


def close(at: At) -> None:
    if at.maybe_row:
        at.run("done")
    else:
        arrangement.drop_project(at.project)


def hide(at: At) -> None:
    arrangement.hide_only(at.board.hidden ^ {at.row.id})


def hide_others(at: At) -> None:
    fleet = {record.id for record in records.open_sessions()}
    arrangement.hide_only(() if fleet & at.board.hidden else fleet - {at.row.id})


def add_project(at: At) -> None:
    known: list[Line] = [Span(str(path), "dim") for path in repos.known()]
    folder = at.desk.ask("the project's folder", "", known)
    project = arrangement.add_project(Path(os.path.abspath(os.path.expanduser(folder))))
    at.board.only = ""
    at.board.choose(str(project))
    if default := rituals.default(project):
        at.desk.offer(
            Offer(f"Start its default ritual, {default}?", "ritual", {"ritual": default, "repo": str(project)})
        )


def only(at: At) -> None:
    at.board.only = "" if at.board.only else at.project


def bring_back(at: At) -> None:
    died = [records.get(name) for name in reopen.dead()]
    names: dict[str, Line] = {
        entry.feature: [entry.feature, Span("  torn down", "dim")] for entry in archive_index.everything()
    }
    names |= {r.name: [r.name, Span(f"  {shorten(r.task, 60)}", "dim")] for r in (*died, *records.closed_sessions())}
    chosen = at.desk.menu("reopen", names | {"": "search past conversations…"})
    if chosen:
        at.desk.run("reopen", name=chosen)
    else:
        at.desk.run("resume")


def ritual(at: At) -> None:
    project = Path(at.project) if at.project else None
    found, default = rituals.available(project), rituals.default(project)
    names = sorted(found, key=lambda name: name != default)
    rows = ((name, Span(found[name].about + " (the default)" * (name == default), "dim")) for name in names)
    starts = dict(zip(names, columns(rows), strict=True))
    chosen = at.desk.menu("rituals", starts | {"+": "save this layout…", "*": "choose the default…"})
    if chosen == "+":
        at.desk.run("ritual_save", ritual=at.desk.ask("the ritual's name"), repo=at.project)
    elif chosen == "*":
        at.desk.run("ritual_default", ritual=at.desk.menu("the default ritual", starts), repo=at.project)
    else:
        at.desk.command("ritual", ritual=chosen, text=at.desk.ask("the task, if there is one"), repo=at.project)


def change_setting(at: At) -> None:
    rows = ((key.lower(), shorten(settings.get(key), 30), Span(meaning, "dim")) for key, meaning in SETTINGS.items())
    key = at.desk.menu("settings", dict(zip(SETTINGS, columns(rows), strict=True)))
    settings.save(key, at.desk.ask(f"TESS_{key}", settings.get(key), [SETTINGS[key]]))
    overruled = "the environment sets it too, and wins" if f"TESS_{key}" in os.environ else settings.get(key)
    at.desk.show(done(f"saved TESS_{key}", overruled))


def explain_keys(at: At) -> None:
    rows = [(Span(" ".join(action.keys).replace("enter", "Enter"), "accent"), action.help) for action in ACTIONS]
    at.desk.read("keys", columns([*rows, *((Span(keys, "accent"), meaning) for keys, meaning in OTHER_KEYS.items())]))


class Action(NamedTuple):
    keys: tuple[str, ...]
    help: str
    do: Callable[[At], object]


ACTIONS = (
    Action(("n",), "new agent, or several", new),
    Action(("t",), "new terminal", lambda at: at.spawn(agent="terminal")),
    Action(("enter", "j"), "jump to its pane", jump),
    Action(("y",), "approve, or answer its question", steering.accept),
    Action(("d",), "deny, with a reason", steering.deny),
    Action(("i",), "interrupt its turn", lambda at: at.run("interrupt")),
    Action(("w",), "messages that wait; unsend", steering.queued),
    Action(("z",), "undo its last turn", lambda at: at.run("undo")),
    Action(("Z",), "redo", lambda at: at.run("redo")),
    Action(("O",), "standing orders", steering.standing_orders),
    Action(("o",), "open it in your editor", lambda at: at.run("open")),
    Action(("m",), "menu: approve, diff, merge, ship…", menu),
    Action(("f",), "files", browse),
    Action(("e",), "rename", lambda at: at.run("rename", name=at.desk.ask(f"rename {at.row.name} to"))),
    Action(("x",), "close it; r brings it back", close),
    Action(("h",), "hide it", hide),
    Action(("H",), "hide the others, or show all", hide_others),
    Action(("p",), "add a project", add_project),
    Action(("P",), "only this project, or all", only),
    Action(("r",), "reopen", bring_back),
    Action(("u",), "rituals", ritual),
    Action(("s",), "settings", change_setting),
    Action(("l",), "logs", lambda at: at.desk.read("logs", list(at.desk.log), end=True)),
    Action(("?",), "help", explain_keys),
)
OTHER_KEYS = {
    "/ Tab": "type a sentence or a command",
    "Ctrl-T": "say it",
    "↑ ↓": "move; the mouse works too",
    "PgUp PgDn": "scroll the preview",
    "Ctrl-C": "cancel the newest step",
    "q": "quit; agents go on",
}
