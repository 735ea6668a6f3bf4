"""Which steps need a yes, whatever the way in. Every command loads this, so it imports little."""

from ...base.errors import TessError
from ...sessions.reserved import ALL, REQUEST
from .. import table
from ..plan.yes import Given, Yes
from ..table import Risk, Trait
from ..table.step import Step, deferred, only_reads, risk, target


def needs_yes(step: Step) -> bool:
    """Whether it never runs without a `Yes`. Words that tess is unsure of need one for any change."""
    return is_grave(step) or risk(step) is Risk.APPROVAL


def is_grave(step: Step) -> bool:
    """Whether it waits for a yes even when tess is sure of the words, and its dialog was shown."""
    if only_reads(step):
        return False
    if risk(step) is Risk.HIGH or target(step) == ALL:
        return True
    if asked := request_of(step):
        return asked[2] is Risk.HIGH
    return bool((inner := later_step(step)) and needs_yes(inner))


def always_asks(step: Step) -> bool:
    """Whether typing its exact command on the command line is not yet a yes."""
    if table.verbs()[step.verb].has(Trait.ALWAYS_ASKS) and risk(step) is Risk.HIGH:
        return True
    if asked := request_of(step):
        return asked[2] is Risk.HIGH
    return bool(not only_reads(step) and (inner := later_step(step)) and always_asks(inner))


def asks_when_picked(step: Step) -> bool:
    """Whether a key or a button for it is not yet a yes. One beside a dialog is, for that dialog."""
    return is_grave(step) or (risk(step) is Risk.APPROVAL and not step.slots.get("dialog"))


def finds_targets(step: Step) -> bool:
    return table.verbs()[step.verb].has(Trait.FINDS_TARGETS) and risk(step) is Risk.HIGH


def client_asks(step: Step, *, auto: bool, own: bool) -> bool:
    """Whether a client's call waits for the user. `auto` is the client's right; `own`, that it spawned the sessions."""
    verb = table.verbs()[step.verb]
    if only_reads(step):
        return False
    if risk(step) is Risk.HIGH or later_step(step):  # by then, the client's rights may have ended
        return True
    if verb.has(Trait.RUNS_CODE):
        return True
    if risk(step) is Risk.APPROVAL:  # a yes to a dialog gives a right, which only --auto has
        return not (auto and own)
    return not verb.session_slot and not verb.has(Trait.STARTS)  # a todo, say, reaches agents that are not the client's


def require(step: Step, yes: Yes | None, *, here: bool = True) -> None:
    """Use up the yes, or refuse a step that needs one and lacks it. Another host asks for what an order leaves open."""
    if yes:
        yes.use(step)
    lacking = needs_yes(step) if yes is None else here and yes.given is Given.BY_ORDER and always_asks(step)
    if lacking:
        raise TessError(f"{table.verbs()[step.verb].command} needs a yes, and has none, so nothing was done")
    if yes and here and yes.sessions is not None and not sessions_of(step) <= yes.sessions:
        changed = "the fleet has another session" if target(step) == ALL else f"{target(step)} is another session"
        raise TessError(f"{changed} than when you said yes, so nothing was done")


def sessions_of(step: Step) -> frozenset[str]:
    """The ids of this host's sessions that it would act on now."""
    if not (name := target(step)):
        return frozenset()
    from ...sessions.store import records

    return frozenset(record.id for record in (records.open_sessions() if name == ALL else records.meant_by(name)))


def later_step(step: Step) -> Step | None:
    """The step that it orders for later, if a yes can be given for that now."""
    inner = deferred(step)
    if inner and not only_reads(inner) and table.verbs()[inner.verb].risk is Risk.APPROVAL:
        raise TessError("an approval is for a dialog that you have seen, so it cannot be given in advance")
    return inner


def request_of(step: Step) -> tuple[str, str, Risk] | None:
    """The client, the wording and the risk of the waiting request that it would approve."""
    name = target(step) or ""
    if table.verbs()[step.verb].risk is not Risk.APPROVAL or step.host or not name.lower().startswith(f"{REQUEST}-"):
        return None
    import json

    from ...sessions.rights import receipts

    receipt = receipts.find(receipts.number_in(name) or 0)
    if receipt is None or receipt.state != "pending" or sessions_of(step):
        return None
    call = json.loads(receipt.call)
    of_browser = "browser" in call  # no verb, and only ever asked for because it is risky
    return receipt.identity, receipt.action, Risk.HIGH if of_browser else risk(Step(call["verb"], call["slots"]))
