"""Branches: which one is the base, where one is checked out, and whether it has been merged."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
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
    remote_name: str
    """What the remote calls it: a local main may track upstream/master."""

    @property
    def tips(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.upstream, self.local))))


@dataclass(frozen=True)
class Branches:
    """A repository's branches at one moment."""

    repo: Path
    remote: str
    """The one that the main branch comes from. In a fork that is not the one that work is pushed to."""
    local: dict[str, str]
    default: str
    remotes: dict[str, dict[str, str]]
    """Each remote's branches, as they were last fetched."""
    config: dict[str, str]
    """git's settings for branches and remotes."""

    @cached_property
    def upstream(self) -> dict[str, str]:
        """The branches of `remote`, and those that only the remote for pushes has."""
        return self.remotes.get(self.push_remote(""), {}) | self.remotes.get(self.remote, {})

    @cached_property
    def checked_out(self) -> dict[str, Path]:
        with registry.held(self.repo):
            listed = git(self.repo, "for-each-ref", "--format=%(refname:lstrip=2) %(worktreepath)", "refs/heads/")
        places = {
            name: Path(folder) for name, _, folder in (line.partition(" ") for line in listed.splitlines()) if folder
        }
        if not (own := layout.at(self.repo)):
            return places
        linked = layout.linked_checkouts(own.common)
        # git takes the main checkout to lie around the git folder, which is wrong for a submodule, for
        # --separate-git-dir and for a bare repository. It also leaves out a branch that is being rebased, which
        # `git rebase --abort` would move back.
        guessed, main = (own.common, own.common.parent), self._main_checkout(own)
        tops = {checkout.top for checkout in linked}
        found = {name: main if path in guessed and path not in tops else path for name, path in places.items()}
        found |= {branch: checkout.top for checkout in (own, *linked) if (branch := checkout.rebasing)}
        return {name: path for name, path in found.items() if path}

    def base(self, wanted: str = "") -> Base:
        known = self.local.keys() | self.upstream.keys()
        if not known:
            raise TessError(f"{self.repo} has no commit yet; make a first commit, then try again")
        remote, _, rest = wanted.partition("/")
        name = rest if wanted not in known and remote in self.remotes else wanted
        if wanted and name not in known:
            raise unknown(f"branch in {self.repo.name} called", wanted, known, "see git branch --all")
        name = next((guess for guess in (name, *_main_names(self.default)) if guess in known), "") or current(self.repo)
        if name not in known:
            raise TessError(f"cannot tell the main branch of {self.repo}; set TESS_MAIN_BRANCH")
        remote, theirs = self._source_of(name)
        return Base(name, self.local.get(name, ""), self.remotes.get(remote, {}).get(theirs, ""), remote, theirs)

    def base_or_default(self, wanted: str) -> Base:
        """The base of a stacked branch is deleted once it is merged."""
        return self.base(wanted if wanted in self.local or wanted in self.upstream else "")

    def tracked_by(self, branch: str) -> tuple[str, str]:
        """The remote and the branch there that `git pull` would take."""
        remote, ref = (self.config.get(f"branch.{branch}.{key}", "") for key in ("remote", "merge"))
        return ("", "") if remote in ("", ".") else (remote, ref.removeprefix("refs/heads/"))

    def push_remote(self, branch: str) -> str:
        """Where `git push` would send a branch: a name or a URL. One that only tracks its base goes to origin."""
        remote, theirs = self.tracked_by(branch)
        chosen = self.config.get(f"branch.{branch}.pushremote") or self.config.get("remote.pushdefault")
        usual = "origin" if "origin" in self.remotes else self.remote
        return chosen or (remote if branch and theirs == branch else usual)

    def published(self, branch: str) -> str:
        """Its tip where it is pushed to, as last seen; empty if it has not been pushed."""
        return self.remotes.get(self.push_remote(branch), {}).get(branch, "")

    def _source_of(self, name: str) -> tuple[str, str]:
        remote, theirs = self.tracked_by(name)
        if name in _main_names(self.default):
            return self.remote, theirs if remote == self.remote else name
        holders = (remote if theirs == name else "", self.remote, self.push_remote(""))
        return next((each for each in holders if name in self.remotes.get(each, ())), self.remote), name

    def _main_checkout(self, own: layout.Checkout) -> Path | None:
        """None for a bare repository. The git folder itself, when nothing says where its files are."""
        if git(own.common, "rev-parse", "--is-bare-repository") == "true":
            return None
        worktree = self.config.get("core.worktree")
        return (own.common / worktree).resolve() if worktree else own.project


