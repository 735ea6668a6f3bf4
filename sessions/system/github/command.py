"""The doorway to gh. Every call names its repository, so that gh never guesses where it goes."""

import json
import os
import subprocess
from typing import Any

from ....base import timeouts
from ....base.errors import TessError
from ....base.text import shorten
from ..git.command import REPOSITORY_VARIABLES

TIMEOUT_SECONDS = 120
Json = dict[str, Any]
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
_UNWANTED = {*REPOSITORY_VARIABLES, "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "GH_REPO"}


class RateLimited(TessError):
    """GitHub wants no more requests for a while."""


class BadQuery(TessError):
    """GitHub answered, and would not run the query. An older Enterprise Server lacks some fields."""


def attempt(*words: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    env = {name: value for name, value in os.environ.items() if name not in _UNWANTED} | _QUIET
    try:
        return timeouts.run(["gh", *words], TIMEOUT_SECONDS, stdin, cwd="/", env=env)
    except FileNotFoundError:
        raise TessError("pull requests need gh; install it and try again, or use tess merge") from None
    except subprocess.TimeoutExpired:
        raise TessError(f"gh {' '.join(words[:2])} got no answer in {TIMEOUT_SECONDS} s; try again") from None


def gh(*words: str, stdin: str = "") -> str:
    """What gh printed. A failure is a TessError."""
    done = attempt(*words, stdin=stdin)
    if done.returncode:
        raise _failure(words, done)
    return done.stdout


def graphql(host: str, query: str, **variables: str | int) -> Json:
    """The answer's data. A part that GitHub could not give, such as a deleted pull request, is null."""
    given = (f"--{'raw-' * isinstance(value, str)}field={name}={value}" for name, value in variables.items())
    words = ("api", "graphql", f"--hostname={host}", f"--raw-field=query={query}", *given)
    done = attempt(*words)
    try:
        answer = dict(json.loads(done.stdout))
    except ValueError:
        answer = {}
    if answer.get("data"):
        return dict(answer["data"])
    failure = _failure(words, done)
    answered = not answer.keys().isdisjoint(("data", "errors")) and not isinstance(failure, RateLimited)
    raise BadQuery(str(failure)) if answered else failure


def _failure(words: tuple[str, ...], done: subprocess.CompletedProcess[str]) -> TessError:
    reason = shorten((done.stderr or done.stdout).removeprefix("gh: "), 400)
    return (RateLimited if "rate limit" in reason.lower() else TessError)(f"gh {' '.join(words[:2])} failed: {reason}")
