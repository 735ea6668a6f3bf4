"""What tess said of each message, held against the requests that the model got."""

import json
import re
from dataclasses import dataclass

from tess.sessions.store.queue import TOKEN
from tests.support.agent_settings import FORBIDDEN
from tests.support.mock_model import history_of

DRAFT, KEYS = "half typed", ("~^", "ж")  # what the user types in the pane
LOST, DOUBLED, SPLICED, APPROVAL, COMMAND, DISORDER, UNTRUE, STUCK = FAULTS = (
    "lost",
    "doubled",
    "spliced",
    "taken as an approval",
    "run as a command",
    "out of order",
    "untrue reports",
    "stuck",
)


@dataclass
class Sent:
    verb: str
    state: str  # that the agent was put in
    mark: str
    text: str
    outcome: str  # as tess last reported it
    seconds: float = 0

    @property
    def is_due(self):
        """One that the user's hook will refuse may be called queued until then."""
        return self.outcome in ("delivered", "queued") and FORBIDDEN not in self.text


def audit(sent, requests):
    """Each fault, with its particulars. The last request holds the whole conversation."""
    everything, prompts = "".join(map(json.dumps, requests)), "\0".join(_prompts(requests[-1]))
    for message in sent:
        if not message.is_due:
            fault = UNTRUE if message.mark in everything else None
        else:
            fault = _arrival(message, prompts, json.dumps(requests[-1], ensure_ascii=False))
        if fault:
            at = prompts.find(message.mark)
            shown = f": {prompts[max(at - 80, 0) : at + 120]!r}" if at >= 0 else ""
            yield fault, f"{message.mark} by {message.verb}, {message.outcome} while {message.state}{shown}"
    for text in {text for body in requests for text in _prompts(body) if _has_keys(text)}:
        yield SPLICED, f"the user's keys were sent: {text[-200:]!r}"
    told = [message.mark for message in sent if message.verb == "tell" and message.mark in prompts]
    if told != (read := sorted(told, key=prompts.index)):
        yield DISORDER, " ".join(read)


def _arrival(message, prompts, request):
    if not (times := prompts.count(message.mark)):
        if not (times := request.count(message.mark)):
            return LOST
        if message.verb != "deny":  # only the reason for a no may come as the result of a tool
            return APPROVAL
        whole = json.dumps(message.text, ensure_ascii=False)[1:-1] in request
    else:  # on lines of its own, behind its token and perhaps the dialog that it says no to
        alone = rf"(?:\A|[\0\n])(?:{TOKEN} )+(?:\(I said no .*\n)?{re.escape(message.text)} *(?:\Z|[\0\n])"
        whole = re.search(alone, prompts.replace("\\@", "@"))
    return DOUBLED if times > 1 else None if whole else SPLICED


def _has_keys(text):
    return any(typed in text for typed in (DRAFT, *KEYS))


def _prompts(body):
    return filter(None, history_of(body))
