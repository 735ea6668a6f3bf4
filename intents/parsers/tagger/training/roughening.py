"""A sentence as it is typed in a hurry, dictated, or said by someone whose first language is another."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from random import Random

from ..tags import CARRIER, TEXT
from .noise import Noise
from .phrasebook import Piece, words

HESITATIONS = ("um", "uh", "like", "er", "you know", "um,", "uh,", ", like,", "sort of", "basically")
SHORT_FORMS = {"you": "u", "please": "pls", "with": "w/", "and": "&", "message": "msg", "are": "r", "because": "bc"}
SHORT_FORMS |= {"what is": "what's", "what's": "whats", "pull request": "pr", "minutes": "min", "without": "w/o"}
FOREIGN = {"the": "", "a": "", "an": "", "is": "", "does": "do", "has": "have", "to": "", "it": "him", "its": "his"}
FOREIGN |= {"for": "of", "on": "in", "me": "to me", "did": "", "are": "is", "of": "from", "my": "the my"}


def roughen(pieces: list[Piece], random: Random, noise: Noise) -> list[Piece]:
    def each(pattern: str, change: str | Callable[[re.Match[str]], str], only_carriers: bool = False) -> list[Piece]:
        return [
            replace(piece, text=re.sub(pattern, change, piece.text))
            if piece.text and (piece.role == CARRIER or not only_carriers)
            else piece
            for piece in pieces
        ]

    def swapping(forms: dict[str, str], chance: float) -> list[Piece]:
        pattern = rf"\b(?:{'|'.join(forms)})\b(?!')"
        return each(pattern, lambda found: forms[found[0]] if random.random() < chance else found[0], True)

    style = random.random()
    if style < 0.08:
        pieces = [replace(piece, text=noise.mishear(piece.text, 0.35)) for piece in pieces]
    elif style < 0.2:
        pieces = each(r"[a-z]+", lambda found: _slip(found[0], random, noise))
    elif style < 0.26:
        pieces = swapping(FOREIGN, 0.45)
    elif style < 0.3:
        pieces = swapping(SHORT_FORMS, 0.7)
    elif style < 0.35:
        pieces = each(r" (?=[a-z]|$)", lambda _: f" {random.choice(HESITATIONS)} " if random.random() < 0.15 else " ")
    if random.random() < 0.25:
        pieces = each(r"[,.?!:;](?=\s|$)" + ("|'" if random.random() < 0.4 else ""), "")
    elif random.random() < 0.1:
        pieces = list(_pauses(pieces, random))
    unended = words(pieces).strip()[-1:].isalnum()
    return [*pieces, Piece(random.choice("......??!") if unended and random.random() < 0.3 else "")]


def possessives(pieces: list[Piece]) -> Iterator[Piece]:
    """`it's diff` as `its diff`."""
    for before, piece in pairwise([Piece(), *pieces]):
        yield replace(piece, text=piece.text[1:]) if before.text == "it" and piece.text.startswith("'s") else piece


def _slip(word: str, random: Random, noise: Noise) -> str:
    chance = random.random()
    if word in ("not", "don", "no", "never", "but", "except", "dry"):
        return word  # without these it means something else
    if chance < 0.05:
        return noise.mistype(word)
    if chance < 0.07:
        return noise.sound_alike(word)
    if chance < 0.085:
        return f"{word} {word}"
    return "" if chance < 0.3 and word in ("the", "a", "an") else word


def _pauses(pieces: list[Piece], random: Random) -> Iterator[Piece]:
    """Marks where a speaker draws breath, and quotes round a message."""
    for piece in pieces:
        if piece.role == TEXT and random.random() < 0.3:
            quote = random.choice('""\'')
            yield from (Piece(quote), piece, Piece(quote))
        elif piece.role != CARRIER and random.random() < 0.5:
            yield from random.choice(((Piece(", "), piece), (piece, Piece(", "))))
        else:
            yield piece
