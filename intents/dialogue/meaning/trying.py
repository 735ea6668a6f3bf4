"""A command behind "try", which a parser may take for advice to an agent: "try shipping it again"."""

from collections.abc import Sequence

from ....base.words import words_of
from ... import table
from ...language import phonetics, replies
from ...parsers.tagger.tags import is_command
from ...plan.clause import NONE, SURE, Clause
from .second_half import Read

LONGEST = 12  # words


def recovered(clauses: Sequence[Clause], read: Read) -> list[Clause]:
    """Where the words were not understood, the plain command stands in for them, and waits for a yes."""
    words = words_of(clauses[0].said[:200])
    if clauses[1:] or clauses[0].verb != NONE or len(words) > LONGEST:
        return list(clauses)
    said = replies.after(words, "openers", "filler", "pleased")
    length = replies.leading(said, "trying")
    commands = {phonetics.stem(command): command for command in table.commands(table.Reach.WORDS)}
    if not (length and said[length:] and (command := commands.get(phonetics.stem(said[length])))):
        return list(clauses)
    rest = [word for word in said[length + 1 :] if word != "again"] or ["it"]
    [plain, *more] = read(" ".join([command, *rest]))
    fits = is_command(plain.verb) and plain.confidence >= SURE and not (more or "text" in plain.slots)
    return [plain.doubted()] if fits else list(clauses)
