"""The repositories that tess knows by name."""

from typing import Annotated

from ....base.display import Span, columns
from ....base.errors import unknown
from ....base.text import age, count, listed
from ....base.user import User
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg

HOW = "list the folders that hold your repositories in TESS_REPO_DIRS"


@verb(
    "repos",
    "list the repositories that --repo takes by name, the last used first",
    Risk.READ,
    "worktrees",
    traits=Trait.FOR_AGENTS | Trait.WARM,
    reach=Reach.USER,
    examples=("list my repositories",),
)
def repos(
    user: User, name: Annotated[str, Arg("only those with this in their name")] = ""
) -> Result[list[dict[str, str]]]:
    import time

    from ....sessions.worktrees import repos

    used = repos.by_use()
    found = {path: when for path, when in used.items() if name.lower() in repos.name_of(path).lower()}
    if name and not found:
        raise unknown("repo", name, map(repos.name_of, used), HOW)
    rows = columns(
        (Span(repos.name_of(path), "bold"), Span(age(time.time() - when), "dim"), str(path))
        for path, when in found.items()
    )
    data = [{"name": repos.name_of(path), "dir": str(path)} for path in found]
    spoken = (
        f"{count(len(found), 'repo')}: {listed(each['name'] for each in data)}." if found else "There are no repos."
    )
    return Result(data, rows or [f"no repositories; {HOW}"], spoken)
