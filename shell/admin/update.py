"""Updating tess from wherever it was installed from."""

import json
import subprocess
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ...base import files, timeouts
from ...base.errors import TessError
from ...base.text import count, shorten, some
from ...base.user import User
from ...sessions.system.git import layout
from ...sessions.system.git.command import attempt, git

DISTRIBUTION = "tess-shell"
TIMEOUT_SECONDS = 1800
_PIP = (sys.executable, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--compile")


@dataclass(frozen=True)
class Update:
    source: str
    due: bool
    commits: tuple[str, ...] = ()
    """The subjects of what is new, where there is a checkout to read them from."""


def run(user: User, dry_run: bool) -> Update:
    share = Path.home() / ".local/share/tess"
    if Path(sys.prefix).resolve() == (share / "venv").resolve() and (share / "source").exists():
        source = Path(files.read_text(share / "source").removesuffix("\n"))
        installed = files.read_text(share / "commit").strip() if (share / "commit").exists() else ""
        installer = ["sh", str(source / "install.sh"), "--minimal", "--", "version"]
        return from_checkout(user, source, installed, installer, dry_run)
    origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:
        return _from_url(user, origin["url"], origin["vcs_info"], dry_run)
    if "dir_info" in origin:
        from urllib.request import url2pathname

        source = Path(url2pathname(origin["url"].removeprefix("file://")))
        editable = origin["dir_info"].get("editable")
        return from_checkout(
            user, source, None if editable else "", [*_PIP, *["-e"] * bool(editable), str(source)], dry_run
        )
    raise TessError(
        f"this tess came as a package; install the newer one with {sys.executable} -m pip install --upgrade"
    )


def from_checkout(user: User, source: Path, installed: str | None, install: list[str], dry_run: bool) -> Update:
    """Fast-forward, then install. `installed` is the commit that runs now; None where the checkout itself runs."""
    if not layout.at(source):
        raise TessError(f"{source}, which tess came from, is no git checkout now; clone tess and run its install.sh")
    if attempt(source, "rev-parse", "@{upstream}").code:
        raise TessError(f"{source} is not on a branch that follows another; switch it to the main branch")
    git(source, "fetch", "--quiet")
    commits = tuple(git(source, "log", "--no-show-signature", "--format=%s", "HEAD..@{upstream}").splitlines())
    update = Update(str(source), bool(commits) or installed not in (None, git(source, "rev-parse", "HEAD")), commits)
    if not update.due:
        return update
    if edited := git(source, "diff", "--name-only", "HEAD").splitlines():
        names = some(edited)
        raise TessError(f"{source} has local changes ({names}); commit or stash them, then update")
    if commits and (own := int(git(source, "rev-list", "--count", "@{upstream}..HEAD"))):
        raise TessError(f"{source} has {count(own, 'commit')} of its own; run git pull --rebase there, then update")
    if not dry_run:
        git(source, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "@{upstream}")
        _install(user, install)
    return update


def _from_url(user: User, url: str, known: dict[str, str], dry_run: bool) -> Update:
    wanted = known.get("requested_revision")
    tips = git(Path.home(), "ls-remote", "--", url, *([wanted, f"{wanted}^{{}}"] if wanted else ["HEAD"])).split()
    if not tips:
        raise TessError(f"tess was installed at {wanted}, which does not move; pip install another revision")
    update = Update(url, known["commit_id"] not in tips)
    if update.due and not dry_run:
        requirement = f"git+{url}" + (f"@{wanted}" if wanted else "")
        # The first brings new dependencies. pip then keeps a tess whose version number is the same, unless forced.
        _install(user, [*_PIP, requirement], [*_PIP, "--force-reinstall", "--no-deps", requirement])
    return update


def _install(user: User, *commands: list[str]) -> None:
    user.show("installing")
    for command in commands:
        try:
            done = timeouts.run(command, TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise TessError(f"pip did not end in {TIMEOUT_SECONDS // 60} minutes; tess update tries again") from None
        if done.returncode:
            reason = " ".join(done.stderr.splitlines()[-3:])
            raise TessError(f"the new tess did not install ({shorten(reason, 300)}); tess update tries again")
