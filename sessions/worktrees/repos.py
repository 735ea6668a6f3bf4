"""The source repositories that tess knows by name."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...base import paths, settings
from ...base.errors import TessError, unknown
from ...base.text import listed
from .. import store
from ..system.git import layout
from . import repo_folders


class Source(NamedTuple):
    name: str
    path: Path
    url: str = ""
    """Where to clone it from, when it is missing."""


def core() -> Path:
    return settings.path("CORE") or paths.worktree_root() / "repos"


def name_of(project: Path) -> str:
    return project.name.removesuffix(".git") or project.parent.name


def project_of(path: Path) -> Path | None:
    """The main checkout of the repository that a path lies in."""
    checkout = layout.around(path)
    return checkout.project if checkout else None


def names() -> list[str]:
    """Every sentence asks for these, so TESS_REPO_DIRS is searched only near its top."""
    nearby = map(name_of, repo_folders.search(depth=2))
    return sorted({*_configured("REPOS"), *_configured("REPOS_ALL"), *_in_core(), *_remembered(), *nearby})


def everything() -> list[str]:
    """What `--all` stands for."""
    found = _configured("REPOS_ALL") or _configured("REPOS") or list(_in_core())
    if not found:
        raise TessError(f"no repositories are listed in TESS_REPOS_ALL, and {core()} holds none")
    return found


def choose(wanted: Sequence[str], cwd: Path) -> list[Source]:
    """The named repositories; otherwise TESS_REPOS, unless `cwd` is in a repository that is none of them."""
    here = project_of(cwd)
    if not wanted:
        wanted = _configured("REPOS")
        if here and name_of(here) not in wanted:
            return [Source(name_of(here), here)]
    if not wanted:
        step = f"pass --repo {listed(names()[:5], 'or')}" if names() else "pass --repo PATH"
        raise TessError(f"{cwd} is not in a git repository; go into one, or {step}")
    sources = list(dict.fromkeys(_source(name, cwd, here) for name in wanted))
    if len({source.name.lower() for source in sources}) < len(sources):
        raise TessError(f"two of {listed(wanted)} have the same name; a feature can hold only one of them")
    return sources


def remember(name: str, source: Path) -> None:
    store.db().execute("REPLACE INTO repos VALUES (?, ?, ?)", (str(source), name, time.time()))


def known() -> list[Path]:
    """Every repository on this machine that tess has a name for."""
    return list(dict.fromkeys([*_in_core().values(), *_remembered().values()]))


def by_use() -> dict[Path, float]:
    """Those too that lie in TESS_REPO_DIRS, and the one here, each with when git last changed it. The latest first."""
    found = [*known(), *repo_folders.search(), *filter(None, [project_of(Path.cwd())])]
    used = {path: _last_used(checkout.git_dir) for path in found if (checkout := layout.at(path))}
    return dict(sorted(used.items(), key=lambda pair: -pair[1]))


def clone(source: Source) -> None:
    """Clone beside the final place and then rename, so that half a clone is never taken for a repository."""
    import shutil

    from ..system import locks
    from ..system.git.command import attempt

    with locks.held(f"clone-{source.name}"):
        if layout.at(source.path):
            return
        source.path.parent.mkdir(parents=True, exist_ok=True)
        draft = source.path.with_name(f".{source.name}.cloning")
        shutil.rmtree(draft, ignore_errors=True)
        outcome = attempt(draft.parent, "clone", "--quiet", "--origin=origin", "--", source.url, draft)
        if outcome.code:
            raise TessError(f"cannot clone {source.name}: {outcome.reason}")
        draft.rename(source.path)


def _source(word: str, cwd: Path, here: Path | None) -> Source:
    if os.sep in word or word in (".", "..", "~"):
        path = cwd / os.path.expanduser(word)
        if not path.is_dir() or not (project := project_of(path)):
            raise TessError(f"{word} is not a git repository")
        return Source(name_of(project), project)
    configured = [*_configured("REPOS"), *_configured("REPOS_ALL")]
    nearby = {name_of(here): here} if here else {}
    present = _remembered() | nearby | _in_core()
    spellings = [*present, *configured]
    name = word if word in spellings else next((name for name in spellings if name.lower() == word.lower()), "")
    if name in present:
        return Source(name, present[name])
    elsewhere = repo_folders.search()
    if found := [path for path in elsewhere if name_of(path).lower() == word.lower()]:
        if found[1:]:
            raise TessError(f"several repositories are called {word}; give the path {listed(map(str, found), 'or')}")
        return Source(name_of(found[0]), found[0])
    if not name:
        step = "give its path, or list it in TESS_REPOS_ALL or its folder in TESS_REPO_DIRS"
        raise unknown("repo", word, [*spellings, *map(name_of, elsewhere)], step)
    if not (remote := settings.get("GIT_REMOTE")):
        raise TessError(f"{core() / name} is missing; clone it there, or set TESS_GIT_REMOTE")
    if re.fullmatch(r"\w[\w-]*/?", remote) and not (core() / remote).is_dir():
        remote = f"https://github.com/{remote}"
    prefix = os.path.expanduser(remote if remote.endswith(":") else remote.rstrip("/") + "/")
    suffix = "" if os.path.isdir(prefix + name) else ".git"
    return Source(name, core().resolve() / name, prefix + name + suffix)


def _last_used(git_dir: Path) -> float:
    return max(file.stat().st_mtime for name in ("HEAD", "index", "FETCH_HEAD") if (file := git_dir / name).exists())


def _configured(key: str) -> list[str]:
    return settings.get(key).replace(",", " ").split()


def _in_core() -> dict[str, Path]:
    folders = sorted(core().iterdir()) if core().is_dir() else []
    found = ((folder, layout.at(folder.resolve())) for folder in folders if not folder.name.startswith("."))
    return {name_of(folder): checkout.project for folder, checkout in found if checkout}


def _remembered() -> dict[str, Path]:
    """Of two with one name, the one used last."""
    rows = store.db().execute("SELECT name, source FROM repos ORDER BY used")
    return {name: Path(source) for name, source in rows if os.path.isdir(source)}
