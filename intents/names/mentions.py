"""Whether some words name a session and say nothing more, for the parsers that have no tagger to tell them."""

from collections.abc import Iterator, Sequence

from ...base.words import Word, split_words, words_of
from ...sessions.reserved import ALL
from ...sessions.row import Row
from ..language import phonetics, replies
from ..language.vocabulary import meanings
from ..plan.context import Context
from . import closed, resolve

LONGEST = 6  # words
NEAR = 0.8


def is_mention(text: str, context: Context, among: Sequence[Row] | None = None) -> bool:
    said = words_of(text)
    if not 0 < len(said) <= LONGEST:
        return False
    if said in replies.forms("pronouns") | replies.forms("everyone"):
        return True
    if said[0] in ("the", "that") and said[-1] == "one" and len(said) in (3, 4):
        return True
    content = phonetics.parts(" ".join(replies.content(text)))
    known = [_vocabulary(row, context) for row in (context.rows if among is None else among)]
    known += [phonetics.parts(feature) for feature in (context.features() if among is None else ())]
    return bool(content) and any(_covers(vocabulary, content) for vocabulary in known)


def named(text: str, context: Context, among: Sequence[Row] | None = None) -> resolve.Resolution | None:
    """Who a short answer means; None when it is more than a mention."""
    if not is_mention(text, context, among):
        return None
    if words_of(text) in replies.forms("everyone"):
        return resolve.Resolution((ALL,) if among is None else tuple(row.name for row in among), (), False)
    return resolve.resolve(text, context.rows if among is None else among, context.last, context.nicknames)


def spelled(text: str, context: Context) -> Row | None:
    """The session whose whole name or nickname the words are, with or without its hyphens."""
    names = {**context.nicknames, **{row.name: row.name for row in context.rows}}
    meant = {name for spelling, name in names.items() if phonetics.parts(spelling) == phonetics.parts(text)}
    return context.row(meant.pop()) if len(meant) == 1 else None


def find(text: str, context: Context) -> list[tuple[int, int]]:
    """Where a sentence names sessions, surest first: by name, as "the … one", by part of a name, or by a pronoun."""
    taken: list[tuple[int, int]] = []
    for _, _, (start, end) in sorted(_places(split_words(text), context), reverse=True):
        if all(end <= before or start >= after for before, after in taken):
            taken.append((start, end))
    return taken


def spoken_of(text: str, tagged: Sequence[str], context: Context) -> list[str]:
    """The sessions, open or torn down, that words plainly name or describe. A parser may have `tagged` some."""
    places = (text[start:end] for start, end in sorted(find(text, context)))
    plain = [words for words in places if words.split()[1:] or spelled(words, context)]
    names = []
    for words in dict.fromkeys([*plain, *tagged]):
        if not all(word in meanings("mention") for word in words_of(words)):
            found = resolve.resolve(words, context.rows, None, context.nicknames)
            names.append(found.names[0] if found.sure and len(found.names) == 1 else closed.spelled(words, context))
    return [name for name in dict.fromkeys(names) if name and name != ALL]


def _places(found: Sequence[Word], context: Context) -> Iterator[tuple[int, float, tuple[int, int]]]:
    spellings = [phonetics.parts(name) for name in (*(row.name for row in context.rows), *context.nicknames)]
    pieces = {part for name in spellings for part in name if len(part) > 2 and (part,) not in replies.forms("prose")}
    wholes = ["".join(name) for name in spellings]
    for start, end in phonetics.runs([word.text for word in found], 4):
        said, place = tuple(word.text for word in found[start:end]), (found[start].start, found[end - 1].end)
        letters = "".join(phonetics.parts(" ".join(said)))
        near = (phonetics.likeness(letters, whole) for whole in wholes if abs(len(whole) - len(letters)) < 4)
        if (score := max(near, default=0)) >= NEAR:
            yield 4, score, place
        elif said[0] in ("the", "that") and said[-1] in ("one", "session", "agent") and len(said) > 2:
            yield 3, -len(said), place
        elif letters in pieces:
            yield 2, -start, place
        elif said in replies.forms("pronouns") | replies.forms("everyone"):
            yield 1, end + len(said) / 10, place


def _vocabulary(row: Row, context: Context) -> tuple[str, ...]:
    spellings = [row.name, *(nickname for nickname, name in context.nicknames.items() if name == row.name)]
    wholes = ["".join(phonetics.parts(spelling)) for spelling in spellings]
    return (*wholes, *phonetics.parts(" ".join([*spellings, row.agent, row.state, row.task[:200]])))


def _covers(vocabulary: Sequence[str], said: Sequence[str]) -> bool:
    def known(word: str) -> bool:
        return any(
            phonetics.stem(word) == phonetics.stem(part) or phonetics.likeness(word, part) >= NEAR
            for part in vocabulary
        )

    whole = "".join(said)
    spelt = any(abs(len(whole) - len(part)) < 3 and phonetics.likeness(whole, part) >= NEAR for part in vocabulary)
    return spelt or all(map(known, said))
