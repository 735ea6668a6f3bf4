"""Questions that are no command. Answering only ever reads."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from ....base.display import Line, Span
from ....base.text import shorten
from ....base.user import User
from ...table import Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg

if TYPE_CHECKING:
    from ....sessions.history.evidence import Evidence

NOTHING = "tess cannot answer that: it found nothing about it in your sessions, todos or notes."
CAN_TELL = "It can tell what your agents ask, change and cost, and how their tests and pull requests stand."


@verb(
    "answer",
    "answer a question from the fleet, past sessions, todos and notes",
    Risk.READ,
    "history",
    examples=(
        "did we ever {text}",
        "what did we decide about {text}",
        "how did we solve {text}",
        "what happened with {text}",
        "have we looked at {text} before",
        "what was the cause of {text}",
    ),
    traits=Trait.FOR_AGENTS | Trait.WARM,
)
def answer(
    user: User,
    text: Annotated[str, Arg("the question", "text", label="QUESTION")],
    *,
    last: Annotated[str | None, Arg("the session that `it` means", hidden=True)] = None,
    group: Annotated[list[str] | None, Arg("the sessions that `those` means", hidden=True)] = None,
) -> Result[dict[str, Any]]:
    from ....sessions.history import evidence
    from ....sessions.history.index import backlog
    from ... import facts
    from ...language.aloud import gist

    context = facts.context_of(last, group or ())
    known = facts.of(user, text, context)
    stored = [] if known.result else evidence.stored(text)
    if exact := known.result or (None if stored else facts.last_resort(text, known.sessions, context)):
        return exact._replace(data={"answer": exact.spoken, "facts": exact.data, "sources": []})
    if not stored:
        said, unread = f"{known.lacking} {NOTHING}".strip(), backlog.unread()
        screen: list[Line] = [said, *([] if known.lacking else [CAN_TELL]), *([Span(unread, "dim")] if unread else [])]
        return Result({"answer": said, "facts": None, "sources": []}, screen, said, baffled=True)
    live = [name for name in known.sessions if context.row(name)]
    found = [*evidence.live(live), *stored]
    written = _write(user, text, found)
    said = written or f"From {found[0].label}: {found[0].passage}"
    sources = [{"kind": each.kind, "id": each.id, "label": each.label, "passage": each.passage} for each in found]
    data = {"answer": said, "facts": None, "sources": sources}
    about = live[0] if len(live) == 1 else None
    return Result(data, _sources(found), written or gist.of(said), about=about, in_full="" if written else said)


def _write(user: User, question: str, found: "Sequence[Evidence]") -> str:
    """Stream the model's answer. Without a model there is none, and the passages stand alone."""
    from ....models.llm import ollama
    from ....sessions.history import answers

    if ollama.problem(answers.TIER):
        return ""
    written = ""
    try:
        for piece in answers.stream(question, found):
            user.stream(piece)
            written += piece
    except ollama.Failed as failure:
        user.show(*[""] * bool(written), Span(str(failure), "warn"))
        return ""
    user.stream("\n\n")
    return written.strip()


def _sources(found: "Sequence[Evidence]") -> list[Line]:
    lines: list[Line] = []
    for number, each in enumerate(found, 1):
        lines.append([Span(f"[{number}] ", "accent"), Span(shorten(each.label, 240), "bold")])
        lines += [f"    {each.passage}"] if each.passage else []
    return lines
