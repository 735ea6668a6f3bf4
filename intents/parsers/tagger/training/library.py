"""Real code and real technical prose for training sentences, from the source of Python's own library."""

import re
import sysconfig
from functools import cache
from pathlib import Path


@cache
def _sources() -> list[str]:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    return [file.read_text(encoding="utf-8", errors="replace") for file in files]


@cache
def code() -> list[str]:
    lines = {line.strip() for source in _sources() for line in source.splitlines()}
    return sorted(line for line in lines if 15 < len(line) < 80 and re.search(r"\w\(.*\)| = ", line) and line.isascii())


@cache
def prose() -> list[str]:
    texts = (" ".join(text.split()) for source in _sources() for text in re.findall(r'(?s)"""(.*?)"""', source))
    sentences = {sentence for text in texts for sentence in re.split(r"\. ", text.rstrip("."))}
    return sorted(sentence for sentence in sentences if re.fullmatch(r"[A-Z][\w ,'()-]{20,140}", sentence))
