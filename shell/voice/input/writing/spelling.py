"""Spells the files and symbols in a task or a message as the repository does. Plain English stays as it is."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from rapidfuzz import process
from rapidfuzz.distance import Indel

from .....base.words import Word
from .....intents.language import phonetics
from .....models.common_words import COMMON, word_set
from .repo_names import Names, letters

LONGEST = 9  # words in a spoken name
SOUNDS_LIKE = 0.84
_MARKS = word_set("dot underscore dash hyphen")
_KINDS = word_set("function method class helper hook component constant variable type struct interface enum symbol")
_USES = word_set("rename call calls calling called named")
_EXTENSIONS = {"pie": "py", "pi": "py", "jason": "json", "yamel": "yaml", "tommel": "toml", "sequel": "sql"}
_SMALL = COMMON - {"get"}


def respelt(text: str, names: Names) -> str:
    """`fix get user by id in auth utils dot py` gives `fix getUserById in auth_utils.py`."""
    words = [Word(word[0].lower(), *word.span()) for word in re.finditer(r"\.?\w+(?:['’./-]\w+)*", text)]
    written, done, at = "", 0, 0
    while at < len(words):
        for end in range(min(at + LONGEST, len(words)), at, -1):
            said = text[words[at].start : words[end - 1].end]
            around = (
                "".join(word.text for word in words[at - 1 : at]),
                "".join(word.text for word in words[end : end + 1]),
            )
            if not re.search(r"[,;:?!/'’]|\. ", said) and (name := _meant(said, around, names)):
                written, done, at = written + text[done : words[at].start] + name, words[end - 1].end, end - 1
                break
        at += 1
    return written + text[done:]


def _meant(said: str, around: tuple[str, str], names: Names) -> str | None:
    parts = re.findall(r"[^\W_]+", re.sub(r"\.", " dot ", said.lower()))
    if not parts or parts[-1] in _MARKS or parts[0] in _MARKS - {"dot"} or "dot" in around:
        return None
    if "dot" in parts:
        return _file(parts, names)
    name = names.symbols.get(letters(" ".join(part for part in parts if part not in _MARKS)))
    return name if name and _is_code(said, parts, around, name) else None


def _file(parts: Sequence[str], names: Names) -> str | None:
    dot = max(at for at, part in enumerate(parts) if part == "dot")
    stem = letters(" ".join(part for part in parts[:dot] if part not in _MARKS))
    extension = _EXTENSIONS.get(ending := letters(" ".join(parts[dot + 1 :])), ending)
    if name := names.files.get(stem + extension):
        return name if name.lower().endswith(f".{extension}") and name.startswith(".") >= (parts[0] == "dot") else None
    if parts[0] in _SMALL or len(stem) < 5:
        return None
    # Only a mishearing is mended. A new file's name may well be like an old one's: user.py, users.py, user2.py.
    near = process.extract(stem + extension, list(names.files), scorer=Indel.normalized_similarity, score_cutoff=0.75)
    alike = [
        name
        for key, *_ in near
        if PurePath(name := names.files[key]).suffix.lower() == f".{extension}"
        and phonetics.key(known := key.removesuffix(extension)) == phonetics.key(stem)
        and phonetics.likeness(stem, known) >= SOUNDS_LIKE
    ]
    return alike[0] if len(alike) == 1 else None


def _is_code(said: str, parts: Sequence[str], around: tuple[str, str], name: str) -> bool:
    """ "Run tests" is English, even where there is a `run_tests`. "The run tests function" is not."""
    if not re.search(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]|[^_]_+[^_]", name):
        return False
    if "underscore" in parts or re.search(r"_|[a-z][A-Z]", said) or _KINDS & set(around) or around[0] in _USES:
        return True
    prose = name.lower().startswith("test") or parts[0] in _SMALL or parts[-1] in _SMALL
    return len(parts) >= 3 and not prose and not {"a", "an", "the"} & set(parts)
