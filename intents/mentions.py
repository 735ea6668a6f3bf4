"""Whether some words name a session and say nothing more, for the parsers that have no tagger to tell them."""

from collections.abc import Iterator, Sequence

from ..sessions.session import Row
from . import names, replies, sound
from .plan import ALL
from .replies import Word
from .scene import Scene

LONGEST = 6  # words
NEAR = 0.8


def is_mention(text: str, scene: Scene, among: Sequence[Row] | None = None) -> bool:
    said = replies.words(text)
    if not 0 < len(said) <= LONGEST:
        return False
    if said in replies.forms("pronouns") | replies.forms("everyone"):
        return True
    if said[0] in ("the", "that") and said[-1] == "one" and len(said) in (3, 4):
        return True
    content = sound.parts(" ".join(replies.content(text)))
    known = [_vocabulary(row, scene) for row in (scene.rows if among is None else among)]
    known += [sound.parts(feature) for feature in (scene.features() if among is None else ())]
    return bool(content) and any(_covers(vocabulary, content) for vocabulary in known)


def named(text: str, scene: Scene, among: Sequence[Row] | None = None) -> names.Resolution | None:
    """Who a short answer means; None when it is more than a mention."""
    if not is_mention(text, scene, among):
        return None
    if replies.words(text) in replies.forms("everyone"):
        return names.Resolution((ALL,) if among is None else tuple(row.name for row in among), (), False)
    return names.resolve(text, scene.rows if among is None else among, scene.last, scene.nicknames)


def find(text: str, scene: Scene) -> list[tuple[int, int]]:
    """Where a sentence names sessions, surest first: by name, as "the … one", by part of a name, or by a pronoun."""
    taken: list[tuple[int, int]] = []
    for _, _, (start, end) in sorted(_places(replies.split(text), scene), reverse=True):
        if all(end <= before or start >= after for before, after in taken):
            taken.append((start, end))
    return taken


def _places(found: Sequence[Word], scene: Scene) -> Iterator[tuple[int, float, tuple[int, int]]]:
    spellings = [sound.parts(name) for name in (*(row.name for row in scene.rows), *scene.nicknames)]
    pieces = {part for name in spellings for part in name if len(part) > 2 and (part,) not in replies.forms("prose")}
    wholes = ["".join(name) for name in spellings]
    for start, end in sound.runs([word.plain for word in found], 4):
        said, place = tuple(word.plain for word in found[start:end]), (found[start].start, found[end - 1].end)
        letters = "".join(sound.parts(" ".join(said)))
        near = (sound.likeness(letters, whole) for whole in wholes if abs(len(whole) - len(letters)) < 4)
        if (score := max(near, default=0)) >= NEAR:
            yield 4, score, place
        elif said[0] in ("the", "that") and said[-1] in ("one", "session", "agent") and len(said) > 2:
            yield 3, -len(said), place
        elif letters in pieces:
            yield 2, -start, place
        elif said in replies.forms("pronouns") | replies.forms("everyone"):
            yield 1, end + len(said) / 10, place


def _vocabulary(row: Row, scene: Scene) -> tuple[str, ...]:
    spellings = [row.name, *(nickname for nickname, name in scene.nicknames.items() if name == row.name)]
    wholes = ["".join(sound.parts(spelling)) for spelling in spellings]
    return (*wholes, *sound.parts(" ".join([*spellings, row.agent, row.state, row.task[:200]])))


def _covers(vocabulary: Sequence[str], said: Sequence[str]) -> bool:
    def known(word: str) -> bool:
        return any(sound.stem(word) == sound.stem(part) or sound.likeness(word, part) >= NEAR for part in vocabulary)

    whole = "".join(said)
    spelt = any(abs(len(whole) - len(part)) < 3 and sound.likeness(whole, part) >= NEAR for part in vocabulary)
    return spelt or all(map(known, said))
