"""The names of a repository's files and symbols."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .....base.errors import TessError
from .....base.words import split_runs
from .....intents.language.numbers import with_digits
from .....sessions.system.git import command as git

FRESH_SECONDS = 120
SEARCH_SECONDS = 1  # a larger repository gives only its files' names
MOST_NAMES = 200_000
MOST_FOLDERS = 16
_DEFINED = (
    r"(^|[^[:alnum:]_])(def|class|function|func|fn|fun|struct|enum|trait|interface|type|const|module|record)"
    r" +(\([^)]*\) *)?[A-Za-z_][A-Za-z0-9_]{3,60}|^[A-Z][A-Z0-9]*_[A-Z0-9_]{1,60}"
)
_NOT_SOURCE = [f":/!*.{kind}" for kind in ("md", "txt", "rst", "json", "lock", "map", "min.js", "svg", "csv", "html")]


@dataclass(frozen=True)
class Names:
    """Each by its letters and digits alone. One that is spelt in two ways is left out."""

    files: dict[str, str] = field(default_factory=dict)
    symbols: dict[str, str] = field(default_factory=dict)


def letters(words: str) -> str:
    return "".join(with_digits(split_runs(words)))


class Repositories:
    """Remembers each folder's names for a while."""

    def __init__(self) -> None:
        self._known: dict[Path, tuple[float, Names]] = {}

    def names(self, folder: Path) -> Names:
        known = self._known.pop(folder, None)
        if not known or time.monotonic() > known[0] + FRESH_SECONDS:
            known = time.monotonic(), _read(folder)
        self._known = dict([*self._known.items(), (folder, known)][-MOST_FOLDERS:])
        return known[1]


def _read(folder: Path) -> Names:
    paths = _lines(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", ":/", end="\0")
    search = ("grep", "-I", "-h", "-o", "-E", "--no-line-number", "--no-column", "--untracked", "-e", _DEFINED)
    found = _lines(folder, *search, "--", ":/", *_NOT_SOURCE) if any(paths) else []
    files = (name for path in paths if re.fullmatch(r"[\w.-]+", name := path.rpartition("/")[2]))
    symbols = (last[0] for line in found if (last := re.search(r"\w+$", line)))
    return Names(_by_letters(files), _by_letters(symbols))


def _lines(folder: Path, *words: str, end: str = "\n") -> list[str]:
    with suppress(TessError, OSError):  # the words stand as they were heard
        return git.attempt(folder, *words, within=SEARCH_SECONDS).out.split(end, MOST_NAMES)[:MOST_NAMES]
    return []


def _by_letters(names: Iterable[str]) -> dict[str, str]:
    spellings: dict[str, set[str]] = {}
    for name in set(names):
        spellings.setdefault(re.sub(r"[\W_]", "", name.lower()), set()).add(name)
    return {key: min(each) for key, each in spellings.items() if len(each) == 1}
