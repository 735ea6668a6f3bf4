"""One utterance from the command line: acted on, or only understood."""

from typing import Annotated, Any, Literal

from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg

Parser = Annotated[Literal["auto", "embedded", "ollama"] | None, Arg("what reads the words (default: TESS_PARSER)")]


@verb(
    "ask",
    "do or answer one thing said in plain words",
    Risk.CHANGE,
    "talking",
    reach=Reach.COMMAND_LINE,
    traits=Trait.FOR_AGENTS | Trait.DELEGATES | Trait.WARM,
)
def ask(
    user: User,
    text: Annotated[str, Arg("the words", "text", label="WORDS")],
    *,
    parser: Parser = None,
    trailing: Annotated[list[str] | None, Arg("a -y, --yes or --trust after unquoted words", hidden=True)] = None,
    unnamed: Annotated[bool, Arg("the words were given in place of a command", hidden=True)] = False,
) -> Result[list[Any]]:
    from .. import ask

    turn = ask.ask(user, text, parser, trailing=trailing or (), unnamed=unnamed)
    return Result([result.data for result in turn.results], [], turn.spoken, turn.code)


@verb(
    "parse",
    "show how JSON lines of words would be understood",
    Risk.READ,
    "talking",
    traits=Trait.FOR_AGENTS | Trait.THIS_HOST,
    reach=Reach.COMMAND_LINE,
)
def parse(user: User, *, parser: Parser = None) -> Result[None]:
    from ..prompt import parse

    parse.serve(parser)
    raise SystemExit(0)  # the replies are the whole output, with or without --json
