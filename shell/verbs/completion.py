"""Completion for the user's shell. Its scripts ask tess at each Tab, so they never go stale."""

from pathlib import Path
from typing import Annotated, Literal

from ...base.errors import UsageError
from ...base.text import shorten
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg


@verb(
    "completion",
    "print the completion script for a shell",
    Risk.READ,
    "upkeep",
    traits=Trait.FOR_AGENTS | Trait.THIS_HOST,
    reach=Reach.COMMAND_LINE,
)
def script(user: User, shell: Annotated[Literal["bash", "zsh", "fish"], Arg("your shell")]) -> Result[str]:
    text = (Path(__file__).parents[1] / f"help/completions/tess.{shell}").read_text("utf-8").rstrip()
    return Result(text, [text], "")


@verb(
    "completion_offers",
    "list what can come next, for those scripts",
    Risk.READ,
    "upkeep",
    traits=Trait.FOR_AGENTS | Trait.THIS_HOST | Trait.WARM,
    reach=Reach.COMMAND_LINE,
)
def offers(
    user: User,
    words: Annotated[list[str], Arg("the place of the cursor's word, then the words", "rest", label="N WORD...")],
) -> Result[dict[str, str]]:
    from ..help import completion

    if not words or not words[0].isdecimal():
        raise UsageError("completion offers needs a number first; see tess help completion offers")
    at, line = int(words[0]), words[1:]
    found = completion.offers(line[1:at], "".join(line[at : at + 1]))
    return Result(found, [f"{word}\t{shorten(meaning, 70)}".rstrip() for word, meaning in found.items()], "")
