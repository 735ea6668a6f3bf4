"""A session's pull request, as its row shows it. Nothing in it was written by a commenter."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ..base.text import count


@dataclass(frozen=True)
class Pull:
    number: int = 0
    url: str = ""
    state: str = "open"
    """`open`, `draft`, `merged` or `closed`."""
    head: str = ""
    checks: str = ""
    """`passed`, `failed` or `pending`; empty when it has none."""
    failed: tuple[str, ...] = ()
    """The failing tests where a log names them, and otherwise the checks."""
    review: str = ""
    """`approved`, `changes-requested` or `required`."""
    comments: int = 0
    """The open ones that the agent has not had."""
    outside_comments: int = 0
    """The same, by people who cannot write to the repository."""
    last_comment: str = ""
    conflict: bool = False

    @staticmethod
    def of(values: Mapping[str, Any]) -> "Pull":
        """From JSON, which another version of tess may have written."""
        known = {field.name: values[field.name] for field in fields(Pull) if field.name in values}
        known["failed"] = tuple(known.get("failed", ()))
        return Pull(**known)

    @property
    def is_open(self) -> bool:
        return self.state in ("open", "draft")

    @property
    def words(self) -> str:
        """`#12 checks failed · 2 comments`."""
        comments = self.comments + self.outside_comments
        facts = (
            "draft" * (self.state == "draft"),
            f"checks {self.checks}" * bool(self.checks),
            "review required" if self.review == "required" else self.review.replace("-", " "),
            count(comments, "comment") * bool(comments),
            "conflict" * self.conflict,
        )
        return f"#{self.number} {(self.is_open and ' · '.join(filter(None, facts))) or self.state}"
