"""A new checkout's submodules, copied from a checkout that has them, so that no network is needed."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from ....base.errors import TessError
from ....base.files import write_text
from ...system.git import layout, refs, storage
from ...system.git.command import attempt, fields, git
from ...system.git.layout import Checkout
from . import files

_COPIED = ("HEAD", "config", "objects", "refs", "packed-refs", "reftable", "shallow", "info", "hooks", "lfs/objects")
NETWORK_SECONDS = 300
_TIPS = "tess-tips"


def bring(folder: Path, donors: Sequence[Path], whole: bool = False) -> list[str]:
    """Check out the submodules that a donor has checked out, and those that are new to all. Returns warnings.

    `whole` also takes those that a donor's sparse checkout leaves out.
    """
    own, warnings = layout.at(folder), []
    if not own or not (folder / ".gitmodules").is_file():
        return []
    for name, path, commit in _declared(folder):
        found = [checkout for donor in donors if (checkout := _in_use(donor, name, path))]
        try:
            if (own.git_dir / "modules" / name).exists():  # of a worktree that was deleted by hand
                _online(folder, "submodule", "--quiet", "update", "--force", "--recursive", "--", f":(literal){path}")
            elif found:
                warnings += _copy(found, own.git_dir / "modules" / name, folder / path, commit, whole)
            elif all(_is_news(donor, path, whole) for donor in donors):
                _online(folder, "submodule", "--quiet", "update", "--init", "--recursive", "--", f":(literal){path}")
        except (TessError, OSError) as error:
            warnings.append(f"the submodule {path} is not checked out: {error}")
    return warnings


def hold_work(git_dir: Path) -> bool:
    """Whether any submodule of a checkout has commits that neither its remote has, nor the copy began with."""
    for module in layout.submodule_git_dirs(git_dir):
        tips = (module / _TIPS).read_text().split() if (module / _TIPS).exists() else []
        walk = ("rev-list", "-1", "--ignore-missing", "--stdin", "--all", "--reflog", "--not", "--remotes")
        outcome = attempt(module, *walk, stdin="".join(f"^{tip}\n" for tip in tips), env=_without_files(module))
        if outcome.code or outcome.out:
            return True
    return False


def _declared(folder: Path) -> list[tuple[str, str, str]]:
    """Name, path and commit. A name comes with the repository, and must not lead out of the git data."""
    listed = attempt(folder, "config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$").out
    names = {path: key[10:-5] for key, _, path in (entry.partition("\n") for entry in fields(listed))}
    links = (re.split("[ \t]", entry, maxsplit=3) for entry in fields(git(folder, "ls-files", "-z", "--stage")))
    return [
        (names[path], path, commit)
        for mode, commit, _, path in links
        if mode == "160000" and path in names and {"", ".", ".."}.isdisjoint(re.split(r"[/\\]", names[path]))
        if (folder / path).is_dir()
        and (folder / path).resolve() == folder / path
        and not any((folder / path).iterdir())
    ]


def _in_use(donor: Path, name: str, path: str) -> Checkout | None:
    """The donor's checkout of a submodule, which it may have at another path."""
    if found := layout.at(donor / path):
        return found
    own = layout.at(donor)
    if own and not (donor / path).exists() and (stored := layout.at(own.git_dir / "modules" / name)):
        return stored
    return None


def _is_news(donor: Path, path: str, whole: bool) -> bool:
    """One that the donor has and leaves empty is not wanted."""
    entry = attempt(donor, "ls-files", "-t", "--stage", "--", f":(literal){path}").out
    return not entry.startswith(("H 160000", *([] if whole else ["S 160000"])))


def _copy(donors: list[Checkout], git_dir: Path, folder: Path, commit: str, whole: bool) -> list[str]:
    def has_commit(donor: Checkout) -> bool:
        return not attempt(donor.common, "cat-file", "-e", commit, env=_without_files(donor.common)).code

    donor = next(filter(has_commit, donors), donors[0])
    try:
        (git_dir / "lfs").mkdir(parents=True)
        for part in _COPIED:
            storage.copy(donor.common / part, git_dir / part)
        for setting in ("core.worktree", "core.bare", *["core.sparseCheckout"] * whole):
            attempt(folder.parent, "config", "--file", git_dir / "config", "--unset-all", setting)
        write_text(folder / ".git", f"gitdir: {git_dir}\n")
        for wanted in ((), (commit,)):  # not every server gives a commit that no branch has
            if not refs.commit_of(folder, commit):
                _online(folder, "fetch", "--quiet", "--no-recurse-submodules", "origin", *wanted)
        write_text(git_dir / _TIPS, f"{commit}\n{git(folder, 'rev-list', '--no-walk', '--all', '--reflog')}\n")
        git(folder, "update-ref", "--no-deref", "HEAD", commit)
        warnings = files.write(folder, donor)
    except (TessError, OSError):
        for made in (git_dir, folder):
            shutil.rmtree(made, ignore_errors=True)
        folder.mkdir()
        raise
    return warnings + bring(folder, [each.top for each in donors], whole)


def _online(folder: Path, *words: str) -> None:
    if (outcome := attempt(folder, *words, within=NETWORK_SECONDS)).code:
        raise TessError(outcome.reason)


def _without_files(git_dir: Path) -> dict[str, str]:
    """git refuses to start in a submodule's git data while the folder that `core.worktree` names is missing."""
    return {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(git_dir)}
