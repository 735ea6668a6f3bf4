"""Passages: the pieces of a conversation that are searched and shown.

A passage's id holds its document, its place and its speaker, so that ranking needs no look-up.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from ..readers import Turn

LENGTH = 600  # characters
DOCUMENT_SHIFT, PLACE_SHIFT = 22, 2
SPEAKER_MASK = (1 << PLACE_SHIFT) - 1
HEADING_PLACE = (1 << DOCUMENT_SHIFT - PLACE_SHIFT) - 1
_PIECE = re.compile(
    rf"\S(?:.{{0,{LENGTH - 1}}}\Z|.{{{LENGTH // 2},{LENGTH - 1}}}(?=\n)|.{{0,{LENGTH - 1}}}(?=\s)|.{{0,{LENGTH - 1}}})",
    re.DOTALL,
)


class Speaker(IntEnum):
    AGENT = 0
    USER = 1
    HEADING = 2  # the title and the summary
    DEEDS = 3  # the files that it changed, its commits and its pull requests


def identify(document: int, place: int, speaker: Speaker) -> int:
    return document << DOCUMENT_SHIFT | place << PLACE_SHIFT | speaker


def speaker(passage: int) -> Speaker:
    return Speaker(passage & SPEAKER_MASK)


def heading(document: int) -> int:
    return identify(document, HEADING_PLACE, Speaker.HEADING)


def span(document: int) -> tuple[int, int]:
    """The lowest and highest id that a document's passages can have."""
    return document << DOCUMENT_SHIFT, heading(document)


def split(turns: Iterable[Turn]) -> Iterator[tuple[Speaker, str]]:
    """Long turns are cut, and an agent's short remarks in a row are joined."""
    remarks = ""
    for role, text in turns:
        if remarks and (role == "user" or len(remarks) + len(text) >= LENGTH):
            yield Speaker.AGENT, remarks
            remarks = ""
        if role == "assistant" and len(text) <= LENGTH:
            remarks = f"{remarks}\n{text}" if remarks else text
        else:
            who = Speaker.USER if role == "user" else Speaker.AGENT
            yield from ((who, piece[0]) for piece in _PIECE.finditer(text))
    if remarks:
        yield Speaker.AGENT, remarks


def of_deeds(deeds: Iterable[str]) -> Iterator[tuple[Speaker, str]]:
    return ((Speaker.DEEDS, text) for _, text in split(Turn("assistant", deed) for deed in deeds))
