"""Checking the set-up, and the line that tess gives to a status bar."""

from typing import TYPE_CHECKING, Annotated

from ...base.display import Span, columns
from ...base.text import listed
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg

if TYPE_CHECKING:
    from ..admin.doctor import Finding

MARKS = {"ok": Span("✓", "good"), "fixed": Span("✓", "good"), "warning": Span("·", "warn"), "error": Span("✗", "bad")}


@verb(
    "doctor",
    "check git, tmux, gh, agents, ollama, models, microphone and the store",
    Risk.READ,
    "upkeep",
    examples=("check the setup", "check my installation", "run the doctor", "is tess set up right", "run diagnostics"),
    traits=Trait.FOR_AGENTS,
    risk_for=lambda slots: Risk.HIGH if slots.get("fix") else None,
)
def doctor(
    user: User,
    *,
    fix: Annotated[bool, Arg("make the safe repairs, and add tess's block to ~/.tmux.conf", user_only=True)] = False,
) -> "Result[list[Finding]]":
    from ..admin import doctor

    findings = doctor.examine(user, fix)
    rows = [(MARKS[f.state], f.name, Span(f.detail, "dim" if f.state == "ok" else "plain")) for f in findings]
    broken = [finding.name for finding in findings if finding.state == "error"]
    spoken = f"Something is wrong with {listed(broken)}." if broken else "All that tess needs is there."
    spoken += "".join(f" {f.name}: {f.detail.rstrip('.')}." for f in findings if f.state == "error")
    if lacking := [finding.name for finding in findings if finding.state == "warning"]:
        spoken += f" There are warnings about {listed(lacking)}."
    return Result(findings, columns(rows), spoken, code=1 if broken else 0)


@verb(
    "tally",
    "the fleet in one line, for a status bar",
    Risk.READ,
    "fleet",
    reach=Reach.REPL,
    traits=Trait.FOR_AGENTS | Trait.WARM,
)
def tally(user: User) -> Result[dict[str, int]]:
    from ...sessions.fleet import snapshot
    from ...sessions.state import State
    from .. import news

    rows = snapshot.take()
    return Result({state.value: sum(row.state is state for row in rows) for state in State}, [news.tally(rows)], "")
