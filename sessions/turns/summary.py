"""What a reversal amounts to, for the user."""

from dataclasses import dataclass

from ..system.git import work
from ..system.git.vault import Vault
from ..system.git.work import FileChange
from .reversal import Reversal, changes


@dataclass(frozen=True)
class Change:
    """In one checkout."""

    dir: str
    files: list[FileChange]
    created: list[str]
    deleted: list[str]
    removed: list[str]
    """The subjects of the commits that leave the branch, the last first."""
    restored: list[str]
    pushed: list[str]
    """The remote branches that have one of the commits that leave."""
    moves: list[str]
    """What else changes in git."""
    commits_stay: bool
    merged: list[str]
    overwritten: list[str]
    left: list[str]

    @property
    def changes_anything(self) -> bool:
        return bool(self.files or self.removed or self.restored or self.moves)


def of(reversal: Reversal) -> Change | None:
    vault, now, target = reversal.vault, reversal.now, reversal.target
    entries, here, there = changes(vault, now.files, target.files), now.position.head, target.position.head
    change = Change(
        dir=str(vault.checkout.top),
        files=work.files(vault.checkout.top, now.files, target.files, env=vault.env),
        created=[path for path, (old, _) in entries.items() if not int(old[0])],
        deleted=[path for path, (_, new) in entries.items() if not int(new[0])],
        removed=subjects(vault, here, there),
        restored=subjects(vault, there, here),
        pushed=_pushed(vault, here, there),
        moves=_moves(reversal),
        commits_stay=reversal.commits_stay,
        merged=sorted(reversal.merged - reversal.overwritten),
        overwritten=sorted(reversal.overwritten),
        left=sorted(reversal.left),
    )
    return change if change.changes_anything or change.left or change.commits_stay else None


def paths(reversal: Reversal) -> set[str]:
    return set(changes(reversal.vault, reversal.now.files, reversal.target.files))


def subjects(vault: Vault, tip: str, without: str) -> list[str]:
    if tip in ("", without):
        return []
    return vault.git("rev-list", "--format=%s", tip, *[f"^{without}"] * bool(without), "--").split("\n")[1::2]


def _pushed(vault: Vault, tip: str, without: str) -> list[str]:
    """Not the branches that the turn only pulled from: git notes a push in a remote branch's log."""
    if tip in ("", without):
        return []
    leaving = set(vault.git("rev-list", tip, *[f"^{without}"] * bool(without), "--").split())
    flags = ("--walk-reflogs", "--no-show-signature", "--remotes", "--grep-reflog=update by push", "--format=%H %gD")
    pushes = (line.split(" ", 1) for line in vault.attempt("log", *flags).out.splitlines())
    return sorted({ref.partition("@{")[0].removeprefix("refs/remotes/") for commit, ref in pushes if commit in leaving})


def _moves(reversal: Reversal) -> list[str]:
    now, target = reversal.now.position, reversal.target.position
    moves = []
    if now.operation != target.operation:
        operation = reversal.vault.checkout.unfinished or "rebase or merge"
        moves.append(f"the {operation} is {'under way again as it was' if target.operation else 'called off'}")
    if now.branch != target.branch:
        moves.append(f"{target.branch or target.head[:10]} is checked out again")
    if not moves and now.head == target.head and (reversal.now.staged, now) != (reversal.target.staged, target):
        moves.append("what is staged changes")
    return moves
