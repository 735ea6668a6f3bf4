"""Lines as prompt_toolkit shows them."""

from prompt_toolkit.formatted_text import StyleAndTextTuples

from ...base.display import Line, Style, spans
from ...base.text import printable

# The terminal's own palette, which its theme keeps readable on light and dark backgrounds.
STYLES: dict[Style, str] = {
    "plain": "",
    "bold": "bold",
    "dim": "dim",
    "good": "ansigreen",
    "warn": "ansiyellow",
    "bad": "ansired",
    "accent": "ansicyan",
}


def fragments(line: Line) -> StyleAndTextTuples:
    return [(STYLES[span.style], printable(span.text)) for span in spans(line)]
