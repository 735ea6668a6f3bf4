"""Handing a goal to a lead agent, and taking command back."""

from typing import Annotated, Any

from ....base.display import Span, done
from ....base.errors import UsageError
from ....base.text import listed
from ....base.user import User
from ...table import Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg, DryRun

OFF = "off"


@verb(
    "orchestrate",
    "start a lead agent that splits a goal among workers and steers them; off takes command back",
    Risk.HIGH,
    "fleet",
    traits=Trait.USER_ONLY,
    examples=(
        "orchestrate {text}",
        "start a lead to {text}",
        "hand {text} to a lead",
        "put a lead in charge of {text}",
        "orchestrate a team to {text}",
        "stop orchestrating = orchestrate off",
        "take command back = orchestrate off",
        "take back command = orchestrate off",
        "dismiss the lead = orchestrate off",
    ),
)
def orchestrate(
    user: User,
    text: Annotated[str, Arg("the goal", "text", label="GOAL|off")],
    *,
    agent: Annotated[str, Arg("the agent that leads", "agent")] = "",
    model: Annotated[str, Arg("the lead's model")] = "",
    effort: Annotated[str, Arg("how hard the model thinks, such as low or high")] = "",
    budget: Annotated[float | None, Arg("the dollars that the lead and its workers share", label="USD")] = None,
    auto: Annotated[bool, Arg("let it act and approve without asking, and pass that on; shipping still asks")] = False,
    readonly: Annotated[bool, Arg("let neither it nor its workers change anything")] = False,
    can_deploy: Annotated[bool, Arg("let it run deploy commands, and pass that on")] = False,
    dry_run: DryRun = False,
) -> Result[Any]:
    from ....sessions.rights import callers, receipts
    from ....sessions.spec import Spec
    from ....sessions.teams import lead
    from ...render import spawns

    if not text.strip():
        raise UsageError('orchestrate needs a goal, as in tess orchestrate "move the API to cursor paging"')
    if not dry_run:
        callers.require_user("start or dismiss a lead")
    if text.strip().lower() == OFF:
        return _off(dry_run)
    wanted = Spec(
        "", agent, text, model=model, effort=effort, budget=budget, auto=auto, readonly=readonly, can_deploy=can_deploy
    )
    spec = lead.plan(wanted)
    if dry_run:
        return spawns.planned([spec])
    result = spawns.spawned([spec], [lead.start(user, spec)])
    receipts.add(spec.owner, f'orchestrate "{text}"', "done", result.spoken, by_user=True)
    hint = Span(f"  tess report {spec.name} shows its report; tess orchestrate off takes command back", "dim")
    return Result(result.data, [*result.screen, hint], result.spoken, result.code, result.about, result.dialogs)


def _off(dry_run: bool) -> Result[Any]:
    from ....sessions.rights import identities, receipts
    from ....sessions.teams import lead

    leading = [identity for identity, _ in lead.current()]
    names, left = (
        [identity.name for identity in leading],
        [worker.name for identity in leading for worker in identities.workers(identity)],
    )
    data, remain = {"leads": names, "sessions": left}, f"; you now steer {listed(left)}" if left else ""
    if not names:
        return Result(data, ["no lead is running"], "No lead is running.")
    if dry_run:
        return Result(data, [f"would stop {listed(names)}"], f"That would stop {listed(names)}.")
    for name in names:
        receipts.add(name, "orchestrate off", "done", by_user=True)
    lead.dismiss()
    return Result(data, [done("orchestrate off", f"{listed(names)} is stopped{remain}")], "You are in command again.")
