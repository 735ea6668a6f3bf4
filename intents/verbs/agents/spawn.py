"""Starting, renaming and stopping sessions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, Span, columns, done, failed
from ....base.errors import TessError, UsageError
from ....base.text import count, listed, shorten
from ....base.user import User
from ... import table
from ...table import Reach, Risk, verb
from ...table.result import Result
from ...table.slots import Arg, DryRun, Session, SessionOrAll

if TYPE_CHECKING:
    from ....sessions.row import Row
    from ....sessions.spec import Spec

BLOCKED = 2  # the exit status, as of `wait`


def _agent_named(word: str) -> dict[str, str] | None:
    from ....sessions import agents

    return {"agent": word.lower()} if set(word.lower().split(",")) <= set(agents.names()) else None


@verb(
    "spawn",
    "start an agent on a task, in a worktree of its own (also: tess claude, tess codex, tess terminal)",
    Risk.CHANGE,
    "sessions",
    reach=Reach.ALL,
    claims=_agent_named,
    examples=(
        "get {agent} to {text}",
        "have {agent} {text}",
        "start a session to {text}",
        "spin up an agent to {text}",
        "start {agent} on {text} and call it {name}",
        "new session called {name} to {text}",
        "put an agent on {text}",
    ),
)
def spawn(
    user: User,
    name: Annotated[str, Arg("its name; . runs it in this folder; left out, it is made from the task")] = "",
    text: Annotated[str, Arg("the task; for a terminal, a command", "text", label="TASK")] = "",
    *,
    agent: Annotated[str, Arg("the agent; with a,b each gets the task and a worktree", "agent")] = "",
    file: Annotated[str, Arg("read the task from a file, or - for standard input", "path", "-f")] = "",
    model: Annotated[str, Arg("the agent's model")] = "",
    effort: Annotated[str, Arg("how hard the model thinks, such as low or high")] = "",
    role: Annotated[str, Arg("a template to put before the task: investigate, review, implement or yours")] = "",
    tag: Annotated[str, Arg("a label that status shows")] = "",
    budget: Annotated[float | None, Arg("stop it once it has spent this many dollars", label="USD")] = None,
    auto: Annotated[bool, Arg("let it act without asking")] = False,
    readonly: Annotated[bool, Arg("let it change nothing")] = False,
    can_deploy: Annotated[bool, Arg("let it run deploy commands")] = False,
    repo: Annotated[list[str] | None, Arg("the repositories to work in, as a,b", "repo")] = None,
    base: Annotated[str, Arg("the branch to start from", label="BRANCH")] = "",
    join: Annotated[str, Arg("work in this session's worktree", "session", label="NAME")] = "",
    owner: Annotated[str, Arg("the task whose client asks for it", hidden=True)] = "",
    dry_run: DryRun = False,
) -> "Result[list[Row]] | Result[list[dict[str, object]]]":
    from ....sessions.launch import lineup, spawn
    from ....sessions.spec import Spec

    check_name(name)
    task = "\n\n".join(filter(None, (text, read_file(user, file) if file else "")))
    wanted = Spec(
        name=name,
        agent=agent,
        task=task,
        feature=join,
        repos=repo or (),
        base=base,
        model=model,
        effort=effort,
        role=role,
        tag=tag,
        budget=budget,
        auto=auto,
        readonly=readonly,
        can_deploy=can_deploy,
        owner=owner,
    )
    specs = lineup.of(wanted)
    if dry_run:
        return planned(specs)
    return spawned(specs, spawn.several(user, specs) if specs[1:] else [spawn.one(user, specs[0])])


@verb(
    "kill",
    "stop a session's agent, and keep its worktree",
    Risk.HIGH,
    "sessions",
    reach=Reach.ALL,
    examples=(
        "kill {session}",
        "stop {session}",
        "shut down {session}",
        "terminate {session} but keep its work",
        "pull the plug on {session}",
    ),
)
def kill(user: User, session: SessionOrAll, *, dry_run: DryRun = False) -> Result[list[str]]:
    from ....sessions.launch import naming, stop
    from ....sessions.store import records

    fleet = records.open_sessions() if session == naming.ALL else records.matching(session)
    names = [record.name for record in fleet]
    if not names:
        return Result([], ["no sessions"], "There are no sessions.")
    if dry_run:
        return Result(names, [f"would stop {name}" for name in names], f"That would stop {listed(names)}.")
    stop.stop(fleet)
    lines = [done(f"kill {name}", f"its work is kept; tess reopen {name} starts it again") for name in names]
    spoken = f"Stopped {listed(names) if len(names) < 4 else count(len(names), 'session')}."
    return Result(names, lines, spoken, about=None if names[1:] else names[0])


@verb(
    "rename",
    "give a session another name",
    Risk.CHANGE,
    "sessions",
    examples=(
        "rename {session} to {name}",
        "rename {session} as {name}",
        "change the name of {session} to {name}",
        "give {session} the name {name}",
        "call {session} {name} from now on",
    ),
)
def rename(user: User, session: Session, name: Annotated[str, Arg("its new name", label="NEW")]) -> Result[str]:
    from ....sessions.launch import stop
    from ....sessions.store import records

    check_name(name)
    record = records.get(session)
    stop.rename(record, name)
    return Result(name, [done(f"rename {record.name}", name)], f"It is now called {name}.", about=name)


def check_name(name: str) -> None:
    if name.lower() in table.commands() or _agent_named(name):
        raise UsageError(f'"{name}" is a command of tess; choose another name')


def read_file(user: User, file: str) -> str:
    from ....base.files import read_text
    from ....base.paths import expanded
    from ....sessions.panes.typist import MAX_MESSAGE_CHARACTERS

    otherwise = "put long text in a file that it names"
    task = user.piped() if file == "-" else read_text(expanded(file), MAX_MESSAGE_CHARACTERS, otherwise)
    if not task.strip():
        raise TessError(f"{'standard input' if file == '-' else file} is empty; put some text in it")
    return task


def planned(specs: "Sequence[Spec]") -> Result[list[dict[str, object]]]:
    from ....sessions.launch import workplace

    plans: list[dict[str, object]] = []
    lines: list[Line] = []
    for spec in specs:
        place = workplace.plan(spec.feature, spec.repos, spec.base, spec.cwd)
        flags = ("role", "model", "effort", "tag", "budget", "auto", "readonly", "can_deploy")
        plan = {"dir": str(place.dir), "branch": place.branch} | {key: getattr(spec, key) for key in (*flags, "task")}
        plans.append({"name": spec.name, "agent": spec.agent, **plan})
        facts = ((Span(key, "dim"), "yes" if v is True else shorten(str(v), 200)) for key, v in plan.items() if v)
        lines += [f"would spawn {spec.name} ({spec.agent})", *columns(facts, "  ")]
    return Result(plans, lines, f"That would start {listed(spec.name for spec in specs)}.")


def spawned(specs: "Sequence[Spec]", outcomes: "Sequence[Row | TessError]") -> "Result[list[Row]]":
    from ....sessions import agents
    from .status import asking, whole_dialogs

    rows = [row for row in outcomes if not isinstance(row, TessError)]
    held = [row for row in rows if row.dialog and not row.turns]
    lines: list[Line] = []
    for spec, row in zip(specs, outcomes, strict=True):
        if isinstance(row, TessError):
            lines.append(failed(f"spawn {spec.name}: {row}"))
        elif row in held:
            lines += [[Span("● ", "warn"), f"{row.name} ({row.agent}) is blocked before its task"], *asking(row)]
        else:
            lines.append(done(f"spawn {row.name} ({row.agent})", shorten(row.task, 80) or row.dir))
        adapter = agents.get(spec.agent)
        if adapter.converses and "deploy" not in adapter.abilities and not spec.can_deploy:
            lines.append(
                Span(f"  tess stops {spec.agent}'s deploy commands only where they go through the PATH", "dim")
            )
    said = [f"{row.name} is blocked before its task." if row in held else f"Started {row.name}." for row in rows]
    code = 1 if len(rows) < len(specs) else BLOCKED if held else 0
    about = rows[0].name if len(rows) == 1 else None
    return Result(rows, lines, " ".join(said) or "Nothing started.", code, about, whole_dialogs(held))
