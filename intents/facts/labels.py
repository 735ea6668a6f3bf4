"""What a label on the screen means, from `labels.toml`."""

import re
import tomllib
from pathlib import Path
from typing import Any

from ..table.result import Result
from .asked import Asked, told


def meaning(asked: Asked) -> Result[Any] | None:
    """The longest labels that the words hold. A word that is no label may be in the history."""
    glossary = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    said, lines = _spaced(asked.subject or "columns states"), list[str]()
    labels = [(_spaced(label), text) for key, text in glossary.items() for label in key.split(",")]
    for label, text in sorted(labels, key=lambda pair: -len(pair[0])):
        if label in said and not (lines and len(label.strip()) == 1):
            said = said.replace(label, " ")
            lines.append(text)
    return told(dict.fromkeys(lines)) if lines else None


def _spaced(words: str) -> str:
    return f" {' '.join(re.findall('[a-z]+|[+−#]', words.lower()))} "
