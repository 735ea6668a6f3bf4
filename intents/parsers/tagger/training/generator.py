"""Labelled sentences, drawn from the phrase files."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from .....base.words import split_pieces
from ....language import vocabulary
from ....plan.clause import AGAIN, AGREED, ASK, NONE, REPORTING, SMALL_TALK, TASK
from .. import hints, tags, window
from ..tags import CARRIER, MORE_SESSION, SESSION, TEXT, Tags
from . import difficulty, roughening
from .phrasebook import Phrasebook, Piece, words

SEQUENCES = {"compound": 6.0, "order": 4.0, "rehearsal": 2.5}  # in percent, as are the next
JOINED = 7
SHARES = {
    NONE: 15,
    TASK: 1.5,
    "spawn": 10,
    "tell": 7,
    "ship": 5.5,
    "answer": 1.5,
    "cannot_later": 1,
    "cannot_condition": 1,
    AGAIN: 1.5,
    AGREED: 1,
    SMALL_TALK: 1,
}
OTHERS = 70  # shared by the rest, by their number of rows to the power of EVENNESS
QUESTIONS = 20  # shared likewise by the kinds of question
EVENNESS, FEWEST = 0.6, 80
KEYWORDS = set(vocabulary.meanings("spelling"))
STAND_ALONE = ("spawn", "todo_add", "todo_list", "status", "digest", "spend")


class Sample(NamedTuple):
    text: str
    words: list[str]
    hints: list[hints.Hint]
    verbs: list[str]
    roles: list[str]
    flags: list[frozenset[str]]
    starts: list[bool]
    row: int
    """The key of the row that it was first drawn from."""


class Generator:
    def __init__(self, seed: int, labels: Tags | None = None) -> None:
        self.random = Random(seed)
        self.labels = labels or tags.of_table()
        self.book = Phrasebook(self.random, self.labels)
        self.difficulty = difficulty.Difficulty()
        self.questions = [verb for verb in self.labels.verbs if verb.startswith(ASK)]
        rest = [verb for verb in self.labels.verbs if verb not in (*SHARES, *self.questions)]
        self.shares = self._shared(OTHERS, rest, FEWEST) | self._shared(QUESTIONS, self.questions, 1) | SHARES

    def _shared(self, whole: float, verbs: list[str], fewest: int) -> dict[str, float]:
        sizes = {verb: max(len(self.book.rows(verb)), fewest) ** EVENNESS for verb in verbs}
        return {verb: whole * size / sum(sizes.values()) for verb, size in sizes.items()}

    def sample(self, rough: bool = True) -> Sample:
        while True:
            self.book.new_fleet()
            pieces = list(roughening.possessives(self._utterance()))
            if not self.book.chance(self.difficulty.chance(row := difficulty.key(self.book.drawn[0]))):
                continue
            sample = self._label(roughening.roughen(pieces, self.random, self.book.noise) if rough else pieces, row)
            if sample.words:
                return sample

    def _utterance(self) -> list[Piece]:
        book = self.book
        kind = self.random.choices([*SEQUENCES, "joined", ""], [*SEQUENCES.values(), JOINED, 80])[0]
        if kind in SEQUENCES:
            pieces = book.sequence(book.pick(book.sections[kind]))
        else:
            pieces = self._joined() if kind else self._single()
        first = next(piece for piece in pieces if piece.starts)
        pieces.remove(first)
        before = [book.draw(name) for name, chance in (("wake", 0.07), ("opener", 0.18)) if book.chance(chance)]
        if book.chance(0.06):
            before.append(book.draw("aside") + self.random.choice((",", ".", ", so", "")))
        if book.chance(0.025) and tags.is_command(first.starts):
            before.append(book.draw("false_start"))
        last = next((piece for piece in reversed(pieces) if piece.text.strip()), first)
        closed = book.chance(0.04 if last.role == TEXT else 0.12) and len(last.text) < 80
        after = self.random.choice((" ", ", ")) + book.draw("closer") if closed else ""
        return [first, Piece(" ".join(before) + " "), *pieces, Piece(after)]

    def _single(self) -> list[Piece]:
        book, verb = self.book, self._verb()
        polite = book.chance(0.16) and verb in book.sections
        if tags.is_command(verb) and book.chance(0.15) and (pieces := self._with_it(verb)):
            return pieces
        start, *pieces = book.clause(verb, plain=polite)
        if verb == NONE and book.chance(0.3):
            pieces = [Piece(self._off_topic(words(pieces)))]
        if verb in self.questions and book.chance(0.08):
            pieces += self._further_question()
        elif book.chance(0.08) and not any(piece.role in (TEXT, "title", "commit") for piece in pieces):
            pieces.append(Piece(self.random.choice((", ", ". ")) + book.draw("afterword")))
        return [start, Piece(book.draw("request") + " " if polite else ""), *pieces]

    def _further_question(self) -> list[Piece]:
        """It is brief, and may be one that a verb answers."""
        verb = self.random.choice(REPORTING if self.book.chance(0.3) else self.questions)
        start, *pieces = min((self.book.clause(verb) for _ in range(3)), key=lambda clause: len(words(clause)))
        joiner = Piece(self.random.choice((" and ", ", and ", "? ", "? and ")))
        return [start, joiner, *(replace(p, text="it") if p.role == SESSION else p for p in pieces)]

    def _with_it(self, verb: str) -> list[Piece]:
        """The command calls its session `it`. What comes first names that session, or only remarks on its work."""
        start, *pieces = self.book.clause(verb, plain=True)
        if [piece.role for piece in pieces].count(SESSION) != 1 or any(p.role == tags.SPARED for p in pieces):
            return []
        if self.book.chance(0.62):
            remark = self.book.draw("observation") + self.random.choice((", ", ", ", ". ", ", so ", " - ", " "))
            return [start, Piece(remark), *(replace(p, text="it") if p.role == SESSION else p for p in pieces)]
        pieces = [Piece("it") if piece.role == SESSION else piece for piece in pieces]
        return [start, *self.book.listed("with_it"), Piece(" "), *pieces]

    def _off_topic(self, text: str) -> str:
        """With unfamiliar words, which would otherwise be a sign of a task. A near miss must keep its own."""
        near_miss = self.book.fleet.names or self.book.fleet.tasks or KEYWORDS & set(text.lower().split())
        return text if near_miss else self.book.noise.reword(text, 0.3)

    def _verb(self) -> str:
        return self.random.choices(list(self.shares), list(self.shares.values()))[0]

    def _joined(self) -> list[Piece]:
        pieces: list[Piece] = []
        for _ in range(self.random.choice((2, 2, 2, 2, 3))):
            clause = self._later_clause(pieces)
            joiner = self.book.draw("joiner") if pieces else ""
            pieces += [clause[0], Piece(f" {joiner} "), *clause[1:]]
        return pieces

    def _later_clause(self, earlier: list[Piece]) -> list[Piece]:
        """After a message, a bare `ship it` would be part of that message. A long one runs to the end."""
        fleet = self.book.fleet
        after_text = any(piece.role == TEXT for piece in earlier[-3:])
        while True:
            verb = self._verb()
            if not tags.is_command(verb) or verb == "when":
                continue
            known = len(fleet.names) + len(fleet.tasks)
            clause = self.book.clause(verb, plain=self.book.chance(0.7))
            if any(piece.role == TEXT and (len(piece.text) > 90 or ". " in piece.text) for piece in clause):
                continue
            named = len(fleet.names) + len(fleet.tasks) > known and any(piece.role == SESSION for piece in clause)
            if earlier and not after_text and self.book.chance(0.3):
                return [replace(piece, text="it") if piece.role == SESSION else piece for piece in clause]
            if not after_text or named or verb in STAND_ALONE:
                return clause

    def _label(self, pieces: list[Piece], row: int) -> Sample:
        text = words(pieces)
        owners = [at for at, piece in enumerate(pieces) for _ in piece.text]
        clauses, flags, start = [], dict[int, frozenset[str]](), 0
        for at, piece in enumerate(pieces):
            start = at if piece.starts else start
            clauses.append(start)
            flags[start] = flags.get(start, frozenset()) | ({piece.flag} if piece.flag else set())
        every = split_pieces(text)
        read = [every[at] for at in window.read([word.text for word in every])]
        sample = Sample(" ".join(text.split()), [word.text for word in read], [], [], [], [], [], row)
        previous = -1
        for word in read:
            owner = owners[word.start]
            role = pieces[owner].role
            sample.roles.append(MORE_SESSION if role == SESSION and owner == previous else role)
            sample.verbs.append(pieces[clauses[owner]].starts)
            sample.flags.append(flags[clauses[owner]])
            sample.starts.append(previous >= 0 and clauses[owner] != clauses[previous])
            previous = owner
        fleet = self.book.fleet
        long = [(word, role) for word, role in zip(sample.words, sample.roles, strict=True) if len(word) > 3]
        fleet.crowd([word for word, role in long if role == TEXT], [word for word, _ in long])
        return sample._replace(hints=hints.hints(sample.words, fleet.names, fleet.tasks))

    def unsaid(self, draws: int = 12) -> list[str]:
        """The verbs, roles and flags that no row says, and those that rows say of a verb that does not take them."""
        said: dict[str, set[str]] = {}
        for heading, rows in self.book.sections.items():
            for row in rows * (draws if len(rows) < 400 else 2):
                self.book.new_fleet()
                verb = heading.split()[0]
                for piece in self.book.sequence(row) if heading in SEQUENCES else self.book.expand(row):
                    verb = piece.starts or verb
                    said.setdefault(verb, set()).update({piece.role, piece.flag or CARRIER})
        takes = self.labels.takes
        faults = [f"{verb} has no phrasings" for verb in takes if not self.book.sections.get(verb)]
        faults += [f"{verb} is no verb" for verb in said if verb not in takes and verb not in SEQUENCES]
        for verb in (verb for verb in said.keys() & takes.keys() if tags.is_command(verb) or verb in self.questions):
            faults += [f"no phrasing of {verb} says {label}" for label in {*takes[verb]} - said[verb]]
            faults += [f"{verb} does not take {label}" for label in said[verb] - self.labels.allowed(verb)]
        return sorted(faults)