def branches(repo: Path) -> Branches:
    listed = attempt(repo, "config", "-z", "--get-regexp", r"^(branch\.|remote\.|core\.worktree$)").out
    config = {key: value for key, _, value in (entry.partition("\n") for entry in fields(listed))}
    names = [key[len("remote.") : -len(".url")] for key in config if re.fullmatch(r"remote\..+\.url", key)]
    remotes: dict[str, dict[str, str]] = {name: {} for name in names}
    local, defaults = {}, {}
    shape = "--format=%(refname)%00%(objectname)%00%(symref)"
    for line in git(repo, "for-each-ref", shape, "refs/heads/", "refs/remotes/").splitlines():
        ref, commit, target = line.split("\0")
        remote = max((name for name in names if ref.startswith(f"refs/remotes/{name}/")), key=len, default="")
        theirs = f"refs/remotes/{remote}/"
        if ref.startswith("refs/heads/"):
            local[ref.removeprefix("refs/heads/")] = commit
        elif remote and target:
            defaults[remote] = target.removeprefix(theirs)
        elif remote:
            remotes[remote][ref.removeprefix(theirs)] = commit
    main = next((name for name in _main_names(defaults.get("origin", "")) if name in local), "")
    chosen = [name for name in names if config.get(f"remote.{name}.gh-resolved") == "base"]  # by `gh repo set-default`
    remote = next((n for n in (*chosen, config.get(f"branch.{main}.remote"), "origin", *names) if n in remotes), "")
    renamed = config.get(f"branch.{main}.merge") == f"refs/heads/{defaults.get(remote)}"
    default = main if renamed else defaults.get(remote) or defaults.get("origin", "")
    return Branches(repo, remote, local, default, remotes, config)


def _main_names(default: str) -> tuple[str, ...]:
    return (settings.get("MAIN_BRANCH"), default, *USUAL_BASES)


def current(checkout: Path) -> str:
    """The branch that is checked out; empty when HEAD is detached."""
    return attempt(checkout, "symbolic-ref", "-q", "HEAD").out.removeprefix("refs/heads/")


def commit_of(repo: Path, revision: str) -> str:
    """Empty when there is none."""
    return attempt(repo, "rev-parse", "-q", "--verify", f"{revision}^{{commit}}").out


def tree_of(repo: Path, revision: str) -> str:
    return git(repo, "rev-parse", "--verify", f"{revision}^{{tree}}")


def shared(repo: Path, commit: str, *others: str) -> str:
    """The last commit that it shares with any of the others; empty when there is none."""
    return attempt(repo, "merge-base", commit, *others).out


def contains(repo: Path, tip: str, commit: str) -> bool:
    return tip == commit or attempt(repo, "merge-base", "--is-ancestor", commit, tip).code == 0


def newest(repo: Path, base: Base) -> str:
    """The remote tip, unless the local branch has all of it."""
    if base.local and (not base.upstream or contains(repo, base.local, base.upstream)):
        return base.local
    return base.upstream


def count(repo: Path, tip: str, *without: str) -> int:
    return int(git(repo, "rev-list", "--count", tip, "--not", *without, "--"))


class Counts:
    """`count` for any of these commits, from one walk of their history."""

    def __init__(self, repo: Path, commits: Iterable[str]) -> None:
        self._bits = {commit: 1 << number for number, commit in enumerate(set(commits))}
        common = attempt(repo, "merge-base", "--octopus", *self._bits).out.split()
        reached = defaultdict(int, self._bits)
        walk = git(repo, "rev-list", "--topo-order", "--parents", *self._bits, "--not", *common, "--")
        self._sizes: Counter[int] = Counter()  # how many commits are reached from exactly this set of them
        for commit, *parents in map(str.split, walk.splitlines()):
            self._sizes[reached[commit]] += 1
            for parent in parents:
                reached[parent] |= reached[commit]

    def __call__(self, tip: str, *without: str) -> int:
        wanted, unwanted = self._bits[tip], sum({self._bits[commit] for commit in without})
        return sum(size for bits, size in self._sizes.items() if bits & wanted and not bits & unwanted)


def merge_tree(repo: Path, ours: str, theirs: str, env: Mapping[str, str] | None = None) -> tuple[str, list[str]]:
    """The tree that merging would give, and the files that would conflict. No checkout is touched."""
    outcome = attempt(repo, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs, env=env)
    if outcome.code == 129:
        raise TessError("predicting a merge needs git 2.38 or later; upgrade git")
    if outcome.code not in (0, 1) or not outcome.out:
        raise TessError(f"cannot merge in {repo}: {outcome.reason}")
    tree, *conflicts = fields(outcome.out)
    return tree, conflicts or ["a renamed folder"] * outcome.code


def merged(repo: Path, commit: str, *tips: str) -> bool:
    """Whether one of the tips has all of the commit's work: as it is, squashed or rebased."""
    if commit in tips or any(contains(repo, tip, commit) for tip in tips):
        return True
    return any(squash_of(repo, commit, tip) or _rebased(repo, commit, tip) for tip in tips)


def squash_of(repo: Path, commit: str, tip: str) -> str:
    """The commit before `tip`, if any, that is exactly what merging `commit` into its parent would have given."""
    fork = shared(repo, commit, tip)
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
