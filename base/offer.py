"""A next step that tess proposes. It is plain data, so that any layer can attach one to a result or to news."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Offer(NamedTuple):
    """`Offer("Interrupt it?", "interrupt", {"session": "login"})`. A yes runs exactly that verb with those slots."""

    question: str
    verb: str
    slots: Mapping[str, Any]
    host: str | None = None
