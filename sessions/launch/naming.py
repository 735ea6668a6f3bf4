"""Names for sessions: short, easy to say, and unlike the live ones."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from itertools import combinations, count
from pathlib import Path

from ...base.errors import TessError
from ..reserved import ALL
from ..spec import Spec
from ..store import records
from ..store.records import Record
from ..worktrees import feature, repos

TOO_ALIKE = 80  # rapidfuzz score out of 100
WORDS_CONSIDERED = 6


def check(name: str) -> None:
    feature.check_name(name)
    if name.lower() == ALL:
        raise TessError(f'"{name}" means every session; choose another name')


def from_task(spec: Spec, fallback: str, also_taken: Collection[str] = ()) -> str:
    """Two words of the task, or else the agent and its role. There is always a hyphen, so it is never a command."""
    from rapidfuzz import fuzz

    live = [*(record.name for record in records.open_sessions()), *also_taken]
    said, filler, theirs = _words_of(spec.task), set(_words("filler")), branches(spec)
    words = [word for word in said if word not in filler][:WORDS_CONSIDERED]
    words = words or list(dict.fromkeys([fallback, *_words_of(spec.role)]))
    actions = [word for word in said if word in _words("actions")]
    pairs = [*combinations(words, 2), *((other, words[0]) for other in (*actions, *_words("spare")))]
    for name in map("-".join, pairs):
        if (
            name not in theirs
            and not feature.taken(name)
            and all(fuzz.ratio(name, other) < TOO_ALIKE for other in live)
        ):
            return name
    return free("-".join(pairs[0]), {*also_taken, *theirs})


def branches(spec: Spec) -> set[str]:
    """Names that tess must not make up for it: its worktree would carry on from that branch, whoever's it is."""
    from ..system.git import refs
    from ..worktrees.setup import fetch

    names: set[str] = set()
    with suppress(TessError):  # the spawn itself says what is wrong
        for source in () if spec.feature else repos.choose(spec.repos, (spec.cwd or Path.cwd()).resolve()):
            if not source.url:
                found = refs.branches(source.path)
                names |= found.local.keys() | found.upstream.keys()
                names |= fetch.remote_branches(source.path, spec.base)
    return names


def free(name: str, also_taken: Collection[str] = ()) -> str:
    """The name, or the first of name-2, name-3... that nothing has."""
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(n for n in candidates if n not in also_taken and not records.answering_to(n) and not feature.taken(n))


def in_tmux(record: Record) -> str:
    """Unlike any session of the user's, and unlike `v1_2` when it is `v1.2`."""
    return f"{record.name}-{record.launch.mark[:4]}"


def _words_of(task: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", task[:500]).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"\b[a-z]{3,12}\b", re.sub(r"\w+://\S+|\w+n't\b", " ", plain).replace("_", " "))
    return list(dict.fromkeys(words))


def _words(kind: str) -> list[str]:
    """`filler` words say little of a task. Its `actions`, and else `spare` words, fill up a name that is too short."""
    return (Path(__file__).with_name("name_words") / f"{kind}.txt").read_text("utf-8").split()
