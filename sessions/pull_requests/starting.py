"""Where `spawn --issue` and `spawn --pr` start from."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...base.display import Span
from ...base.errors import TessError, UsageError
from ...base.text import count, shorten
from ...base.user import User
from .. import store
from ..reserved import HERE
from ..spec import Spec
from ..store import trust
from ..system.git import refs, transfer
from ..system.git.command import attempt, git
from ..system.github import reading, repository
from ..system.github.model import PullRequest
from ..system.github.repository import Repository
from ..worktrees import feature as features
from ..worktrees import repos
from . import polling, tracked
from .quoting import NOTICE, quoted
from .tracked import Tracked

MAX_ISSUE_CHARACTERS = 60_000


def from_issue(user: User, wanted: Spec, number: int) -> tuple[Spec, reading.Issue]:
    """The spec with the issue as its task, after any words of the user's."""
    issue = reading.issue(_repository(wanted, "--issue")[2], _checked(number, "--issue"))
    if not issue.open:
        user.show(Span(f"issue {number} is closed", "warn"))
    if left_out := sum(not comment.trusted for comment in issue.comments):
        user.show(Span(f"leaving out {count(left_out, 'comment')} by people who cannot write there", "dim"))
    said = [f"{comment.author} added:\n{quoted(comment.body)}" for comment in issue.comments if comment.trusted]
    report = "\n\n".join([quoted(f"{issue.title}\n\n{issue.body}"), *said])[:MAX_ISSUE_CHARACTERS]
    task = [f"Resolve issue #{number}, {_title(issue.title)}.", wanted.task, f"It is at {issue.url}. {NOTICE}", report]
    return replace(wanted, task="\n\n".join(filter(None, task))), issue


def link(session: str, issue: reading.Issue) -> None:
    store.db().execute("REPLACE INTO issues VALUES (?, ?)", (session, issue.url))


def linked(session: str) -> str:
    """The address of the issue that it was started on, if any."""
    found = store.db().execute("SELECT url FROM issues WHERE session = ?", (session,)).fetchone()
    return str(found[0]) if found else ""


def look_up(number: int, url: str = "") -> reading.Issue:
    """Without its address, it is one of the repository that a session would start in."""
    where = repository.named(url.rpartition("/issues/")[0]) if url else _repository(Spec(), "an issue")[2]
    return reading.issue(where, number)


def closing(sessions: Sequence[str], where: Repository) -> list[str]:
    """The issues of these sessions, as a pull request in `where` names them."""
    urls = filter(None, map(linked, sessions))
    return [
        f"#{url.rpartition('/')[2]}" if f"/{where.slug}/issues/".lower() in url.lower() else url
        for url in dict.fromkeys(urls)
    ]


def from_pull(wanted: Spec, number: int) -> tuple[Spec, PullRequest]:
    """The spec for a worktree on that pull request. Nothing is made yet."""
    if wanted.name == HERE or wanted.feature or wanted.base or "," in wanted.agent:
        raise UsageError(
            "--pr makes one worktree from the pull request, so it takes one agent, and no --join, --base or ."
        )
    source, _, where = _repository(wanted, "--pr")
    pull = reading.one(where, _checked(number, "--pr"))
    if pull.state != "open":
        raise TessError(f"{pull.url} is {pull.state}; start from the base, without --pr")
    if holder := next((each for each in tracked.open_in(str(where)) if _is_at_work_on(each, number)), None):
        name = holder.path.parent.name
        raise TessError(f"{name} already works on {pull.url}; tell it, or pass --join {name} in place of --pr")
    free = features.is_name(pull.branch) and not features.taken(pull.branch) and not pull.fork
    name = wanted.name or (
        pull.branch if free and pull.branch not in refs.branches(source).checked_out else f"pr-{number}"
    )
    about = f"This worktree holds pull request #{number}, {pull.url}."
    task = f"{wanted.task}\n\n{about}" if wanted.task and wanted.agent.lower() != "terminal" else wanted.task
    return replace(wanted, name=name, task=task, repos=wanted.repos or [str(source)]), pull


