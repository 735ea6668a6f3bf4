"""What tess holds that bears on a question: live sessions' last words, and passages from the index."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...base.text import shorten
from ...models.common_words import starts, telling, word_set
from ...personal import todos
from ..store import records
from . import choices, index, reports
from .index import Hit, backlog, passages
from .index.passages import Speaker
from .readers import DOCUMENTS
from .search.query import Search

MAX_LIVE = MAX_TODOS = MAX_PAST = 3
LAST_MESSAGES, MESSAGE_CHARACTERS = 2, 1500
# A passage bears on a question when it has this share of its words and is this near in meaning, for any one pair.
BARS = ((0.7, 0.38), (0.42, 0.54), (0.25, 0.64))
KEYWORDS_ALONE = 0.55
READ_SECONDS = 2
# Words that ask about the past and are not what is asked about.
_ASKING = word_set(
    "already anyone anybody anything end ever find found happen happened know remember remind said say tell"
)
_SPEAKERS = {Speaker.USER: "User", Speaker.AGENT: "Agent", Speaker.HEADING: "Summary", Speaker.DEEDS: "It did"}
_ABOUT_TODOS = "todo todos list item open left done fix fixed finished"
_SMALL_TALK = word_set(
    "bye cool fine good great hello hey hi look looks lot mind morning never nice right sorry sure tess thank time"
)


@dataclass(frozen=True)
class Evidence:
    kind: str
    """"live", an agent's name for a past session, "note" or "todo"."""
    id: str
    label: str
    """Names the source for the user."""
    passage: str
    """What is shown."""
    context: str
    """What a model may read: the passage and what surrounds it."""


def live(names: Sequence[str]) -> list[Evidence]:
    found = []
    for record in map(records.get, names[:MAX_LIVE]):
        if said := [text[:MESSAGE_CHARACTERS] for text in reports.last_messages(record, LAST_MESSAGES)]:
            context = "\n".join([f"Its task: {shorten(record.task, 300)}", *(f"It said: {text}" for text in said)])
            label = f"{record.name} ({record.agent}), its last message"
            found.append(Evidence("live", record.reported.conversation, label, shorten(said[-1], 600), context))
    return found


def stored(question: str) -> list[Evidence]:
    """From todos, past sessions and notes. Nothing, rather than the least bad, when none is about the question."""
    if not set(telling(question)) - _ASKING - _SMALL_TALK:
        return []
    subject = " ".join(word for word in question.split() if word.lower().strip("?.,!") not in _ASKING)
    with index.mending():
        return _todos(subject) + _indexed(subject)


def _todos(subject: str) -> list[Evidence]:
    """Those that have at least half of the question's words."""
    asked = starts(subject) - starts(_ABOUT_TODOS)
    shared = [(len(asked & starts(f"{todo.text} {todo.project or ''}")), todo) for todo in todos.everything()]
    best = [todo for count, todo in sorted(shared, key=lambda pair: -pair[0]) if count and count * 2 >= len(asked)]
    texts = ((todo, f"{'Done' if todo.done else 'Still to do'}: {todo.text}") for todo in best[:MAX_TODOS])
    return [Evidence("todo", todo.id, f"todo {todo.id}", shorten(text, 400), text) for todo, text in texts]


def _indexed(subject: str) -> list[Evidence]:
    backlog.prepare(DOCUMENTS, READ_SECONDS)
    return [_evidence(hit) for hit in filter(_bears, Search(DOCUMENTS).find(subject, 2 * MAX_PAST))][:MAX_PAST]


def _bears(hit: Hit) -> bool:
    if not hit.passage:  # the question only said when or where, as in "what did we do yesterday?"
        return not hit.words and not hit.likeness
    if not hit.likeness:
        return hit.covered >= KEYWORDS_ALONE
    return any(hit.covered >= share and hit.likeness >= near for share, near in BARS)


def _evidence(hit: Hit) -> Evidence:
    document = hit.document
    where = document.dir.rpartition("/")[2]
    label = f"{document.summary} ({', '.join(filter(None, (document.kind, where, choices.ago(document.updated))))})"
    texts = index.around(hit.passage) if hit.passage else []
    texts += [last for last in index.last(document.id) if last not in texts]
    context = "\n".join(f"{_SPEAKERS[passages.speaker(id)]}: {text}" for id, text in texts)
    return Evidence(document.kind, document.key, label, choices.excerpt(hit, 400), context)
