"""Starting many sessions from one file."""

from typing import Annotated, Any

from ...base.user import User
from ..result import Result
from ..slots import Arg, DryRun
from ..table import Risk, verb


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
)
def team(
    user: User,
    file: Annotated[str, Arg("the YAML file, or - for standard input", "path", label="FILE|-")],
    *,
    dry_run: DryRun = False,
    parallel: Annotated[bool, Arg("changes nothing: launches always run side by side")] = False,
) -> Result[Any]:
    from ...sessions import launch, team
    from .spawning import check_name, planned, read_file, spawned

    specs = team.plan(read_file(user, file), "standard input" if file == "-" else file, check_name)
    return planned(specs) if dry_run else spawned(specs, launch.spawn_all(user, specs))
