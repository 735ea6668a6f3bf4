"""Labelled sentences, drawn from the phrase files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random
from typing import NamedTuple

from .....base.errors import TessError
from .....base.words import split_pieces
from .....models.tagger import tagger
from ....language import vocabulary
from ....plan.clause import NONE, OTHER, TASK
from .. import hints, tags
from ..tags import CARRIER, MORE_SESSION, SESSION, TEXT
from . import grammar
from .fleets import Fleet
from .grammar import Choice, Hole, Row, Start
from .noise import Noise

TEXT_LISTS = ("task", "tasking", "message", "statement", "question", "todo", "query")
TAKE_TEXT = ("spawn", "tell", "todo_add", "resume")
KEYWORDS = set(vocabulary.meanings("spelling"))
SHARES = {NONE: 25, OTHER: 4.5, TASK: 2.5, "spawn": 16, "tell": 15, "status": 5.5, "todo_add": 4.5, "resume": 4}
SHARES = dict.fromkeys(tags.VERBS, 3.6) | SHARES | dict.fromkeys(("digest", "todo_list", "spend"), 2)


@dataclass(frozen=True)
class Piece:
    text: str
    role: str = CARRIER
    starts: str = ""
    """The verb of a clause that starts here."""


class Sample(NamedTuple):
    text: str
    words: list[str]
    hints: list[hints.Hint]
    verbs: list[str]
    roles: list[str]
    starts: list[bool]


def _near_miss(row: Row) -> bool:
    return any(isinstance(node, Hole) and node.name.startswith(("@", SESSION, "one")) for node in row)


def _possessives(pieces: list[Piece]) -> Iterator[Piece]:
    """`it's diff` as `its diff`."""
    for before, piece in pairwise([Piece(""), *pieces]):
        yield replace(piece, text=piece.text[1:]) if before.text == "it" and piece.text.startswith("'s ") else piece


class Generator:
    def __init__(self, seed: int, files: dict[str, list[Row]] | None = None) -> None:
        self.random = Random(seed)
        self.plain = files or grammar.read(grammar.PHRASES)
        self.rows = grammar.merged(self.plain)
        self.rows[NONE] += [row for row in self.rows[NONE] if _near_miss(row)]  # these guard against harm: draw twice
        self.lists = grammar.merged(grammar.read(grammar.PHRASES / "lists"))
        self.noise = Noise(self.random, tagger.vocabulary(), grammar.PHRASES / "lists")
        self.fleet = Fleet(self.random, self.noise, self.draw)

    def sample(self, rough: bool = True) -> Sample:
        self.fleet = Fleet(self.random, self.noise, self.draw)
        pieces = self._utterance()
        sample = self._label(self._roughen(pieces) if rough else pieces)
        return sample if sample.words else self.sample(rough)

    def draw(self, name: str) -> str:
        return " ".join("".join(piece.text for piece in self._list(name)).split())

    def _chance(self, chance: float) -> bool:
        return self.random.random() < chance

    def _utterance(self) -> list[Piece]:
        if self._chance(0.05):
            pieces = self.expand(self.random.choice(self.rows["compound"]))
        elif self._chance(0.08):
            pieces = self._compound()
        else:
            pieces = self._single()
        before = [self.draw(name) for name, chance in (("wake", 0.1), ("opener", 0.2)) if self._chance(chance)]
        if self._chance(0.05):
            before.append(self.draw("aside") + self.random.choice((",", ".", ", so", "")))
        if self._chance(0.03) and pieces[0].starts not in (NONE, TASK):
            before.append(self.draw("false_start"))
        after = self.random.choice((" ", ", ")) + self.draw("closer") if self._chance(0.12) else ""
        return [pieces[0], Piece(" ".join(before) + " "), *pieces[1:], Piece(after)]

    def _single(self) -> list[Piece]:
        verb, polite = self._verb(), self._chance(0.12)
        start, *pieces = self._clause(verb, plain=polite and verb != NONE)
        if verb == NONE and self._chance(0.4):
            pieces = [Piece(self._off_topic("".join(piece.text for piece in pieces)))]
        if self._chance(0.06) and verb not in (*TAKE_TEXT, TASK):
            pieces.append(Piece(self.random.choice((", ", ". ")) + self.draw("afterword")))
        return [start, Piece(self.draw("request") + " " if polite else ""), *pieces]

    def _off_topic(self, text: str) -> str:
        """With unfamiliar words, which would otherwise be a sign of a task. A near miss must keep its own."""
        near_miss = self.fleet.names or self.fleet.tasks or KEYWORDS & set(text.lower().split())
        return text if near_miss else self.noise.reword(text, 0.3)

    def _verb(self) -> str:
        return self.random.choices(list(SHARES), list(SHARES.values()))[0]

    def _clause(self, verb: str, plain: bool = False) -> list[Piece]:
        rows = (plain and self.plain.get(verb)) or self.rows[verb]
        pieces = self.expand(self.random.choice(rows), tagged=verb != NONE)
        options = [piece.role for piece in pieces if piece.role in tags.OPTIONS]
        repeats = verb == "spawn" and len(set(options)) < len(options)
        return self._clause(verb, plain) if repeats else [Piece("", starts=verb), *pieces]

    def _compound(self) -> list[Piece]:
        pieces: list[Piece] = []
        for _ in range(self.random.choice((2, 2, 2, 2, 3))):
            clause = self._later_clause(after_text=any(piece.role == TEXT for piece in pieces[-2:]))
            joiner = self.draw("joiner") if pieces else ""
            pieces += [clause[0], Piece(f" {joiner} "), *clause[1:]]
        return pieces

    def _later_clause(self, after_text: bool) -> list[Piece]:
        """After a message, a bare `ship it` would be part of that message."""
        while True:
            verb = self._verb()
            if verb in (NONE, TASK):
                continue
            known = len(self.fleet.names) + len(self.fleet.tasks)
            clause = self._clause(verb, plain=self._chance(0.6))
            named = len(self.fleet.names) + len(self.fleet.tasks) > known
            if not after_text or named or verb in ("spawn", "todo_add", "todo_list", "status", "digest", "spend"):
                return clause

    def expand(self, row: Row, tagged: bool = True) -> list[Piece]:
        pieces = []
        for node in row:
            match node:
                case str():
                    pieces.append(Piece(node))
                case Start():
                    pieces.append(Piece("", starts=node.verb))
                case Choice():
                    pieces += self.expand(self.random.choice(node.options))
                case Hole():
                    pieces += self._fill(node)
        return pieces if tagged else [Piece(piece.text) for piece in pieces]

    def _fill(self, hole: Hole) -> list[Piece]:
        pieces = self.expand(hole.words) if hole.words else self._content(hole.name)
        words = "".join(piece.text for piece in pieces)
        if not hole.tagged:
            return [Piece(words)]
        if hole.name in TEXT_LISTS:
            return [Piece(self._text(words, hole.name), TEXT)]
        if hole.name in tags.OPTIONS and all(piece.role == CARRIER for piece in pieces):
            return [Piece(words, hole.name)]
        return [Piece(words, SESSION)] if hole.name == "one" or (hole.name == SESSION and hole.words) else pieces

    def _text(self, words: str, kind: str) -> str:
        """Longer and stranger than its list, so that the model finds a text by what is round it."""
        if kind in ("message", "statement") and self._chance(0.08):
            words = f"{self.draw('lead_in')} {words}"
        while kind != "query" and self._chance(0.27 if kind in ("message", "statement") else 0.17):
            words += re.sub(r"^(?![,.;:])", " ", self.draw("continuation"))
        return self.noise.reword(words, 0.25) if self._chance(0.3) else words

    def _content(self, name: str) -> list[Piece]:
        if name.startswith("@"):
            return [Piece(piece.text) for piece in self._clause(name[1:], plain=True)]
        if name == "name":
            return [Piece(self.fleet.said(self.fleet.new_name()))]
        if name in ("called", "about", "word"):
            return [Piece(getattr(self.fleet, name)())]
        if name == "option" and self._chance(0.3):
            return [*self._list(name), Piece(self.random.choice((" ", ", ", ", ", " and "))), *self._content(name)]
        return self._list(name)

    def _list(self, name: str) -> list[Piece]:
        if name not in self.lists:
            raise TessError(f"a phrasing uses {{{name}}}, but there is no list {name}.txt")
        return self.expand(self.random.choice(self.lists[name]))

    def _roughen(self, pieces: list[Piece]) -> list[Piece]:
        """As typed in a hurry, or as recognition writes it."""
        pieces = list(_possessives(pieces))
        style = self.random.random()
        if style < 0.1:
            pieces = [replace(piece, text=self.noise.mishear(piece.text, 0.35)) for piece in pieces]
        if style > 0.9 and sum(len(piece.text) for piece in pieces) < 30:
            pieces = [replace(piece, text=self.noise.mistype_one(piece.text)) for piece in pieces]
        if style < 0.3:
            pieces = [replace(piece, text=re.sub(r"[a-z]+", self._slip, piece.text)) for piece in pieces]
        if self._chance(0.3):
            marks = r"[,.?!:;](?=\s|$)" + ("|'" if self._chance(0.4) else "")
            pieces = [replace(piece, text=re.sub(marks, "", piece.text)) for piece in pieces]
        elif self._chance(0.1):
            pieces = list(self._pauses(pieces))
        ending = "".join(piece.text for piece in pieces).strip()[-1:]
        return [*pieces, Piece(self.random.choice("......?!") if ending.isalnum() and self._chance(0.3) else "")]

    def _slip(self, found: re.Match[str]) -> str:
        word, chance = found[0], self.random.random()
        if chance < 0.04:
            return self.noise.mistype(word)
        if chance < 0.06:
            return self.noise.sound_alike(word)
        if chance < 0.07:
            return f"{self.random.choice(('um', 'uh', 'like', word))} {word}"
        return "" if chance < 0.25 and word in ("the", "a", "an") else word

    def _pauses(self, pieces: list[Piece]) -> Iterator[Piece]:
        """Marks where a speaker draws breath, and quotes round a message."""
        for piece in pieces:
            if piece.role == TEXT and self._chance(0.3):
                quote = self.random.choice('""\'')
                yield from (Piece(quote), piece, Piece(quote))
            elif piece.role != CARRIER and self._chance(0.5):
                yield from self.random.choice(((Piece(", "), piece), (piece, Piece(", "))))
            else:
                yield piece

    def _label(self, pieces: list[Piece]) -> Sample:
        text = "".join(piece.text for piece in pieces)
        owners = [at for at, piece in enumerate(pieces) for _ in piece.text]
        clauses = [at for at, piece in enumerate(pieces) if piece.starts]
        words = split_pieces(text)
        sample = Sample(" ".join(text.split()), [word.text for word in words], [], [], [], [])
        previous = previous_clause = -1
        for word in words:
            owner = owners[word.start]
            clause = max(at for at in clauses if at <= owner)
            role = pieces[owner].role
            sample.roles.append(MORE_SESSION if role == SESSION and owner == previous else role)
            sample.verbs.append(pieces[clause].starts)
            sample.starts.append(clause != previous_clause and previous >= 0)
            previous, previous_clause = owner, clause
        long = [(word, role) for word, role in zip(sample.words, sample.roles, strict=True) if len(word) > 3]
        self.fleet.crowd([word for word, role in long if role == TEXT], [word for word, _ in long])
        return sample._replace(hints=hints.hints(sample.words, self.fleet.names, self.fleet.tasks))
