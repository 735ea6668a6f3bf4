"""Git objects that are kept outside their repository, where no push, gc or `git log --all` reaches them.

A vault holds packs. With the history of its *floor*, the commit that was checked out when it was made, they have all
that was ever sealed in it. An agent's hook uses this, so git is run without GitPython, whose import takes too long.
"""

import os
import shutil
import subprocess
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ....base import timeouts
from ....base.errors import TessError
from ....base.files import private
from .command import REPOSITORY_VARIABLES, SETTINGS, Outcome
from .layout import Checkout

SECONDS = 30
_QUICK = (f"core.hooksPath={os.devnull}", "core.looseCompression=0", "pack.compression=1", "index.sparse=false")
_FLAGS = [part for setting in (*SETTINGS, *_QUICK) for part in ("-c", setting)]
_PACK = ("pack-objects", "-q", "--revs", "--non-empty", "--window=0", "--delta-base-offset")


class Vault:
    """Git in a checkout, with a scratch index. New objects are scratch too, until they are sealed."""

    def __init__(self, folder: Path, checkout: Checkout) -> None:
        self.folder, self.checkout, self.scratch = folder, checkout, folder / "scratch"
        self.lfs = folder / "lfs"  # a folder for each commit that an undo left, with its LFS files
        self.env = {"GIT_OBJECT_DIRECTORY": str(self.scratch), "GIT_INDEX_FILE": str(self.scratch / "index")}
        self._env = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
        self._env |= self.env | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}

    def attempt(self, *words: str, stdin: str = "") -> Outcome:
        command, pipe = ["git", "-C", str(self.checkout.top), *_FLAGS, *words], subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=self._env)
        try:
            out, err = timeouts.communicate(process, SECONDS, os.fsencode(stdin))
        except subprocess.TimeoutExpired:
            raise TessError(f"git {words[0]} in {self.checkout.top} did not end within {SECONDS} s") from None
        return Outcome(process.returncode, os.fsdecode(out), os.fsdecode(err))

    def git(self, *words: str, stdin: str = "") -> str:
        """What git printed, whole."""
        outcome = self.attempt(*words, stdin=stdin)
        if outcome.code:
            raise TessError(f"git {words[0]} failed in {self.checkout.top}: {outcome.reason}")
        return outcome.out

    def copy_index(self) -> None:
        """With its time, by which git tells which entries to distrust."""
        (self.scratch / "index").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy2(self.checkout.git_dir / "index", self.scratch / "index")

    def write_tree(self) -> str:
        return self.git("write-tree", "--missing-ok").strip()

    def seal(self, head: str, trees: Collection[str], blobs: Iterable[str] = ()) -> None:
        """Keep a commit, trees and blobs. Only what the last seal lacked is packed."""
        wanted, floor = [*filter(None, [head]), *trees], self._read("floor") or _with_tree(head)
        try:
            self._pack(self.folder, [*wanted, *blobs], [*floor, *self._read("sealed")])
        except TessError:  # history was rewritten and pruned from under the floor
            self._pack(self.folder, [*wanted, *blobs], floor := _with_tree(head))
        self._write("floor", floor)
        self._write("sealed", wanted)

    def keep_only(self, objects: Collection[str]) -> None:
        old = set(self.folder.glob("pack/*"))
        new = self._pack(self.folder, objects, self._read("floor"))
        self._write("sealed", [])
        for file in old:
            if file.stem.removeprefix("pack-") not in new:
                file.unlink()
        for held in self.lfs.glob("*"):
            if held.name not in objects:
                shutil.rmtree(held)

    def give_back(self, objects: Iterable[str], present: str) -> None:
        """Copy objects into the repository, which has the commit `present`."""
        self._pack(self.checkout.common / "objects", objects, _with_tree(present), to_disk=True)

    def _pack(self, store: Path, objects: Iterable[str], without: Iterable[str], to_disk: bool = False) -> list[str]:
        asked = "".join([*(f"{name}\n" for name in objects), *(f"^{name}\n" for name in without)])
        if not to_disk:
            return self.git(*_PACK, "--missing=allow-any", str(store / "pack/pack"), stdin=asked).split()
        # git renames a pack into place, and the repository may be on another disk.
        names = self.git(*_PACK, "--missing=allow-promisor", str(self.scratch / "out"), stdin=asked).split()
        (store / "pack").mkdir(exist_ok=True)
        for name in (f"{name}.{kind}" for name in names for kind in ("pack", "idx")):
            draft = store / "pack" / f"tmp_tess_{os.getpid()}"
            shutil.copyfile(self.scratch / f"out-{name}", draft)
            draft.replace(store / "pack" / f"pack-{name}")
        return names

    def _read(self, name: str) -> list[str]:
        file = self.folder / name
        return file.read_text().split() if file.exists() else []

    def _write(self, name: str, objects: list[str]) -> None:
        (self.scratch / name).write_text("\n".join(objects))
        (self.scratch / name).replace(self.folder / name)


@contextmanager
def opened(folder: Path, checkout: Checkout) -> Iterator[Vault]:
    """The caller keeps others out of the folder meanwhile."""
    vault = Vault(folder, checkout)
    shutil.rmtree(vault.scratch, ignore_errors=True)
    private(folder / "pack")
    lenders = b"\n".join(map(os.fsencode, (folder, checkout.common / "objects")))
    (private(vault.scratch / "info") / "alternates").write_bytes(lenders)
    try:
        yield vault
    finally:
        shutil.rmtree(vault.scratch, ignore_errors=True)


def _with_tree(commit: str) -> list[str]:
    return [commit, f"{commit}^{{tree}}"] if commit else []
