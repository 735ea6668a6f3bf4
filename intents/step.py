"""One call of a verb, and the one place that runs it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..base.user import User
from . import table
from .result import Result


@dataclass(frozen=True)
class Step:
    """A verb's name and the slots that were given, without defaults."""

    verb: str
    slots: Mapping[str, Any]
    host: str | None = None

    def run(self, user: User) -> Result[Any]:
        return table.verbs()[self.verb].handler(user, **self.slots)
