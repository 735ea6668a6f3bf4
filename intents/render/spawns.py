"""What came of starting sessions, or would."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...base.display import Line, Span, columns, done, failed
from ...base.errors import TessError
from ...base.text import listed, sentence, shorten
from ...sessions.state import Need
from ..table.result import Result

if TYPE_CHECKING:
    from ...sessions.row import Row
    from ...sessions.spec import Spec

BLOCKED = 2  # the exit status, as of `wait`


def planned(specs: "Sequence[Spec]") -> Result[list[dict[str, object]]]:
    from ...sessions.launch import workplace

    plans: list[dict[str, object]] = []
    lines: list[Line] = []
    for spec in specs:
        place = workplace.plan(spec.feature, spec.repos, spec.base, spec.cwd)
        flags = ("role", "model", "effort", "tag", "budget", "auto", "readonly", "can_deploy", "browser")
        plan = {"dir": str(place.dir), "branch": place.branch} | {key: getattr(spec, key) for key in (*flags, "task")}
        plans.append({"name": spec.name, "agent": spec.agent, **plan})
        facts = ((Span(key, "dim"), "yes" if v is True else shorten(str(v), 200)) for key, v in plan.items() if v)
        lines += [f"would spawn {spec.name} ({spec.agent})", *columns(facts, "  ")]
    return Result(plans, lines, f"That would start {listed(spec.name for spec in specs)}.")


def spawned(specs: "Sequence[Spec]", outcomes: "Sequence[Row | TessError]") -> "Result[list[Row]]":
    from ...sessions import agents
    from ...sessions.agents import versions
    from .receipts import ECHOED_CHARACTERS
    from .rows import MAX_SPOKEN, asking, whole_dialogs

    rows = [row for row in outcomes if not isinstance(row, TessError)]
    held = [row for row in rows if (row.dialog and not row.turns) or row.needs in (Need.SIGN_IN, Need.LIMIT)]
    lines: list[Line] = []
    for spec, row in zip(specs, outcomes, strict=True):
        if isinstance(row, TessError):
            lines.append(failed(f"spawn {spec.name}: {row}"))
        elif row in held:
            lines += [[Span("● ", "warn"), f"{row.name} ({row.agent}) is blocked before its task"], *asking(row)]
        else:
            lines.append(done(f"spawn {row.name} ({row.agent})", shorten(row.task, 80) or row.dir))
        adapter = agents.get(spec.agent)
        if adapter.converses and "deploy" not in adapter.abilities and not spec.can_deploy:
            lines.append(
                Span(f"  tess stops {spec.agent}'s deploy commands only where they go through the PATH", "dim")
            )
    started = dict.fromkeys(row.agent for row in rows)
    lines += [Span(f"  {concern}", "warn") for name in started if (concern := versions.concern(agents.get(name)))]
    running = [row.name for row in rows if row not in held]
    said = [f"Started {listed(running)}."] * bool(running)
    if running and len(specs) == 1 and rows[0].task:
        said.append(f"Its task: {sentence(rows[0].task, ECHOED_CHARACTERS)}")
    said += [f"{row.name} is blocked before its task: it {sentence(row.detail, MAX_SPOKEN)}" for row in held]
    for spec, error in zip(specs, outcomes, strict=True):
        said += [f"{spec.name} did not start: {sentence(str(error), MAX_SPOKEN)}"] * isinstance(error, TessError)
    code = 1 if len(rows) < len(specs) else BLOCKED if held else 0
    about = rows[0].name if len(rows) == 1 else None
    return Result(rows, lines, " ".join(said) or "Nothing started.", code, about, whole_dialogs(held))
