"""Seeing what sessions are doing, and what they have said."""

from typing import TYPE_CHECKING, Annotated, Any

from ....base.display import Line, Span, columns, done
from ....base.errors import UsageError
from ....base.text import sentence, shorten
from ....base.user import User
from ....sessions.reserved import ALL
from ...render.rows import MAX_SPOKEN, asking, cells, request_lines, state_word, summary, whole_dialogs, work_facts
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import AnySession, Arg, Session

if TYPE_CHECKING:
    from ....sessions.row import Row

SPOKEN_LINES = 4
NO_SESSIONS = 'no sessions; start one with tess claude NAME "task"'


@verb(
    "status",
    "who is working, blocked, idle or dead",
    Risk.READ,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.LISTS_FLEET,
    reach=Reach.ALL,
    examples=(
        "who is blocked",
        "what is everyone doing",
        "how is {session} doing",
        "is {session} finished",
        "does anything need me",
        "list the sessions",
    ),
)
def status(
    user: User, session: AnySession = None, *, explain: Annotated[bool, Arg("give the evidence for each state")] = False
) -> Result[list[Any]]:
    from ....sessions.fleet import snapshot
    from ....sessions.store import records
    from ....sessions.worktrees import changes

    one = session not in (None, ALL)
    requests = [row for row in snapshot.requests() if not one or session in (row.name, row.owner)]
    guests, trouble = snapshot.of_coven()
    guests = [row for row in guests if not one or row.name == session]
    just_it = [row.name for row in (*requests, *guests)] == [session]
    looks = snapshot.looks([] if just_it else records.matching(session) if session and one else records.open_sessions())
    rows, evidence = sorted(snapshot.rows(looks), key=snapshot.urgency), {x.record.id: x.evidence for x in looks}
    changes.refresh_later(row.dir for row in rows)
    rows = sorted([*rows, *guests], key=snapshot.urgency)
    evidence |= {row.id: (("Coven", "its record there, and the output that it kept"),) for row in guests}
    if trouble:
        user.show(Span(trouble, "warn"))
    if not rows and not requests:
        return Result([], [NO_SESSIONS], "There are no sessions.")
    lines = request_lines(requests)
    for row, line in zip(rows, columns(map(cells, rows)), strict=True):
        lines += [line, *asking(row, hints=one), *(_facts(row) if one else ())]
        lines += columns(((Span(source, "dim"), says) for source, says in evidence[row.id]), "    ") if explain else ()
    shown = [*requests, *rows]
    about = shown[0].name if len(shown) == 1 or sum(bool(row.dialog) for row in shown) == 1 else None
    data = [vars(row) | {"evidence": dict(evidence[row.id])} for row in rows] if explain else rows
    return Result(data, lines, summary(shown), about=about, dialogs=whole_dialogs(shown))


@verb(
    "report",
    "a session's last message, whole",
    Risk.READ,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    examples=(
        "what did {session} say",
        "read me the last message from {session}",
        "what did {session} find",
        "show the report from {session}",
        "what was the answer from {session}",
    ),
)
def report(
    user: User, session: Session, *, n: Annotated[int, Arg("how many messages", short="-n")] = 1
) -> Result[dict[str, Any]]:
    from ....sessions.history import reports
    from ....sessions.store import records
    from ...language.aloud import gist

    if n < 1:
        raise UsageError("--n takes a whole number from 1 up")
    record = records.get(session)
    said = reports.last_messages(record, n)
    data = {"name": record.name, "agent": record.agent, "message": said[-1] if said else "", "messages": said}
    if not said:
        return Result(
            data, [f"{record.name} has said nothing yet"], f"{record.name} has said nothing yet.", 0, record.name
        )
    lines = [line for text in said for line in (Span("─" * 40, "dim"), text)][1:]
    spoken, in_full = f"From {record.name}. {gist.of(said[-1])}", "\n".join([f"From {record.name}.", *said])
    return Result(data, lines, spoken, about=record.name, in_full=in_full)


