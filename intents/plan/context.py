"""What an utterance is understood against."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...sessions.row import Row
from ...sessions.system import hosts
from .clause import Clause
from .recent import Recent

Readings = dict[Hashable, list[Clause]]


@dataclass(frozen=True)
class Context:
    fleet: Callable[[], Sequence[Row]]
    """Called only when a session matters, since looking at the fleet costs more than most commands."""
    features: Callable[[], Sequence[str]] = tuple
    """The features, which some verbs take in a session's place."""
    closed: Callable[[], Sequence[Row]] = tuple
    """The sessions that were torn down, the last first."""
    last: str | None = None
    topic: str | None = None
    """The session that the user was talking about, when news made `last` another."""
    recent: Recent = field(default_factory=Recent)
    orders: Callable[[], Mapping[int, str]] | None = None
    """The standing orders that wait, in words, by number and oldest first. None where they are not known."""
    todos: Callable[[], Mapping[str, str]] = dict
    """The text of each open todo, by its id."""
    shown: Mapping[str, str] = field(default_factory=dict)
    """The dialog of each session that was last shown or read out."""
    nicknames: Mapping[str, str] = field(default_factory=dict)
    spoken: bool = False
    doubtful: bool = False
    readings: Readings = field(default_factory=dict)
    """What the embedded model made of a sentence, which hands-free previews several times before it is taken."""
    may_name: Callable[[Collection[str]], bool] = bool
    """False if none of these words is a session's name, where that is known without looking at the fleet."""

    @property
    def rows(self) -> Sequence[Row]:
        return self.fleet()

    def on(self, host: str | None) -> "Context":
        """Narrowed to the sessions of one host, under their names there."""
        if not host:
            return self
        name = known.name if (known := hosts.find(host)) else host
        rows = [replace(row, name=row.name.partition("@")[0]) for row in self.rows if row.host == name]
        return replace(self, fleet=lambda: rows)

    def row(self, name: str | None) -> Row | None:
        return next((row for row in self.rows if row.name == name), None) if name else None
