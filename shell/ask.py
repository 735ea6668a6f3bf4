"""`tess ask`: a conversation of one utterance, and the replies that it takes to settle it."""

from dataclasses import replace

from ..base.errors import TessError, UsageError
from ..base.user import User
from ..intents.dialogue.pipeline import Parser
from ..intents.plan.plan import Outcome
from ..sessions.system import pure_calls
from .conversation import Conversation, Turn, live_context
from .ui.terminal import Terminal


def ask(user: User, text: str, parser: Parser | None, *, spoken: bool = False, doubtful: bool = False) -> Turn:
    if not text.strip():
        raise UsageError('ask needs WORDS, as in tess ask "who is blocked?"')
    conversation = Conversation(user, parser=parser)
    with pure_calls.one_shot():
        plan = conversation.understand(text, live_context(spoken=spoken, doubtful=doubtful))
    asked = bool(plan.question)
    while plan.question:
        plan = conversation.understand(_reply(user, plan.question, plan.outcome), live_context())
    turn = conversation.carry_out(plan, [])
    return replace(turn, code=1) if asked and not plan.due else turn


def _reply(user: User, question: str, outcome: Outcome) -> str:
    """On a terminal it may be more than yes or no: "no, I meant billing"."""
    confirming = outcome is Outcome.CONFIRM
    if isinstance(user, Terminal) and user.interactive and not (confirming and "--yes" in user.flags):
        return user.ask(f"{question} [y/N]" if confirming else question) or "never mind"
    if not confirming:
        raise TessError(f"{question} There is no terminal to ask on; say it in full")
    return "yes" if user.confirm(question) else "never mind"
