"""Running a step on another host. That host's tess does the work, and its questions are asked here.

After the request, each message from it is `[kind, *values]`. `shell/relay.py` is the other end.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...base.display import Line, Span
from ...base.errors import TessError, UsageError
from ...base.offer import Offer
from ...base.user import User
from ...sessions.system import ssh
from ...sessions.system.git import layout
from ...sessions.system.hosts import Host
from .. import table
from ..plan.yes import Given, Yes
from ..policy import rules
from ..table import Risk, Trait, Verb
from ..table.result import Result
from ..table.step import Step
from . import clients

FLEET = "(fleet)"  # asks for every row in place of a verb, and so is never met with a question
_QUESTIONS = ("confirm", "choose", "piped", "hand_over")


def run(user: User, step: Step, yes: Yes | None, host: Host) -> Result[Any]:
    verb = table.verbs()[step.verb]
    if verb.has(Trait.THIS_HOST):
        raise UsageError(f"{verb.command} runs on this machine only; leave the host out")
    clients.check_remote(verb, step.slots)
    rules.require(step, yes, here=False)
    agreed = yes is not None and yes.given is Given.BY_REPLY
    slots, text = _with_file_read(user, verb, dict(step.slots))
    with ssh.link(host) as link:
        link.send(request(verb.name, slots, agreed=agreed, interactive=user.interactive, folders=_folders()))
        try:
            while (message := link.receive(None))[0] not in ("result", "error"):
                if message[0] in _QUESTIONS:
                    link.send(_answer(user, host, message, text))
                elif message[0] == "show":
                    user.show(*_lines(message[1]))
                else:
                    user.stream(message[1])
        except ssh.Unreachable as lost:
            step_after = f"see whether {verb.command} happened before you repeat it"
            raise TessError(f"lost {host.name} ({lost.reason}); {step_after}") from None
    outcome = result(message, host)
    if verb.risk is Risk.READ or not outcome.screen:
        return outcome
    # The commands that it suggests are that host's.
    return outcome._replace(screen=[*outcome.screen, Span(f"  on {host.name} (--host {host.name})", "dim")])


def request(
    verb: str, slots: dict[str, Any], *, agreed: bool = False, interactive: bool = False, folders: Sequence[str] = ()
) -> dict[str, Any]:
    """`agreed`: the user was asked about this very step, and said yes. Without it, the step is a typed command."""
    return {"verb": verb, "slots": slots, "agreed": agreed, "interactive": interactive, "folders": folders}


def result(message: list[Any], host: Host) -> Result[Any]:
    """Its last message as a result, or as the error that it reports."""
    kind, sent = message
    if kind == "error":
        raise TessError(f"on {host.name}: {sent['message']}", sent["code"])
    spoken = sent["spoken"] and f"On {host.name}: {sent['spoken']}"
    dialogs = [(name, dialog) for name, dialog in sent["dialogs"]]
    outcome = Result(sent["data"], _lines(sent["screen"]), spoken, sent["code"], sent["about"], dialogs)
    return outcome._replace(offer=_offer(sent.get("offer"), host), in_full=sent.get("in_full", ""))


def _offer(sent: list[Any] | None, host: Host) -> Offer | None:
    """Its offer is for a step there, and counts only if this tess knows that step."""
    if not sent or (verb := table.verbs().get(sent[1])) is None or sent[2].keys() - verb.slots.keys():
        return None
    return Offer(f"On {host.name}: {sent[0]}", verb.name, sent[2], host.name)


def _answer(user: User, host: Host, message: list[Any], text: str | None) -> dict[str, Any]:
    """A question that cannot be asked here fails there, where the verb knows what to make of it."""
    try:
        match message:
            case ["confirm", question, flag]:
                return {"value": user.confirm(f"On {host.name}: {question}", flag)}
            case ["choose", question, options]:
                return {"value": user.choose(question, options)}
            case ["hand_over", ticket] if ticket.isalnum():
                return {"value": user.hand_over(ssh.command(host, ticket, user.interactive))}
            case _:
                return {"value": user.piped() if text is None else text}
    except TessError as error:
        return {"message": str(error).removeprefix(f"On {host.name}: "), "code": error.code}


def _with_file_read(user: User, verb: Verb, slots: dict[str, Any]) -> tuple[dict[str, Any], str | None]:
    """A task or team file is on this machine, so it goes as the verb's standard input."""
    from ..table.inputs import read_file

    if slots.get("file") and verb.slots["file"].arg.kind == "path":
        return slots | {"file": "-"}, read_file(user, slots["file"])
    return slots, None


def _folders() -> list[str]:
    """Where to work there: this folder or its repository, from the home, or else the repository's bare name."""
    here, home = Path.cwd(), Path.home().resolve()
    checkout = layout.around(here)
    places = [here, checkout.project] if checkout else [here]
    under_home = [str(place.relative_to(home)) for place in places if place.is_relative_to(home)]
    return [*under_home, *([checkout.project.name] if checkout else [])]


def _lines(sent: list[list[list[Any]]]) -> list[Line]:
    return [[Span(*span) for span in line] for line in sent]
