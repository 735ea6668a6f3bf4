"""Opening, changing and merging pull requests."""

import json
import re
import tempfile
from collections.abc import Callable, Sequence

from ....base.errors import TessError, UsageError
from ....base.text import shorten
from .command import Json, gh, graphql
from .model import PullRequest
from .repository import Repository

METHODS = {"squash": "squashMergeAllowed", "merge": "mergeCommitAllowed", "rebase": "rebaseMergeAllowed"}
_CREATE = """mutation PullRequestCreate($input: CreatePullRequestInput!) {
  createPullRequest(input: $input) { pullRequest { url } }
}"""
_DEQUEUE = "mutation Dequeue($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }"
_NOT_THAT_METHOD = re.compile(
    r"(squash|rebase|merge commit|merge method).*not allowed|not contain merge", re.IGNORECASE
)


def create(repository: Repository, head: str, base: str, title: str, body: str, draft: bool) -> tuple[int, str]:
    """Its number and its link. `head` is `OWNER:BRANCH` for a fork's branch."""
    given = {"headRefName": head, "baseRefName": base, "title": title, "body": body, "draft": draft}
    try:
        given["repositoryId"] = json.loads(gh("repo", "view", str(repository), "--json=id"))["id"]
        answer = _send(repository, "POST", "graphql", {"query": _CREATE, "variables": {"input": given}})
    except TessError as error:
        raise type(error)(f"cannot open the pull request: {error}") from None
    url = json.loads(answer)["data"]["createPullRequest"]["pullRequest"]["url"]
    return int(url.rpartition("/")[2]), url


def retitle(repository: Repository, number: int, title: str) -> None:
    _send(repository, "PATCH", f"repos/{repository.slug}/pulls/{number}", {"title": title})


def revise(repository: Repository, number: int, change: Callable[[str], str]) -> None:
    """Change its body as it is now, and write nothing if that changes nothing."""
    body = json.loads(gh("pr", "view", str(number), f"--repo={repository}", "--json=body"))["body"]
    if (new := change(body)) != body:
        _send(repository, "PATCH", f"repos/{repository.slug}/pulls/{number}", {"body": new})


def check_reviewers(names: Sequence[str]) -> None:
    if odd := next((name for name in names if not re.fullmatch(r"@?\w[\w.-]*(/[\w.-]+|\[bot\])?", name)), ""):
        raise UsageError(f'"{shorten(odd, 60)}" is not a reviewer; give a GitHub login, or ORG/TEAM')


def request_reviews(repository: Repository, number: int, names: Sequence[str]) -> None:
    """Not through `gh pr edit`, which also reads projects and so needs more of a token."""
    asked = (f"{'team_' * ('/' in name)}reviewers[]={name.removeprefix('@').rpartition('/')[2]}" for name in names)
    _rest(repository, "POST", f"pulls/{number}/requested_reviewers", *asked)


def set_draft(repository: Repository, number: int, draft: bool) -> None:
    gh("pr", "ready", str(number), f"--repo={repository}", *["--undo"] * draft)


def merge(repository: Repository, number: int, commit: str, *, auto: bool = False) -> str:
    """Merge, or queue, unless the pull request has moved on from `commit`. Returns the method that was allowed.

    With `auto`, GitHub merges it once what it requires has passed.
    """
    settings = json.loads(gh("repo", "view", str(repository), f"--json={','.join(METHODS.values())}"))
    *others, last = [method for method, key in METHODS.items() if settings[key]] or list(METHODS)
    words = ("pr", "merge", str(number), f"--repo={repository}", f"--match-head-commit={commit}", *["--auto"] * auto)
    for method in others:
        try:
            gh(*words, f"--{method}")
            return method
        except TessError as error:
            if not _NOT_THAT_METHOD.search(str(error)):  # a branch's rules can allow less than its repository does
                raise
    gh(*words, f"--{last}")
    return last


def disarm(repository: Repository, pull: PullRequest) -> None:
    """Turn auto-merge off, or take it out of the merge queue, for which gh has no command."""
    if not pull.queued:
        gh("pr", "merge", str(pull.number), f"--repo={repository}", "--disable-auto")
    elif not graphql(repository.host, _DEQUEUE, id=pull.id)["dequeuePullRequest"]:
        raise TessError(f"GitHub would not take {pull.url} out of the merge queue")


def _send(repository: Repository, method: str, path: str, body: Json) -> str:
    """In a file of the user's alone. `gh pr create` takes a title only on its command line, which others can read."""
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(body, file)
        file.flush()
        return gh("api", path, f"--hostname={repository.host}", f"--method={method}", "--input", file.name)


def _rest(repository: Repository, method: str, path: str, *fields: str) -> None:
    flags = (f"--hostname={repository.host}", f"--method={method}", *(f"--raw-field={field}" for field in fields))
    gh("api", f"repos/{repository.slug}/{path}", *flags)
