"""Starting many sessions from one file."""

from typing import Annotated, Any

from ....base.user import User
from ...table import Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, DryRun


@verb(
    "team",
    "start every agent of a team file, side by side",
    Risk.HIGH,
    "fleet",
    examples=(
        "start the team in {file}",
        "launch the team from {file}",
        "run the team file {file}",
        "spin up the team in {file}",
        "check the team file {file} = team {file} --dry-run",
    ),
    traits=Trait.FOR_AGENTS | Trait.DELEGATES,
)
def team(
    user: User,
    file: Annotated[str, Arg("the YAML file, or - for standard input", "path", label="FILE|-")],
    *,
    dry_run: DryRun = False,
    parallel: Annotated[bool, Arg("changes nothing: launches always run side by side")] = False,
) -> Result[Any]:
    from ....sessions.launch import spawn
    from ....sessions.teams import team
    from ...render.spawns import planned, spawned
    from ...table.inputs import check_name, read_file

    specs = team.plan(read_file(user, file), "standard input" if file == "-" else file, check_name)
    return planned(specs) if dry_run else spawned(specs, spawn.several(user, specs))
