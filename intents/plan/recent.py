"""What was lately said, shown and done, for words that lean on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...sessions.row import Row
from ..table.step import Step


@dataclass(frozen=True)
class Recent:
    addressed: str | None = None
    """The session that the user last spoke of, whatever news has come since."""
    before: str | None = None
    """The one that they spoke of before that."""
    group: tuple[str, ...] = ()
    """The sessions that were last listed or named together, in that order."""
    shortlist: tuple[str, ...] = ()
    """The sessions that tess last listed, of which the user may take one and then "the rest"."""
    todos: tuple[str, ...] = ()
    """The ids of the todos that were last listed, in that order."""
    command: tuple[Step, ...] = ()
    """The steps that last ran, or that tess is asking about."""
    message: Step | None = None
    """The last `tell`."""
    suggested: Step | None = None
    """What tess last offered, whether or not it could wait for a reply."""
    refused: str = ""
    """The last utterance, if tess turned it down."""
    awaited: Row | None = None
    """The session whose turn ended with a question that was just put to the user."""
    listed: Mapping[str, str] = field(default_factory=dict)
    """The dialogs whose options were shown last."""
    just_listed: Mapping[str, str] = field(default_factory=dict)
    """Those of them that the user has said nothing after."""
