"""A verb's slots, read from its handler's signature.

    def tell(user: User, session: SessionOrAll, text: Annotated[str, Arg("the message", "text")], *,
             timeout: Timeout = 180) -> Result[...]

Parameters before `*` are arguments and those after it are flags. A type is str, int, float, bool, a Literal of
strings or list[str], with or without `| None`.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from ...base.errors import UsageError
from ...base.text import listed, shorten

Kind = Literal[
    "word",  # in speech, its spaces stand for hyphens
    "title",  # a name that may hold spaces
    "session",  # a live session's name; in words it may be described
    "sessions",  # the same, or `all`
    "text",  # a span of the user's own words
    "rest",  # every argument that is left, flags too
    "path",
    "agent",
    "repo",
]


class Arg(NamedTuple):
    help: str
    kind: Kind = "word"
    short: str = ""  # `-f`
    label: str = ""  # stands for the value in help
    hidden: bool = False  # set by tess itself
    rehearses: bool = False  # with it, the verb changes nothing
    user_only: bool = False  # no agent that tess started may give it
    waits: bool = False  # the seconds for which the verb waits, which a client gets fewer of
    dashed: bool = False  # text that comes only after --, so that the title before it needs no quotes
    positive: bool = False  # its verb refuses 0, so no message may offer that
    or_all: bool = False  # `all` may stand in its number's place


Session = Annotated[str, Arg("a session's name", "session", label="NAME")]
SessionOrAll = Annotated[str, Arg("a session's name, or all", "sessions", label="NAME|all")]
AnySession = Annotated[str | None, Arg("a session's name", "sessions", label="NAME")]
Timeout = Annotated[float, Arg("how long to wait", label="SECONDS", waits=True)]
DryRun = Annotated[bool, Arg("show what would happen, and do nothing", rehearses=True)]
Only = Annotated[list[str] | None, Arg("of what it finds, act only on what its dry run showed", hidden=True)]


class Slot(NamedTuple):
    name: str
    arg: Arg
    type: type
    choices: tuple[str, ...]
    flag: str  # empty for an argument
    required: bool
    default: Any

    @property
    def label(self) -> str:
        return self.arg.label or "|".join(self.choices) or self.name.upper()

    def value(self, word: str) -> Any:
        """A typed or spoken word as this slot's type."""
        what, shown = self.flag or self.label, shorten(word, 60)
        if self.choices:
            if word.lower() not in self.choices:
                raise UsageError(f'{self.flag or self.name} takes {listed(self.choices, "or")}, not "{shown}"')
            return word.lower()
        if self.type is list:
            return [part.strip() for part in word.split(",") if part.strip()]
        if self.type not in (int, float):
            return word
        if self.arg.or_all and word.lower() == "all":
            return "all"
        try:
            if 0 <= (number := self.type(word.removeprefix("$"))) < math.inf:
                return number
        except ValueError:
            pass
        least = "above 0" if self.arg.positive else "from 0 up"
        raise UsageError(f'{what} takes a {"whole " if self.type is int else ""}number {least}, not "{shown}"')


@cache
def slots_of(handler: Callable[..., object]) -> dict[str, Slot]:
    code, hints = handler.__code__, handler.__annotations__
    arguments = code.co_varnames[: code.co_argcount]
    defaults = dict(zip(reversed(arguments), reversed(handler.__defaults__ or ()), strict=False))
    defaults |= handler.__kwdefaults__ or {}
    _user, *names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return {name: _slot(name, hints[name], name not in arguments, defaults) for name in names}


def _slot(name: str, annotation: object, is_flag: bool, defaults: Mapping[str, Any]) -> Slot:
    hint, arg = get_args(annotation)
    if type(None) in get_args(hint):
        hint = get_args(hint)[0]
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    flag = "--" + name.rstrip("_").replace("_", "-") if is_flag else ""
    kind = str if choices else get_origin(hint) or hint
    return Slot(name, arg, kind, choices, flag, name not in defaults, defaults.get(name))
