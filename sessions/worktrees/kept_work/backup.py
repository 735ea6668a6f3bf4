"""A copy, outside the repository, of all the git data that kept work needs and a fresh clone would lack.

It has the worktree's own git data, a pack of what the remote's main branch lacks, and that pack's LFS files.
"""

import json
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from ....base.errors import TessError
from ....base.files import write_text
from ...system import folders
from ...system.git import config, layout, lfs, refs, storage
from ...system.git.command import attempt, git
from ...system.git.layout import Checkout
from ...system.git.shelf import Shelf


@dataclass(frozen=True)
class Facts:
    pin: str
    needs: list[str]
    """The commits of the main branch that the pack builds on."""
    url: str


def facts(folder: Path) -> Facts | None:
    """None until the backup is whole."""
    file = folder / "facts.json"
    return Facts(**json.loads(file.read_bytes())) if file.exists() else None


def make(shelf: Shelf, folder: Path, all_lfs_files: bool = False) -> None:
    if facts(folder):
        return
    pin, settings = git(shelf.common, "rev-parse", "--verify", shelf.pin), config.read(shelf.common)
    needs, remote = _shared_with_base(shelf.common, pin)
    revisions = "".join(f"{line}\n" for line in (pin, *(f"^{commit}" for commit in needs)))
    for part in ("git", "pack"):
        folders.delete(folder / part)
    folder.mkdir(parents=True, exist_ok=True)
    draft = shelf.place / "tess-pack"  # git writes a pack only on its repository's own disk
    folders.delete(draft)
    draft.mkdir()
    git(shelf.common, "pack-objects", "--quiet", "--revs", "--window=0", draft / "pack", stdin=revisions)
    shutil.move(draft, folder / "pack")
    storage.copy(shelf.place, folder / "git")
    lfs.keep(shelf.common, folder / "lfs", revisions, *[f"{pin}^{{tree}}\n"] * all_lfs_files)
    write_text(folder / "facts.json", json.dumps(asdict(Facts(pin, needs, _url(settings, remote)))), 0o600)


def suits(folder: Path, repo: Checkout) -> bool:
    """Whether a repository is another clone of the one that was backed up."""
    if not (known := facts(folder)):
        return False
    same_remote = known.url and known.url == _url(config.read(repo.common), refs.branches(repo.common).remote)
    return bool(same_remote or (known.needs and not _lacking(repo.common, known.needs)))


def bring_back(shelf: Shelf, folder: Path) -> None:
    """Give the repository whatever it has lost since, or never had."""
    if not (known := facts(folder)):
        return
    if not shelf.place.exists():
        _check_fit(shelf, folder)
    if refs.commit_of(shelf.common, shelf.pin) != known.pin:
        _fetch(shelf.common, known.needs)
        for file in sorted((folder / "pack").iterdir(), reverse=True):  # git finds a pack by its .idx, so that is last
            storage.share(file, shelf.common / "objects/pack" / file.name)
        git(shelf.common, "hash-object", "-w", "--stdin")  # the empty file, which `git add -N` stages and no tree has
        git(shelf.common, "update-ref", shelf.pin, known.pin)
    lfs.give_back(shelf.common, folder / "lfs")
    if not shelf.place.exists():
        draft = shelf.place.with_name(f".{shelf.id}")
        folders.delete(draft)
        storage.copy(folder / "git", draft)
        draft.rename(shelf.place)


def _check_fit(shelf: Shelf, folder: Path) -> None:
    """Without its key, an encrypted file would be committed as plain text."""
    repo = (layout.at(shelf.common) or Checkout(shelf.common, shelf.common, shelf.common)).project
    for link in filter(Path.is_symlink, (folder / "git").iterdir()):
        if not (shelf.common / link.name).exists():
            raise TessError(f"{repo} lacks the keys of {link.name}, which this work needs; unlock it and try again")
    if (reftable := (folder / "git/reftable").exists()) != (shelf.common / "reftable").exists():
        form = "reftable" if reftable else "files"
        raise TessError(f"{repo} stores refs in another format than before; clone it with --ref-format={form}")


def _shared_with_base(repo: Path, pin: str) -> tuple[list[str], str]:
    """Other branches of the remote do not count, since they are deleted once they are merged."""
    try:
        branches = refs.branches(repo)
        return attempt(repo, "merge-base", "--all", pin, branches.base().tips[0]).out.split(), branches.remote
    except TessError:
        return [], ""


def _url(settings: dict[str, str], remote: str) -> str:
    """Without what differs between ssh and https, and without a password."""
    return re.sub(r"^(\w+://)?([^/]*@)?|(\.git)?/*$", "", settings.get(f"remote.{remote}.url", "")).replace(":", "/")


def _lacking(repo: Path, commits: list[str]) -> list[str]:
    return [
        commit for commit in commits if attempt(repo, "cat-file", "-e", commit, env={"GIT_NO_LAZY_FETCH": "1"}).code
    ]


def _fetch(repo: Path, commits: list[str]) -> None:
    """A shallow clone lacks them, and so does any clone after the main branch was rewritten."""
    if lacking := _lacking(repo, commits):
        attempt(repo, "fetch", "--quiet", "--no-tags", "--", refs.branches(repo).remote or "origin", *lacking)
        if lacking := _lacking(repo, lacking):
            raise TessError(f"{repo} lacks the commit {lacking[0][:12]} that this work builds on, and cannot fetch it")
