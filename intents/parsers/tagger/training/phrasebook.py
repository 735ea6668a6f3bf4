"""Turns a row of the phrase files into words that each know their role."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from .....base.errors import TessError
from .....models.tagger import tagger
from .... import table
from ....table import Risk
from .. import tags
from ..tags import CARRIER, SESSION, TEXT, Tags
from . import grammar, library
from .fleets import Fleet
from .grammar import LOOSE, Choice, Hole, Row, Start
from .noise import Noise

R = TypeVar("R", Row, str)

TEXT_LISTS = ("task", "tasking", "message", "statement", "question", "todo", "query", "prompt", "jotting", "personal")
GROWN = ("task", "tasking", "message", "statement", "question", "todo")
FROM_TABLE = 0.09  # the share of clauses that are a verb's own examples
NEXT = "*"  # starts a clause of the verb that the next {&…} draws
RISKY = ("ship", "ship", "ship", "merge", "kill", "done", "approve", "reopen", "sync", "test", "interrupt", "undo")
TIMED = (*RISKY, "kill", "done", "deny", "branches", "team", "ritual")


@dataclass(frozen=True)
class Piece:
    text: str = ""
    role: str = CARRIER
    starts: str = ""
    """The verb of a clause that starts here."""
    flag: str = ""


def words(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


class Phrasebook:
    def __init__(self, random: Random, labels: Tags) -> None:
        self.random, self.labels = random, labels
        self.sections, self.lists = grammar.read("verbs", "voices", "refusals"), grammar.read("lists")
        self.noise = Noise(random, tagger.vocabulary(), grammar.PHRASES / "misheard")
        self.fleet = Fleet(random, self.noise, self.draw)
        self.groups = self._groups()
        self.drawn: list[Row | str] = []
        """The rows and examples of the utterance at hand, outermost first."""

    def _groups(self) -> dict[str, list[str]]:
        """The sets of verbs that `{@…}` and `{&…}` may name. A verb stands more often the more rows it has."""
        reading = {name for name, verb in table.verbs().items() if verb.risk is Risk.READ}
        commands = [verb for verb in self.labels.verbs if tags.is_command(verb) and verb != "when"]
        commands = [verb for verb in commands if verb in self.sections]
        weighted = [verb for verb in commands for _ in range(1 + len(self.sections.get(verb, ())) // 25)]
        changing = [verb for verb in weighted if verb not in reading]
        return {
            "every": weighted,
            "any": changing,
            "textless": [v for v in changing if SESSION in self.labels.takes[v] and v not in ("tell", "choose")],
            "rehearsed": [verb for verb in changing if tags.DRY_RUN in self.labels.takes[verb]],
            "risky": list(RISKY),
            "timed": list(TIMED),
        }

    def new_fleet(self) -> None:
        self.fleet = Fleet(self.random, self.noise, self.draw)
        self.drawn.clear()

    def pick(self, rows: Sequence[R]) -> R:
        self.drawn.append(row := self.random.choice(rows))
        return row

    def chance(self, chance: float) -> bool:
        return self.random.random() < chance

    def draw(self, name: str) -> str:
        return " ".join(words(self.listed(name)).split())

    def listed(self, name: str) -> list[Piece]:
        if name not in self.lists:
            raise TessError(f"a phrasing uses {{{name}}}, but there is no list of that name")
        return self.expand(self.random.choice(self.lists[name]))

    def rows(self, verb: str) -> list[Row]:
        return self.sections.get(verb, []) + self.sections.get(verb + LOOSE, [])

    def clause(self, verb: str, plain: bool = False) -> list[Piece]:
        """One way to say a verb. A `plain` one is an imperative."""
        rows = self.sections[verb] if plain else self.rows(verb)
        if not plain and self.chance(FROM_TABLE) and (example := self._example(verb)):
            return example
        while True:
            pieces = self.expand(self.pick(rows))
            if not (tags.is_command(verb) or self.labels.takes[verb]):
                return [Piece(starts=verb), *(Piece(piece.text) for piece in pieces)]
            valued = [piece.role for piece in pieces if piece.role not in (CARRIER, SESSION, tags.SPARED)]
            if len(set(valued)) == len(valued):
                return [Piece(starts=verb), *pieces]

    def _example(self, name: str) -> list[Piece]:
        """One of the verb's examples in the table, with the values of a phrasing in its holes."""
        verb = table.verbs().get(name)
        if not (verb and tags.is_command(name) and isinstance(verb.examples, tuple) and verb.examples):
            return []
        said, _, command = self.pick(verb.examples).partition(" = ")
        values = {piece.role: piece for piece in self.clause(name, plain=True)}
        flags = {"+" + word.removeprefix("--").replace("dry-run", "dry_run") for word in command.split()}
        pieces = [Piece(starts=name), *(Piece(flag=flag) for flag in sorted(flags & {*self.labels.takes[name]}))]
        for at, part in enumerate(re.split(r"\{(\w+)\}", said)):
            role = tags.labels(verb, verb.slots[part])[0] if at % 2 else CARRIER
            pieces.append(values.get(role, Piece(role=role)) if at % 2 else Piece(part))
        whole = all(piece.text for piece in pieces if piece.role != CARRIER)
        return pieces if whole and name != "when" and "--rights" not in command else []

    def sequence(self, row: Row) -> list[Piece]:
        """A row that marks its own clauses."""
        pieces: list[Piece] = []
        for piece in self.expand(row):
            waiting = next((at for at, earlier in enumerate(pieces) if earlier.starts == NEXT), None)
            if piece.starts and waiting is not None:
                pieces[waiting] = piece
            else:
                pieces.append(piece)
        return pieces

    def expand(self, row: Row) -> list[Piece]:
        pieces = []
        for node in row:
            match node:
                case str():
                    pieces.append(Piece(node))
                case Start():
                    pieces.append(Piece(starts=node.verb))
                case Choice():
                    pieces += self.expand(self.random.choice(node.options))
                case Hole():
                    pieces += self._fill(node)
        return pieces

    def _fill(self, hole: Hole) -> list[Piece]:
        name = hole.name
        if name[0] == "+":
            return [Piece(flag=name)]
        pieces = self.expand(hole.words) if hole.words else self._content(name)
        if not hole.tagged or name[0] == "@":
            return [Piece(words(pieces))]
        if name in TEXT_LISTS:
            return [Piece(self._text(words(pieces), name) if name in GROWN else words(pieces), TEXT)]
        if name == "one":
            return [Piece(words(pieces), SESSION)]
        if hole.words or (name in self.labels.roles and name != SESSION):
            return [Piece(words(pieces), name)]
        return pieces

    def _text(self, text: str, kind: str) -> str:
        """Longer and stranger than its list, so that the model finds a text by what is round it."""
        if kind in ("message", "statement") and self.chance(0.08):
            text = f"{self.draw('lead_in')} {text}"
        while self.chance(0.25 if kind in ("message", "statement") else 0.16):
            text += re.sub(r"^(?![,.;:])", " ", self.draw("continuation"))
        return self.noise.reword(text, 0.25) if self.chance(0.2) else text

    def _content(self, name: str) -> list[Piece]:
        if name[0] in "@&":
            return self._embedded(name[1:], mere_words=name[0] == "@")
        made: dict[str, Callable[[], str]] = {
            "name": lambda: self.fleet.said(self.fleet.new_name()),
            "called": self.fleet.called,
            "about": self.fleet.about,
            "word": self.fleet.word,
            "source": lambda: self.random.choice(library.code()),
            "prose": lambda: self.random.choice(library.prose()),
        }
        if name in made:
            return [Piece(made[name]())]
        if name == "spawn_option" and self.chance(0.25):
            return [*self.listed(name), Piece(self.random.choice((" ", ", ", ", ", " and "))), *self._content(name)]
        return self.listed(name)

    def _embedded(self, name: str, mere_words: bool) -> list[Piece]:
        if mere_words and name in ("kill", "ship", "done") and self.chance(0.3):
            name = "any"  # what is not an order to kill is not one to do anything else
        verb = self.random.choice(self.groups.get(name, [name]))
        while True:
            pieces = self.clause(verb, plain=True)
            if name not in ("textless", "risky", "timed") or self._is_brief(pieces):
                return pieces

    @staticmethod
    def _is_brief(pieces: list[Piece]) -> bool:
        """What follows a text would be part of it."""
        return not any(piece.role in (TEXT, "title", "commit") for piece in pieces)
