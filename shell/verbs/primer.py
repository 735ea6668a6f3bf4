"""A guide to tess for agents."""

from pathlib import Path
from typing import Annotated

from ...base.display import Line, Span, done
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg

BLOCK = "tess primer"
Files = Annotated[list[str] | None, Arg("other files than your own CLAUDE.md and AGENTS.md", "path", label="FILE...")]


@verb(
    "primer",
    "print a short guide to tess for agents",
    Risk.READ,
    "fleet",
    traits=Trait.OPEN,
    examples=(
        "show the primer",
        "print the primer",
        "show the guide for agents",
        "how do agents use tess",
        "what do agents know about tess",
    ),
)
def primer(user: User) -> Result[str]:
    return Result(_text(), [_text()], "The primer is on the screen.")


@verb(
    "primer_install",
    "put the primer in a marked block of CLAUDE.md and AGENTS.md",
    Risk.HIGH,
    "fleet",
    ("install the primer",),
    Reach.USER,
)
def primer_install(user: User, files: Files = None) -> Result[list[Path]]:
    from ...base import blocks

    chosen = _chosen(files)
    changed = [file for file in chosen if blocks.put(file, BLOCK, _text()) | _cut_earlier(user, file)]
    return Result(changed, _lines("install", chosen, changed, "already has it"), "The primer is in place.")


@verb("primer_remove", "take the primer's block out again", Risk.HIGH, "fleet", ("remove the primer",), Reach.USER)
def primer_remove(user: User, files: Files = None) -> Result[list[Path]]:
    from ...base import blocks

    chosen = _chosen(files)
    changed = [file for file in chosen if blocks.remove(file, BLOCK) | _cut_earlier(user, file)]
    return Result(changed, _lines("remove", chosen, changed, "does not have it"), "The primer is out.")


def _text() -> str:
    return (Path(__file__).parents[1] / "help/primer.md").read_text("utf-8").strip()


def _chosen(files: list[str] | None) -> list[Path]:
    from ...base.paths import expanded
    from ..admin import primers

    return [*map(expanded, files)] if files else primers.usual_files()


def _cut_earlier(user: User, file: Path) -> bool:
    from ...base import blocks
    from ..admin import primers

    if copy := blocks.cut(file, primers.EARLIER):
        user.show(Span(f"took out the shell-script tess's primer; the file with it is {copy}", "dim"))
    return bool(copy)


def _lines(command: str, chosen: list[Path], changed: list[Path], otherwise: str) -> list[Line]:
    return [done(f"primer {command}", str(file)) if file in changed else f"{file} {otherwise}" for file in chosen]
