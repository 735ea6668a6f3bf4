"""What came of tearing a session down."""

from typing import TYPE_CHECKING

from ...base.display import Line, Span, done
from ...base.text import listed

if TYPE_CHECKING:
    from ...sessions.shipping.teardown import Teardown


def torn_down(outcome: "Teardown") -> list[Line]:
    steps = [f"stopped {listed(outcome.stopped)}"] if outcome.stopped else []
    steps += [f"removed {outcome.removed}"] if outcome.removed else []
    lines = [done(f"done {outcome.name}", listed(steps))]
    if outcome.holds:
        lines.append(f"  kept {listed(outcome.holds)}; tess reopen {outcome.name} brings it all back")
    if outcome.staying:
        lines.append(Span(f"  the worktree stays for {listed(outcome.staying)}", "dim"))
    return lines
