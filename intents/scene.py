"""What an utterance is understood against."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ..sessions.session import Row


@dataclass(frozen=True)
class Scene:
    fleet: Callable[[], Sequence[Row]]
    """Called only when a session matters, since looking at the fleet costs more than most commands."""
    features: Callable[[], Sequence[str]] = tuple
    """The features, which some verbs take in a session's place."""
    last: str | None = None
    last_contested: bool = False
    """News made `last` what it is, while the user was talking about another session."""
    shown: Mapping[str, str] = field(default_factory=dict)
    """The dialog of each session that was last shown or read out."""
    nicknames: Mapping[str, str] = field(default_factory=dict)
    spoken: bool = False
    doubtful: bool = False

    @property
    def rows(self) -> Sequence[Row]:
        return self.fleet()

    def row(self, name: str | None) -> Row | None:
        return next((row for row in self.rows if row.name == name), None) if name else None
