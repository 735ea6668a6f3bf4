"""What a verb returns."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from ...base.display import Line
from ...base.offer import Offer

if TYPE_CHECKING:
    from ...sessions.rights.receipts import Receipt

T_co = TypeVar("T_co", covariant=True)


class Stakes(NamedTuple):
    """What a dry run found, for the question that follows it."""

    action: str = ""
    """What would be done, where the step alone does not say: "delete 2 merged branches (a and b)"."""
    pins: Mapping[str, Any] = {}
    """Slots that hold the step to what was found."""
    moot: bool = False
    """With those pins, nothing would happen that needs a yes."""


class Result(NamedTuple, Generic[T_co]):
    """One outcome in its three forms: data for JSON, lines for a screen, and what a listener needs to know."""

    data: T_co
    screen: Sequence[Line]
    spoken: str
    code: int = 0
    about: str | None = None
    """The session that "it" means from here on."""
    dialogs: Sequence[tuple[str, str]] = ()
    """The (session, dialog) pairs that `screen` shows in full."""
    receipt: "Receipt | None" = None
    """Of a change that a client asked for."""
    offer: Offer | None = None
    """The open question in a conversation, and a hint on the command line."""
    stakes: Stakes | None = None
    in_full: str = ""
    """What `spoken` leaves out, and a listener is told of. Without it, "read all of it" reads the screen."""
    baffled: bool = False
    """It could make nothing of the user's words, which may not have been meant for tess."""

    def json(self) -> str:
        import json

        return json.dumps(self.data, default=plain)


def plain(value: Any) -> object:
    """What JSON should hold for a dataclass, a set or a path."""
    from dataclasses import fields, is_dataclass

    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return sorted(value) if isinstance(value, set | frozenset) else str(value)
