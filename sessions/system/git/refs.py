"""Branches: which one is the base, where one is checked out, and whether it has been merged."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ....base import settings
from ....base.errors import TessError, unknown
from . import layout, registry
from .command import attempt, fields, git

USUAL_BASES = ("main", "master", "trunk", "develop")
MAX_SQUASH_CANDIDATES = 40


@dataclass(frozen=True)
class Base:
    """The branch that work starts from and returns to, with its local and its remote tip. One may be empty."""

    name: str
    local: str
    upstream: str
    remote: str

    @property
    def tips(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.upstream, self.local))))


@dataclass(frozen=True)
class Branches:
    """A repository's branches at one moment."""

    repo: Path
    remote: str
    local: dict[str, str]
    upstream: dict[str, str]
    default: str

    @cached_property
    def checked_out(self) -> dict[str, Path]:
        with registry.held(self.repo):
            listed = git(self.repo, "for-each-ref", "--format=%(refname:lstrip=2) %(worktreepath)", "refs/heads/")
        places = {
            name: Path(folder) for name, _, folder in (line.partition(" ") for line in listed.splitlines()) if folder
        }
        # git also lists the branch that a bare repository's HEAD names.
        places = {name: path for name, path in places.items() if (path / ".git").exists() or not layout.at(path)}
        # It leaves out one that is being rebased, which `git rebase --abort` would move back.
        own = layout.at(self.repo)
        checkouts = [own, *layout.linked_checkouts(own.common)] if own else []
        return places | {branch: checkout.top for checkout in checkouts if (branch := checkout.rebasing)}

    def base(self, wanted: str = "") -> Base:
        known = self.local.keys() | self.upstream.keys()
        if not known:
            raise TessError(f"{self.repo} has no commit yet; make a first commit, then try again")
        name = wanted if wanted in known else wanted.removeprefix(f"{self.remote}/")
        if wanted and name not in known:
            raise unknown(f"branch in {self.repo.name} called", wanted, known, "see git branch --all")
        guesses = (name, settings.get("MAIN_BRANCH"), self.default, *USUAL_BASES)
        name = next((guess for guess in guesses if guess in known), "") or current(self.repo)
        if name not in known:
            raise TessError(f"cannot tell the main branch of {self.repo}; set TESS_MAIN_BRANCH")
        return Base(name, self.local.get(name, ""), self.upstream.get(name, ""), self.remote)

    def base_or_default(self, wanted: str) -> Base:
        """The base of a stacked branch is deleted once it is merged."""
        return self.base(wanted if wanted in self.local or wanted in self.upstream else "")


def branches(repo: Path) -> Branches:
    remotes = git(repo, "remote").split()
    remote = "origin" if "origin" in remotes else next(iter(remotes), "")
    theirs = f"refs/remotes/{remote or 'origin'}/"
    local, upstream, default = {}, {}, ""
    shape = "--format=%(refname)%00%(objectname)%00%(symref)"
    for line in git(repo, "for-each-ref", shape, "refs/heads/", theirs).splitlines():
        ref, commit, target = line.split("\0")
        if ref == f"{theirs}HEAD":
            default = target.removeprefix(theirs)
        elif ref.startswith(theirs):
            upstream[ref.removeprefix(theirs)] = commit
        else:
            local[ref.removeprefix("refs/heads/")] = commit
    return Branches(repo, remote, local, upstream, default)


def current(checkout: Path) -> str:
    """The branch that is checked out; empty when HEAD is detached."""
    return attempt(checkout, "symbolic-ref", "-q", "HEAD").out.removeprefix("refs/heads/")


def commit_of(repo: Path, revision: str) -> str:
    """Empty when there is none."""
    return attempt(repo, "rev-parse", "-q", "--verify", f"{revision}^{{commit}}").out


def contains(repo: Path, tip: str, commit: str) -> bool:
    return tip == commit or attempt(repo, "merge-base", "--is-ancestor", commit, tip).code == 0


def newest(repo: Path, base: Base) -> str:
    """The remote tip, unless the local branch has all of it."""
    if base.local and (not base.upstream or contains(repo, base.local, base.upstream)):
        return base.local
    return base.upstream


def count(repo: Path, tip: str, *without: str) -> int:
    return int(git(repo, "rev-list", "--count", tip, "--not", *without, "--"))


def merge_tree(repo: Path, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The tree that merging would give, and the files that would conflict. No checkout is touched."""
    outcome = attempt(repo, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
    if outcome.code == 129:
        raise TessError("predicting a merge needs git 2.38 or later; upgrade git")
    if outcome.code not in (0, 1) or not outcome.out:
        raise TessError(f"cannot merge in {repo}: {outcome.reason}")
    tree, *conflicts = fields(outcome.out)
    return tree, conflicts or ["a renamed folder"] * outcome.code


def merged(repo: Path, commit: str, *tips: str) -> bool:
    """Whether one of the tips has all of the commit's work: as it is, squashed or rebased."""
    return any(
        contains(repo, tip, commit) or squash_of(repo, commit, tip) or _rebased(repo, commit, tip) for tip in tips
    )


def squash_of(repo: Path, commit: str, tip: str) -> str:
    """The commit before `tip`, if any, that is exactly what merging `commit` into its parent would have given."""
    fork = attempt(repo, "merge-base", commit, tip).out
    paths = fields(git(repo, "diff-tree", "-r", "-z", "--name-only", fork, commit)) if fork else []
    if not paths:
        return ""
    walk = ("rev-list", "--first-parent", "--reverse", "--format=%H %T", f"{fork}..{tip}")
    lines = git(repo, *walk, "--", f":(top,literal){paths[0]}").splitlines()[1::2]
    for candidate, tree in map(str.split, lines[:MAX_SQUASH_CANDIDATES]):
        outcome = attempt(repo, "merge-tree", "--write-tree", "--no-messages", f"{candidate}^", commit)
        if (outcome.code, outcome.out) == (0, tree):
            return candidate
    return ""


def _rebased(repo: Path, commit: str, tip: str) -> bool:
    return not git(repo, "rev-list", "-1", "--cherry-pick", "--right-only", f"{tip}...{commit}", "--")
