"""`tess ask`: a conversation of one utterance, and the replies that it takes to settle it."""

from collections.abc import Sequence
from dataclasses import replace

from ..base.display import Span, failed
from ..base.errors import TessError, UsageError
from ..base.text import shorten
from ..base.user import User
from ..base.words import words_of
from ..intents.dialogue import pipeline
from ..intents.dialogue.pipeline import Parser
from ..intents.language import replies
from ..intents.plan.plan import Outcome, Plan
from ..intents.table.command_line import CONSENT_FLAGS
from ..sessions.system import pure_calls, warm
from .conversation import Conversation, Turn, live_context
from .ui import visit
from .ui.terminal import Terminal

NO_COMMAND = "is neither a command nor a question that tess knows, so nothing was done; see tess help"


def ask(
    user: User,
    text: str,
    parser: Parser | None,
    *,
    spoken: bool = False,
    doubtful: bool = False,
    trailing: Sequence[str] = (),
    unnamed: bool = False,
) -> Turn:
    """`trailing` are the consent flags that followed unquoted words. `unnamed`: the words stood in for a command."""
    if not text.strip():
        raise UsageError('ask needs WORDS, as in tess ask "who is blocked?"')
    with pure_calls.one_shot():
        if trailing:
            user, text = _with_trailing(user, text, trailing, parser)
        conversation = Conversation(user, parser=parser)
        plan = conversation.understand(text, live_context(spoken=spoken, doubtful=doubtful))
    if plan.question:
        warm.need_own_process()
    visit.admit(plan.due)
    lost = plan.outcome is Outcome.ANSWER and not (plan.remark or plan.asks or replies.is_question(text))
    if lost and (unnamed or _in_advance(user)):
        raise TessError(f'"{shorten(text, 60)}" {NO_COMMAND}')
    asked = bool(plan.question)
    while plan.question:
        user.show(*plan.screen)
        plan = conversation.understand(_reply(user, plan), live_context())
    turn = conversation.carry_out(plan, [])
    conversation.cancel()  # a question that was answered with an aside
    last = turn.results[-1] if turn.results else None
    if last and last.offer:
        conversation.offer(last.offer, answerable=False)
    if lost and last and not (last.data["sources"] or last.data["facts"]):
        user.show(failed(f'"{shorten(text, 60)}" {NO_COMMAND}'))
        return replace(turn, code=1)
    return replace(turn, code=1) if asked and not plan.due else turn


def load_ahead() -> None:
    pipeline.warm("embedded")


def _with_trailing(user: User, text: str, trailing: Sequence[str], parser: Parser | None) -> tuple[User, str]:
    """They are flags after "kill the billing one", and words after "remind me to run npm init"."""
    plan = Conversation(user, parser=parser).preview(text)
    texts = [
        words_of(str(draft.step.slots[name]))
        for draft in plan.drafts
        for name, slot in draft.verb.slots.items()
        if slot.arg.kind in ("text", "rest") and draft.step.slots.get(name)
    ]
    given = " ".join(trailing)
    asks = plan.asks or (plan.outcome is Outcome.ANSWER and replies.is_question(text))
    if asks or any(words_of(text)[-len(words) :] == words for words in texts):
        user.show(Span(f"{given} is read as part of the text; before the words, it answers tess", "dim"))
        return user, f"{text} {given}"
    if plan.outcome is Outcome.CONFIRM and not plan.sure:
        user.show(Span(f"{given} may be part of words that tess is unsure of; before them, it answers tess", "dim"))
        return user, text
    flags = frozenset(CONSENT_FLAGS.get(word, word) for word in trailing)
    return (Terminal(user.flags | flags) if isinstance(user, Terminal) else user), text


def _in_advance(user: User) -> bool:
    return isinstance(user, Terminal) and "--yes" in user.flags


def _reply(user: User, plan: Plan) -> str:
    """On a terminal it may be more than yes or no: "no, I meant billing"."""
    confirming = plan.outcome is Outcome.CONFIRM
    answered = confirming and _in_advance(user) and not plan.unused
    if isinstance(user, Terminal) and user.interactive and not answered:
        return user.ask(f"{plan.question} [y/N]" if confirming else plan.question) or "never mind"
    if not confirming:
        raise TessError(f"{plan.question} There is no terminal to ask on; say it in full")
    if plan.unused and isinstance(user, Terminal):
        raise TessError(f"{plan.question} That leaves words out, so --yes does not answer; give the exact command")
    return "yes" if user.confirm(plan.question) else "never mind"
