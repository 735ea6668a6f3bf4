"""Writing a new checkout's files, through the filters that the main checkout has: LFS, git-crypt and others."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from ....base.errors import TessError
from ...system.git import config, layout
from ...system.git.command import attempt, fields, git, joined
from ...system.git.layout import Checkout

# A download that cannot be made soon, or without a password, leaves a pointer and fails nothing.
_LFS = {"lfs.skipdownloaderrors": "true", "lfs.dialtimeout": "2", "lfs.tlstimeout": "5", "lfs.transfer.maxretries": "1"}
_GITS_OWN = {"branches", "hooks", "info", "lfs", "logs", "modules", "objects", "refs", "reftable", "worktrees"}


def write(
    folder: Path,
    main: Checkout,
    holding: Sequence[int] = (),
    unfiltered: Callable[[], object] = list,
    staged: bool = False,
) -> list[str]:
    """Fill an empty checkout, and return warnings.

    A filter may be a script of the project, or read a key that git ignores. So filtered files are written as they
    are stored, then `unfiltered` is called to bring what else is needed, and then they are written properly.
    """
    settings = config.read(folder)
    filters = {name: commands for name, commands in config.filters(settings).items() if name != "lfs"}
    commands = [command for each in filters.values() for command in each]
    _link_keys(folder, main, " ".join([*filters, *commands]))
    env = config.overriding(_LFS | config.without_filters(*filters))
    words = (
        ("checkout-index", "--all", "--index") if staged else ("reset", "--quiet", "--hard", "--no-recurse-submodules")
    )
    outcome = attempt(folder, *words, env=env, holding=holding)
    if outcome.code:
        raise TessError(f"cannot check out {folder}: {outcome.reason}")
    unfiltered()
    if os.path.isfile(attributes := folder / ".gitattributes") and b"filter=lfs" in attributes.read_bytes():
        (main.common / "lfs").mkdir(exist_ok=True)  # an agent's sandbox can only be opened to a folder that exists
    if filters and (paths := _filtered(folder, list(filters))):
        _bring_named_files(folder, main, commands)
        for path in paths:
            (folder / path).unlink()
        git(folder, "checkout-index", "--index", "-z", "--stdin", stdin=joined(paths), holding=holding)
    if "Error downloading object" in outcome.err:
        return [f"some Git LFS files could not be downloaded, and are only pointers; run git lfs pull in {folder}"]
    return []


def _filtered(folder: Path, names: list[str]) -> list[str]:
    present = [entry[2:] for entry in fields(git(folder, "ls-files", "-z", "-t")) if entry[0] == "H"]
    answers = git(folder, "check-attr", "-z", "--stdin", "filter", stdin=joined(present)).split("\0")
    paths = (path for path, name in zip(answers[::3], answers[2::3], strict=False) if name in names)
    return [path for path in paths if (folder / path).is_file()]


def _link_keys(folder: Path, main: Checkout, mentions: str) -> None:
    """git-crypt and its like keep keys in a folder of the git data, and look for it in each worktree's own."""
    own = layout.at(folder)
    if not own or not mentions:
        return
    for entry in main.common.iterdir():
        link = own.git_dir / entry.name
        if entry.is_dir() and entry.name not in _GITS_OWN and entry.name in mentions and not link.exists():
            link.symlink_to(Path("../..", entry.name) if own.linked else entry)


def _bring_named_files(folder: Path, main: Checkout, commands: list[str]) -> None:
    """Those that a filter's command names, and that git ignores."""
    words = {word.removeprefix("./") for command in commands for word in re.findall(r"[\w./-]+", command)}
    for word in words:
        lacking = os.path.isfile(main.top / word) and not os.path.lexists(folder / word)
        if lacking and attempt(folder, "check-ignore", "-q", "--", word).code == 0:
            (folder / word).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(main.top / word, folder / word)
