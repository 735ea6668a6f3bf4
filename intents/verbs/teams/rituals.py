"""Starting, listing and saving rituals."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from ....base.display import Span, columns, done
from ....base.errors import TessError
from ....base.text import count, listed
from ....base.user import User
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result, Stakes
from ...table.slots import Arg, DryRun

if TYPE_CHECKING:
    from ....sessions.spec import Spec
    from ....sessions.teams.rituals import Ritual

Name = Annotated[str, Arg("the ritual", label="RITUAL")]
Repo = Annotated[str, Arg("the repository, when it is not the one here", "repo")]


@verb(
    "ritual",
    "start a ritual's agents and terminals in a new worktree; without a name, the project's default",
    Risk.HIGH,
    "fleet",
    examples=(
        "start the {ritual} ritual",
        "run the {ritual} ritual",
        "run the {ritual} ritual to {text}",
        "start the {ritual} ritual on {text}",
        "run the default ritual",
    ),
    traits=Trait.FOR_AGENTS | Trait.DELEGATES | Trait.FINDS_TARGETS,
)
def start(
    user: User,
    ritual: Name = "",
    text: Annotated[str, Arg("the task, where its prompts have {task}", "text", label="TASK")] = "",
    *,
    name: Annotated[str, Arg("the worktree's name, which begins each session's")] = "",
    repo: Repo = "",
    dry_run: DryRun = False,
) -> Result[Any]:
    from ....sessions.launch import spawn
    from ....sessions.teams import rituals
    from ...render.spawns import planned, spawned
    from ...table.inputs import check_name

    project = _project(repo)
    if not ritual and rituals.slug(text) in rituals.available(project):  # "Review Stack"
        ritual, text = text, ""
    chosen = rituals.get(ritual, project)
    content, specs = rituals.plan(chosen, project, name, text, check_name)
    if dry_run:
        called, task = f" as {name}" * bool(name), f', on "{text}"' * bool(text)
        action = f"start the ritual {chosen.name}{called} in {project.name}, with {_members(specs)}{task}"
        return planned(specs)._replace(stakes=Stakes(action, {"ritual": chosen.name, "text": text}))
    rituals.settle_trust(user, chosen, project, content)
    return spawned(specs, spawn.several(user, specs))


@verb(
    "ritual_list",
    "list the rituals",
    Risk.READ,
    "fleet",
    aliases=("rituals",),
    reach=Reach.ALL,
    examples=("list the rituals", "which rituals are there", "show my rituals", "what rituals do I have"),
    traits=Trait.FOR_AGENTS,
)
def listing(user: User) -> "Result[list[Ritual]]":
    from ....sessions.teams import rituals
    from ....sessions.worktrees import repos

    project = repos.project_of(Path.cwd())
    found, default = list(rituals.available(project).values()), rituals.default(project)
    rows = [(each.name, Span(each.source + ", default" * (each.name == default), "dim"), each.about) for each in found]
    return Result(found, columns(rows), f"There are {listed(each.name for each in found)}.")


@verb(
    "ritual_save",
    "save the project's open sessions as a ritual",
    Risk.CHANGE,
    "fleet",
    examples=(
        "save this layout as {ritual}",
        "save the current layout as {ritual}",
        "save this as a ritual called {ritual}",
        "make a ritual called {ritual}",
    ),
)
def save(user: User, ritual: Name, *, repo: Repo = "") -> "Result[Ritual]":
    from ....sessions.teams import rituals

    saved = rituals.save(user, ritual, _project(repo))
    return Result(saved, [done(f"ritual save {saved.name}", str(saved.file))], f"Saved as {saved.name}.")


@verb(
    "ritual_default",
    "make a ritual the project's default",
    Risk.CHANGE,
    "fleet",
    examples=("make {ritual} the default ritual", "set the default ritual to {ritual}"),
)
def default(user: User, ritual: Name, *, repo: Repo = "") -> "Result[Ritual]":
    from ....sessions.teams import rituals

    chosen = rituals.make_default(ritual, _project(repo))
    return Result(chosen, [done(f"ritual default {chosen.name}")], f"{chosen.name} is now the default.")


def _members(specs: "Sequence[Spec]") -> str:
    """`2 claude sessions and 1 terminal`."""
    from ....sessions.agents import TERMINAL

    kinds = Counter(spec.agent if spec.agent == TERMINAL else f"{spec.agent} session" for spec in specs)
    return listed(count(number, kind) for kind, number in kinds.items())


def _project(repo: str) -> Path:
    from ....sessions.worktrees import repos

    project = repos.choose([repo], Path.cwd())[0].path if repo else repos.project_of(Path.cwd())
    if project is None or not project.is_dir():
        raise TessError("a ritual needs a git repository; go into one, or pass --repo")
    return project
