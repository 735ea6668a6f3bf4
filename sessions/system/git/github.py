"""The doorway to gh, which honours GH_REPO and GH_HOST."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ....base import timeouts
from ....base.errors import TessError
from ....base.text import shorten
from .command import REPOSITORY_VARIABLES

TIMEOUT_SECONDS = 120
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
_UNWANTED = {*REPOSITORY_VARIABLES, "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"}


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    base: str


def find(checkout: Path, branch: str) -> PullRequest | None:
    """The open pull request of a branch. Another person's fork may have a branch of the same name."""
    wanted = "--json=number,url,baseRefName,isCrossRepository"
    pulls = json.loads(_gh(checkout, "list", f"--head={branch}", "--state=open", wanted))
    ours = (pull for pull in pulls if not pull["isCrossRepository"])
    return next((PullRequest(pull["number"], pull["url"], pull["baseRefName"]) for pull in ours), None)


def create(checkout: Path, branch: str, base: str, title: str, body: str) -> PullRequest:
    flags = (f"--head={branch}", f"--base={base}", f"--title={title}", "--body-file=-")
    url = _gh(checkout, "create", *flags, stdin=body).split()[-1]
    return PullRequest(int(url.rpartition("/")[2]), url, base)


def squash(checkout: Path, pull: PullRequest, commit: str) -> None:
    """Merge, unless the pull request has moved on from `commit`."""
    _gh(checkout, "merge", str(pull.number), "--squash", f"--match-head-commit={commit}")
    if json.loads(_gh(checkout, "view", str(pull.number), "--json=state"))["state"] != "MERGED":
        raise TessError(f"GitHub has queued {pull.url} and not merged it yet; ship again once it has")


def _gh(checkout: Path, action: str, *words: str, stdin: str = "") -> str:
    env = {name: value for name, value in os.environ.items() if name not in _UNWANTED} | _QUIET
    try:
        done = timeouts.run(["gh", "pr", action, *words], TIMEOUT_SECONDS, stdin, cwd=checkout, env=env)
    except FileNotFoundError:
        raise TessError("pull requests need gh; install it and ship again, or use tess merge") from None
    except subprocess.TimeoutExpired:
        raise TessError(f"gh pr {action} got no answer in {TIMEOUT_SECONDS} s; ship again to carry on") from None
    if done.returncode:
        raise TessError(f"gh pr {action} failed: {shorten(done.stderr or done.stdout, 400)}")
    return done.stdout
