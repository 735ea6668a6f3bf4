"""Working out a checkout with one change taken back, and all that was done since still there. Nothing is written."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ...base.errors import TessError
from ..system.git.command import fields, joined
from ..system.git.vault import Vault
from .checkpoint import Checkpoint, Position

Entry = tuple[str, str]  # a mode and an object
ABSENT, SUBMODULE = "000000", "160000"


@dataclass
class Reversal:
    vault: Vault
    now: Checkpoint
    target: Checkpoint
    merged: set[str] = field(default_factory=set)
    """Files that keep the edits made since."""
    overwritten: set[str] = field(default_factory=set)
    """Files whose later edits cannot stay."""
    passed_over: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    """Those of the edits that only a checkpoint has: each file, with what `cat-file` needs to print it."""
    left: set[str] = field(default_factory=set)
    """Files that changed and stay as they are, as a checkpoint lacks them."""
    commits_stay: bool = False

    def carry(self, start: Checkpoint, end: Checkpoint) -> None:
        """Do to the target what leads from `start` to `end`."""
        position, target = self._position(start.position, end.position), self.target
        outside = {*start.outside, *end.outside, *self.now.outside}
        changed = changes(self.vault, start.files, end.files)
        changed = {path: pair for path, pair in changed.items() if SUBMODULE not in (pair[0][0], pair[1][0])}
        unheld = _touching(changed, outside)
        self.left |= unheld | {path for path in {*start.outside, *end.outside} if _differs(path, start, end)}
        wanted = {path: pair for path, pair in changed.items() if path not in unheld}
        files, merged, overwritten = self._merge(target.files, start.files, wanted)
        displaced = changes(self.vault, target.files, files).keys() - wanted.keys()  # by a file in a folder's place
        alike = wanted.keys() - changes(self.vault, start.files, target.files).keys()
        overwritten |= {path for path in alike if _edited_unseen(path, start, target)}
        self._note_passed_over(overwritten)
        self.merged |= merged
        self.overwritten |= overwritten | displaced
        exact = {path: kept for path, kept in target.exact.items() if path not in wanted and path not in displaced}
        exact |= {path: kept for path, kept in end.exact.items() if path in wanted and path not in merged}
        staged = self._merge(target.staged, start.staged, changes(self.vault, start.staged, end.staged))[0]
        self.target = Checkpoint(position, staged, files, exact, target.outside)

    def _note_passed_over(self, overwritten: set[str]) -> None:
        for path, (_, (mode, blob)) in changes(self.vault, self.now.files, self.target.files).items():
            if path in overwritten and mode != ABSENT:
                exact = self.target.exact.get(path)
                self.passed_over.append((path, ("blob", exact[0]) if exact else ("--filters", f"--path={path}", blob)))

    def _position(self, start: Position, end: Position) -> Position:
        now = self.target.position
        if now.operation and now not in (start, end):
            operation, top = self.vault.checkout.unfinished, self.vault.checkout.top
            raise TessError(f"a {operation} has been begun or carried on in {top} since then; finish or abort it first")
        if start == end or now == end:
            return now
        if now == start and (end.branch in ("", start.branch) or self._is_free(end, start.head)):
            return end
        self.commits_stay = True
        return now

    def _is_free(self, end: Position, head: str) -> bool:
        """Whether another branch can be put back without losing a commit or disturbing a checkout."""
        found = self.vault.git("for-each-ref", "--format=%(objectname) %(worktreepath)", f"refs/heads/{end.branch}")
        tip, _, elsewhere = found.strip().partition(" ")
        if elsewhere and not os.path.samefile(elsewhere, self.vault.checkout.top):
            return False
        return tip in ("", end.tip) or not self.vault.attempt("merge-base", "--is-ancestor", tip, head).code

    def _merge(
        self, tree: str, start: str, wanted: Mapping[str, tuple[Entry, Entry]]
    ) -> tuple[str, set[str], set[str]]:
        """The tree with the wanted changes; the files that kept a later edit; and those that could not."""
        since, entries, merged, overwritten = changes(self.vault, start, tree), {}, set(), set()
        for path, (old, new) in wanted.items():
            entries[path], present = new, since.get(path, (old, old))[1]
            if present in (old, new):
                continue
            if both := self._merge_file(present, old, new):
                entries[path] = both
                merged.add(path)
            elif present[0] != ABSENT:
                overwritten.add(path)
        return with_entries(self.vault, tree, entries), merged, overwritten

    def _merge_file(self, present: Entry, old: Entry, new: Entry) -> Entry | None:
        if not all(mode.startswith("100") for mode, _ in (present, old, new)):
            return None
        copies = [self.vault.scratch / name for name in ("present", "old", "new")]
        for copy, (_, blob) in zip(copies, (present, old, new), strict=True):
            copy.write_bytes(os.fsencode(self.vault.git("cat-file", "blob", blob)))
        if self.vault.attempt("merge-file", *map(str, copies)).code:
            return None
        blob = self.vault.git("hash-object", "-w", "--no-filters", str(copies[0])).strip()
        return new[0] if present[0] == old[0] else present[0], blob


def changes(vault: Vault, start: str, end: str) -> dict[str, tuple[Entry, Entry]]:
    """Each path that differs between two trees, with its entry in each."""
    flags = ("-r", "-z", "--no-renames", "--ignore-submodules=none")
    parts = fields(vault.git("diff-tree", *flags, start, end)) if start != end else []
    rows = ((path, facts[1:].split()) for facts, path in zip(parts[::2], parts[1::2], strict=True))
    return {path: ((row[0], row[2]), (row[1], row[3])) for path, row in rows}


def index_info(entries: Mapping[str, Entry]) -> list[str]:
    """For `update-index`, with removals first, which make room for a folder in a file's place."""
    return sorted(f"{mode} {blob}\t{path}" for path, (mode, blob) in entries.items())


def with_entries(vault: Vault, tree: str, entries: Mapping[str, Entry]) -> str:
    if not entries:
        return tree
    vault.git("read-tree", tree)
    vault.git("update-index", "--replace", "-z", "--index-info", stdin=joined(index_info(entries)))
    return vault.write_tree()


def _edited_unseen(path: str, start: Checkpoint, now: Checkpoint) -> bool:
    """A filter can hide an edit from git, as one does that strips a notebook's output."""
    return path in start.exact and path in now.exact and start.exact[path][0] != now.exact[path][0]


def _differs(path: str, start: Checkpoint, end: Checkpoint) -> bool:
    return not path.endswith("/") and start.outside.get(path) != end.outside.get(path)


def _touching(paths: Collection[str], outside: Collection[str]) -> set[str]:
    """The paths that are one of `outside`, lie in one, or hold one."""
    names = {path.rstrip("/") for path in outside}
    holders = {folder for name in names for folder in _folders(name)}
    return {path for path in paths if path in names or path in holders or not names.isdisjoint(_folders(path))}


def _folders(path: str) -> list[str]:
    return [path[:at] for at, letter in enumerate(path) if letter == "/"]
