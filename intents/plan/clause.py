"""What a parser makes of one command in an utterance, before its sessions are resolved."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

NONE = "none"  # must do nothing
TASK = "task"  # a bare coding imperative: tess may offer a session, never start one
CANNOT = "cannot_"  # begins the name of each kind of request that tess knows it cannot meet
ASK = "ask_"  # begins the name of each kind of question about the work
AGAIN = "again"  # the last command once more, or for another session
AGREED = "agreed"  # takes up what tess suggested
SMALL_TALK = "small_talk"
REPORTING = ("status", "pr", "diff", "report", "queue", "spend", "digest", "todo_list")  # verbs that answer a question

SURE = 0.9  # the confidence from which a change runs without a yes
UNSURE = 0.5  # of a reading that a rule casts doubt on


@dataclass(frozen=True)
class Clause:
    verb: str
    mentions: tuple[str, ...] = ()
    """The user's words for each target."""
    slots: Mapping[str, Any] = field(default_factory=dict)
    """Only what was said. A parser gives roles and flags with their words, which `parsers.slots` turns into values."""
    confidence: float = 1.0
    host: str | None = None
    said: str = ""
    """Its whole stretch of the utterance."""
    spared: tuple[str, ...] = ()
    """The words for each session that is left out of the targets."""
    unused: tuple[str, ...] = ()
    """Words that mean something, and that no slot holds."""
    lacking: str = ""
    """Why tess cannot do it."""
    trailing: bool = False
    """It is a condition on the clause before it."""
    rivals: tuple[str, ...] = ()
    """The verbs that the parser thought likeliest, best first."""

    def doubted(self, **fields: Any) -> "Clause":
        """With those fields, and too unsure to run without a yes."""
        return replace(self, confidence=min(self.confidence, UNSURE), **fields)
