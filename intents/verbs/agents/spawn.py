"""Starting, renaming and stopping sessions."""

from typing import TYPE_CHECKING, Annotated

from ....base.display import done
from ....base.text import count, listed
from ....base.user import User
from ....sessions.reserved import ALL
from ...render.spawns import planned, spawned
from ...table import Reach, Risk, Trait, verb
from ...table.inputs import agent_named, check_name, read_file
from ...table.result import Result
from ...table.slots import Arg, DryRun, Session, SessionOrAll

if TYPE_CHECKING:
    from ....sessions.row import Row


@verb(
    "spawn",
    "start an agent on a task, in a worktree of its own (also: tess claude, tess codex, tess terminal)",
    Risk.CHANGE,
    "sessions",
    traits=Trait.FOR_AGENTS | Trait.DELEGATES | Trait.RECOVERS_FIRST | Trait.STARTS,
    reach=Reach.ALL,
    claims=agent_named,
    examples=(
        "get {agent} to {text}",
        "have {agent} {text}",
        "start a session to {text}",
        "spin up an agent to {text}",
        "start {agent} on {text} and call it {name}",
        "new session called {name} to {text}",
        "put an agent on {text}",
        "have {agent} fix issue {issue}",
        "start an agent on issue {issue}",
        "put {agent} on pull request {pr}",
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
    budget: Annotated[
        float | None, Arg("stop it once it has spent this many dollars", label="USD", positive=True)
    ] = None,
    auto: Annotated[bool, Arg("let it act without asking")] = False,
    readonly: Annotated[bool, Arg("let it change nothing")] = False,
    can_deploy: Annotated[bool, Arg("let it run deploy commands")] = False,
    browser: Annotated[bool, Arg("give it a browser, to look at and use the app on its port")] = False,
    repo: Annotated[list[str] | None, Arg("the repositories to work in, as a,b", "repo")] = None,
    base: Annotated[str, Arg("the branch to start from", label="BRANCH")] = "",
    join: Annotated[str, Arg("work in this session's worktree", "session", label="NAME")] = "",
    issue: Annotated[
        int | None, Arg("work on this GitHub issue, which its pull request then closes", label="N")
    ] = None,
    pr: Annotated[int | None, Arg("work on this pull request", label="N")] = None,
    coven: Annotated[bool, Arg("have the Coven daemon run it, with no guards", user_only=True)] = False,
    owner: Annotated[str, Arg("the client that asks for it", hidden=True)] = "",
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
        browser=browser,
        owner=owner,
    )
    if issue is not None or pr is not None:
        from ....sessions.launch import from_github

        specs, start = from_github.prepare(user, wanted, issue, pr)
        return planned(specs) if dry_run else spawned(specs, start())
    specs = lineup.of(wanted)
    if dry_run:
        return planned(specs)
    return spawned(specs, spawn.several(user, specs) if specs[1:] else [spawn.one(user, specs[0])])


@verb(
    "kill",
    "stop a session's agent, and keep its worktree",
    Risk.HIGH,
    "sessions",
    traits=Trait.FOR_AGENTS | Trait.RECOVERS_FIRST,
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
    from ....sessions.launch import stop
    from ....sessions.store import records

    fleet = records.open_sessions() if session == ALL else records.matching(session)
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
    traits=Trait.RECOVERS_FIRST,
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