@contextmanager
def on_pull(user: User, spec: Spec, pull: PullRequest) -> Iterator[Spec]:
    """Give the session that the block starts the pull request's commits, and then the pull request itself."""
    source, remote, where = _repository(spec, "--pr")
    if features.find(spec.feature):
        raise TessError(f"{spec.feature} already has a worktree; choose another name")
    transfer.fetch(source, remote, pull.base)
    if not (head := polling.head_of(source, remote, pull)):
        raise TessError(f"cannot fetch the commits of {pull.url} from {remote}; try again")
    require_trust(user, source, pull, theirs := _remote_of(source, remote, where, pull), head)
    made = _branch(source, spec.feature, head)
    try:
        transfer.set_upstream(source, spec.feature, theirs, pull.branch)  # first: a fork's gets no install unasked
        yield replace(spec, base=pull.base)
    except BaseException:
        if made and not features.stored(spec.feature):
            attempt(source, "update-ref", "-d", f"refs/heads/{spec.feature}", head)
            attempt(source, "config", "--remove-section", f"branch.{spec.feature}")
        raise
    for tree in feature.worktrees if (feature := features.stored(spec.feature)) else ():
        polling.watch(tracked.start(tree, where, theirs, head, pull))


def require_trust(user: User, source: Path, pull: PullRequest, remote: str, head: str) -> None:
    """For commits from another person's fork. Tests run them, and an agent runs the hooks that their settings name."""
    if pull.fork and remote != refs.branches(source).push_remote(""):
        trust.require(user, source, f"the code in {pull.url}, from {shorten(pull.fork, 80)}", head)


def _branch(source: Path, name: str, head: str) -> bool:
    """Whether it had to be made. One that is there already loses no commit."""
    branches = refs.branches(source)
    tip = branches.local.get(name, "")
    if tip and refs.contains(source, tip, head):
        return False
    if tip and (not refs.contains(source, head, tip) or name in branches.checked_out):
        raise TessError(
            f"the local branch {name} is in use or has other commits than the pull request; choose another name"
        )
    git(source, "update-ref", f"refs/heads/{name}", head, tip)
    return not tip


def _remote_of(source: Path, remote: str, where: Repository, pull: PullRequest) -> str:
    """The remote that holds its branch or, for a fork that is no remote here, a URL like the base's."""
    if not pull.fork:
        return remote
    fork = Repository(where.host, *pull.fork.split("/"))
    for name in refs.branches(source).remotes:
        if (found := repository.of_remote(source, name)) and found.is_same(fork):
            return name
    url, changed = re.subn(re.escape(where.slug), pull.fork, repository.url_of(source, remote), flags=re.IGNORECASE)
    return url if changed else f"https://{fork}.git"


def _repository(wanted: Spec, flag: str) -> tuple[Path, str, Repository]:
    first, *others = repos.choose(wanted.repos, (wanted.cwd or Path.cwd()).resolve())
    if others and flag == "--pr":
        raise UsageError("a pull request belongs to one repository; name it with --repo")
    remote = "" if first.url else refs.branches(first.path).remote
    if first.url or not (where := repository.of_base(first.path, remote)):
        raise TessError(f"{flag} needs a checkout with a remote on GitHub, and {first.path} is none")
    return first.path, remote, where


def _is_at_work_on(each: Tracked, number: int) -> bool:
    return each.seen.number == number and features.holding(each.path) is not None


def _checked(number: int, flag: str) -> int:
    if not 0 < number < 2**31:
        raise UsageError(f"{flag} takes its number on GitHub, not {shorten(str(number), 20)}")
    return number


def _title(title: str) -> str:
    """For the task's first line, which becomes a commit's subject."""
    return '"' + shorten(title, 100).replace('"', "'").replace("@", "") + '"'
