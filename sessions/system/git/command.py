"""The doorway to git. It owns encoding, time-outs, and the settings that must not vary from user to user."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ....base import timeouts
from ....base.errors import TessError
from ....base.text import shorten
from . import layout

LOOKUP_SECONDS = 30  # reads settings or refs
SCAN_SECONDS = 180  # reads a whole checkout or history
WORK_SECONDS = 1800  # writes files, runs the user's hooks and filters, or crosses the network
REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_DIFF_OPTS"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
    *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)
SETTINGS = (
    "color.ui=false",
    "core.abbrev=auto",
    "core.checkStat=default",
    "core.filesRefLockTimeout=10000",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.packedRefsTimeout=10000",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "diff.autoRefreshIndex=true",
    "diff.orderFile=/dev/null",
    "diff.suppressBlankEmpty=false",
    "gc.auto=0",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "maintenance.auto=false",
    "safe.bareRepository=all",
    "submodule.recurse=false",
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
# What is committed or pushed goes past the user's own checks, and Git LFS uploads from a hook.
_WITH_HOOKS = ("commit", "push")
_MAY_PROMPT = ("clone", "commit", "commit-tree", "fetch", "push", "reset", "submodule")
_LOOKUPS = ("check-ref-format", "config", "for-each-ref", "remote", "rev-parse", "show-ref", "symbolic-ref", "var")
_SCANS = (
    *("branch", "cat-file", "check-attr", "check-ignore", "diff", "diff-files", "diff-index", "diff-tree", "log"),
    *("ls-files", "ls-remote", "ls-tree", "merge-base", "rev-list", "show", "status", "update-ref"),
)

Word = str | Path


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def reason(self) -> str:
        """What went wrong, on one line."""
        lines = [line for line in (self.err or self.out).splitlines() if not line.startswith("hint:")]
        return shorten(" ".join(line.removeprefix("fatal: ").removeprefix("error: ") for line in lines[-8:]), 400)


def attempt(
    where: Path,
    *words: Word,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    holding: Sequence[int] = (),
    within: float = 0,
) -> Outcome:
    """Run git. The locks in `holding` last until it ends, even if tess is killed first.

    `within` is for a call that nobody asked for: it gets only those seconds, and asks for no password.
    """
    try:
        from git import Git
    except ImportError:
        raise TessError("git is not installed; install it and try again") from None
    hooks = missing_hooks(where) if words[0] in _WITH_HOOKS else "" if words[0] == "config" else os.devnull
    settings = (*SETTINGS, f"core.hooksPath={hooks}") if hooks else SETTINGS
    command = ["git", "-C", where, *(part for setting in settings for part in ("-c", setting)), *words]
    if inherited := [name for name in REPOSITORY_VARIABLES if name in os.environ and name not in (env or {})]:
        command = ["env", *(f"-u{name}" for name in inherited), *command]
    # Without a terminal of its own, ssh fails at once where it would ask for a passphrase.
    unattended = bool(within) or (words[0] in _MAY_PROMPT and not (os.isatty(0) and sys.stdout.isatty()))
    env = {"GIT_ASKPASS": "", **(env or {})} if within else env
    running = Git("/").execute(
        list(map(str, command)),
        as_process=True,
        istream=subprocess.PIPE,
        env={"GIT_OPTIONAL_LOCKS": "0", **(_NO_PROMPTS if unattended else {}), **(env or {})},
        start_new_session=unattended,
        pass_fds=holding,
    )
    assert running.proc is not None
    usual = LOOKUP_SECONDS if words[0] in _LOOKUPS else SCAN_SECONDS if words[0] in _SCANS else WORK_SECONDS
    seconds = within or usual
    try:
        out, err = timeouts.communicate(running.proc, seconds, os.fsencode(stdin))
    except subprocess.TimeoutExpired:
        raise TessError(f"git {words[0]} in {where} did not end within {seconds:g} s, so tess stopped it") from None
    return Outcome(running.proc.returncode, os.fsdecode(out).removesuffix("\n"), os.fsdecode(err))


def git(
    where: Path, *words: Word, stdin: str = "", env: Mapping[str, str] | None = None, holding: Sequence[int] = ()
) -> str:
    """What git printed. A failure is a TessError."""
    outcome = attempt(where, *words, stdin=stdin, env=env, holding=holding)
    if outcome.code:
        raise TessError(f"git {words[0]} failed in {where}: {outcome.reason}")
    return outcome.out


def missing_hooks(checkout: Path) -> str:
    """The main checkout's hooks, if `core.hooksPath` is relative and finds none here. git would skip them silently."""
    found = layout.at(checkout)
    path = attempt(checkout, "config", "--type=path", "core.hooksPath").out if found and found.linked else ""
    if found and path and not os.path.isdir(checkout / path) and os.path.isdir(found.project / path):
        return str((found.project / path).resolve())
    return ""


def fields(output: str) -> list[str]:
    """The parts of `-z` output."""
    return [field for field in output.split("\0") if field]


def joined(paths: Sequence[str]) -> str:
    """Paths as `-z` input."""
    return "".join(f"{path}\0" for path in paths)