@verb(
    "digest",
    "everyone's last message",
    Risk.READ,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    examples=(
        "catch me up",
        "what has everyone said",
        "give me a digest",
        "what did I miss",
        "read me the latest from every session",
    ),
)
def digest(user: User) -> Result[list[dict[str, str]]]:
    from ....sessions.fleet import snapshot
    from ....sessions.history import reports
    from ....sessions.store import records
    from ...language.aloud import gist

    looks = snapshot.looks(records.open_sessions())
    rows, said = snapshot.rows(looks), ["".join(texts) for texts in reports.of_each([look.record for look in looks])]
    if not rows:
        return Result([], [NO_SESSIONS], "There are no sessions.")
    data, lines, spoken = [], list[Line](), []
    for row, text in zip(rows, said, strict=True):
        data.append({"name": row.name, "agent": row.agent, "state": row.state, "detail": row.detail, "message": text})
        words = f"    {shorten(text, 600)}" if text else Span("    has said nothing yet", "dim")
        lines += [*columns([cells(row)[:3]]), words, *asking(row, hints=False)]
        word = state_word(row)
        state = summary([row]) if row.dialog else f"{row.name} {'has' if word == 'died' else 'is'} {word}."
        spoken.append(f"{state} {f'It says: {gist.of(text)}' if text else 'It has said nothing yet.'}")
    return Result(data, lines, " ".join(spoken), dialogs=whole_dialogs(rows))


@verb(
    "attach",
    "jump to a session's terminal",
    Risk.READ,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.NEEDS_TERMINAL,
    examples=(
        "take me to {session}",
        "jump to {session}",
        "switch to {session}",
        "attach to {session}",
        "open the terminal of {session}",
    ),
)
def attach(user: User, session: Session) -> "Result[Row]":
    from ....sessions.fleet import attach, snapshot

    row = snapshot.row(session)
    attach.attach(user, row)
    return Result(row, [], f"Here is {row.name}.", about=row.name)


@verb(
    "open",
    "open a session's worktree in your editor",
    Risk.READ,
    "sessions",
    traits=Trait.RECOVERS_FIRST | Trait.TAKES_FEATURE | Trait.USER_ONLY | Trait.THIS_HOST,
    examples=(
        "open {session} in my editor",
        "open the worktree of {session}",
        "open {session} in VS Code",
        "let me edit the code of {session}",
        "bring up {session}'s files in the editor",
        "open the folder of {session}",
    ),
)
def open_(user: User, session: Session) -> Result[dict[str, str]]:
    from ....sessions.fleet import editor
    from ....sessions.shipping import target

    folder = str(target.named(session).feature.dir)
    name = editor.open_folder(user, folder)
    line = done(f"open {session}", f"{folder}, in {name}")
    return Result({"name": session, "dir": folder, "editor": name}, [line], f"Opened {session}.", about=session)


def _facts(row: "Row") -> list[Line]:
    detail = "" if row.dialog else row.detail
    facts = {
        "detail": detail,
        "doing": row.doing,
        "task": shorten(row.task, 600),
        **work_facts(row),
        "folder": row.dir,
        "branch": row.branch,
        "pane": row.pane,
    }
    return columns(((Span(key, "dim"), value) for key, value in facts.items() if value), "    ")


@verb(
    "pane",
    "the last lines of a session's terminal, in at most 64 KiB",
    Risk.READ,
    "sessions",
    traits=Trait.RECOVERS_FIRST,
    reach=Reach.ALL,
    examples=(
        "what is on the screen of {session}",
        "print the pane of {session}",
        "read the terminal of {session}",
        "print the last {lines} lines of {session}",
        "peek at the screen of {session}",
    ),
)
def pane(user: User, session: Session, *, lines: Annotated[int, Arg("how many lines", short="-n")] = 50) -> Result[str]:
    from ....sessions.fleet import snapshot

    text = snapshot.read_pane(session, lines)
    last = [line for line in text.split("\n") if any(map(str.isalnum, line))][-SPOKEN_LINES:]
    spoken = " ".join([f"The terminal of {session} ends with:", *(sentence(line, MAX_SPOKEN) for line in last)])
    return Result(text, [text], spoken if last else f"The terminal of {session} is empty.", about=session)
