"""Asking GitHub about pull requests, issues and logs. Nothing here changes anything."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ....base import per_command
from ....base.errors import TessError
from . import checks
from .answers import at, nodes
from .command import BadQuery, Json, attempt, gh, graphql
from .model import Check, Comment, PullRequest
from .repository import Repository

MOST_AT_ONCE = 50
MAX_COMMENT_CHARACTERS = 8000
_BASICS = (
    "id,number,url,title,state,isDraft,baseRefName,headRefName,headRefOid,isCrossRepository,headRepositoryOwner,"
    "headRepository,mergeCommit"
)
_STANDING = "mergeable,mergeStateStatus,reviewDecision,autoMergeRequest,statusCheckRollup,reviews"
# Whether a check is required depends on the pull request, so this part cannot be in the fragment.
_ONE = """p%(number)d: pullRequest(number: %(number)d) {
  ...Followed
  commits(last: 1) { nodes { commit {
    checkSuites(last: 100) { nodes { createdAt status conclusion workflowRun { url event workflow { name } } } }
    statusCheckRollup { state contexts(first: 100) { totalCount nodes {
      ... on StatusContext { id context state description targetUrl isRequired(pullRequestNumber: %(number)d) }
      ... on CheckRun {
        id databaseId name status conclusion title detailsUrl startedAt isRequired(pullRequestNumber: %(number)d)
        checkSuite { app { slug } workflowRun { event workflow { name } } }
      }
    } } }
  } } }
}"""
_SEVERAL = """query Followed($owner: String!, $name: String!, $threadsBefore: String) {
  rateLimit { cost remaining resetAt }
  repository(owner: $owner, name: $name) { %s }
}"""
_CHECK = """query CheckOutput($id: ID!) { node(id: $id) { ... on CheckRun {
  summary text annotations(first: 50) { nodes { path message location { start { line } } } }
} } }"""
_ISSUE = """query Issue($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
  issueOrPullRequest(number: $number) { __typename ... on Issue {
    url title body state
    comments(last: 50) { nodes { id body viewerDidAuthor authorAssociation isMinimized author { __typename login } } }
  } }
} }"""
_REVIEWS = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes-requested", "REVIEW_REQUIRED": "required"}


class Allowance(NamedTuple):
    """What a request cost of GitHub's hourly points, and what is left of them until when."""

    cost: int
    remaining: int
    resets: float


class Issue(NamedTuple):
    number: int
    url: str
    title: str
    body: str
    open: bool
    comments: list[Comment]


def several(repository: Repository, numbers: Sequence[int]) -> tuple[dict[int, PullRequest], Allowance | None]:
    """Up to MOST_AT_ONCE, in one request unless one has over 100 threads. One that GitHub no longer has is left out."""
    try:
        data = _followed(repository, numbers)
        _add_earlier_threads(repository, data)
    except BadQuery:
        return {number: pull for number in numbers if (pull := _viewed(repository, number))}, None
    if not data.get("repository"):
        raise TessError(f"GitHub does not show {repository.slug} to you; see gh auth status")
    pulls = {node["number"]: _pull(repository, node) for node in data["repository"].values() if node}
    # One part that fails makes the whole pull request null, just as if it had been deleted.
    pulls |= {number: pull for number in numbers if number not in pulls and (pull := _viewed(repository, number))}
    if not (limit := data.get("rateLimit")):
        return pulls, None
    return pulls, Allowance(limit["cost"], limit["remaining"], datetime.fromisoformat(limit["resetAt"]).timestamp())


def one(repository: Repository, number: int) -> PullRequest:
    if found := several(repository, [number])[0].get(number):
        return found
    raise TessError(f"{repository.slug} has no pull request {number}")


def of_branch(repository: Repository, owner: str, branch: str) -> list[PullRequest]:
    """Newest first, without checks or reviews. `owner` has the fork that holds the branch; others may have one too."""
    listed = gh("pr", "list", f"--repo={repository}", f"--head={branch}", "--state=all", f"--json={_BASICS}")
    pulls = (_pull(repository, node) for node in json.loads(listed))
    return [pull for pull in pulls if pull.fork.partition("/")[0].lower() == owner.lower()]


def issue(repository: Repository, number: int) -> Issue:
    data = graphql(repository.host, _ISSUE, owner=repository.owner, name=repository.name, number=number)
    if not (node := at(data, "repository", "issueOrPullRequest")):
        raise TessError(f"{repository.slug} has no issue {number}")
    if node["__typename"] != "Issue":
        raise TessError(f"{number} is a pull request of {repository.slug}, not an issue; pass --pr {number}")
    comments = list(_conversation(repository, node))
    return Issue(number, node["url"], node["title"], node["body"], node["state"] == "OPEN", comments)


def log(repository: Repository, check: Check) -> str:
    """A job's whole log, or else what another service reported of its check."""
    if check.job:
        words = ("api", f"--hostname={repository.host}", f"repos/{repository.slug}/actions/jobs/{check.job}/logs")
        done = attempt(*words, "--allow-escape-sequences")
        if "unknown flag" in done.stderr:  # an older gh lets them through unasked
            done = attempt(*words)
        if not done.returncode:
            return done.stdout
    node = at(graphql(repository.host, _CHECK, id=check.node), "node") if check.node else {}
    notes = [
        f"{note['path']}:{note['location']['start']['line']}: {note['message']}" for note in nodes(node, "annotations")
    ]
    return "\n".join(filter(None, (check.summary, node.get("summary"), node.get("text"), *notes)))


def _followed(repository: Repository, numbers: Sequence[int], **page: str) -> Json:
    query = _SEVERAL % "\n".join(_ONE % {"number": number} for number in numbers)
    fragments = Path(__file__).with_name("pull_request.graphql").read_text("utf-8")
    return graphql(repository.host, f"{query}\n{fragments}", owner=repository.owner, name=repository.name, **page)


def _add_earlier_threads(repository: Repository, data: Json) -> None:
    """GitHub gives 100 at a time. A pull request with a page that fails becomes null, as with any other part."""
    pulls = at(data, "repository")
    for alias, pull in pulls.items():
        page = pull or {}
        while (edge := at(page, "reviewThreads", "pageInfo")).get("hasPreviousPage"):
            more = _followed(repository, [pull["number"]], threadsBefore=edge["startCursor"])
            page = at(more, "repository", alias)
            pull["reviewThreads"]["nodes"] = nodes(page, "reviewThreads") + nodes(pull, "reviewThreads")
            pulls[alias] = pull if page else None
            if limit := more.get("rateLimit"):
                data["rateLimit"] = limit | {"cost": limit["cost"] + at(data, "rateLimit").get("cost", 0)}


def _viewed(repository: Repository, number: int) -> PullRequest | None:
    """Through gh, which knows what an older server can be asked. That leaves out the comments."""
    which = (str(number), f"--repo={repository}")
    try:
        node = json.loads(gh("pr", "view", *which, f"--json={_BASICS},{_STANDING}"))
    except TessError as error:
        if "Could not resolve to a PullRequest" in str(error):
            return None
        raise
    runs = node["statusCheckRollup"] or ()
    required = _required(which) if runs and node["mergeStateStatus"] == "BLOCKED" else set()
    contexts = [each | {"isRequired": (each.get("name") or each["context"]) in required} for each in runs]
    # A reviewer's later remark does not take back their verdict.
    verdicts = {_login(each): each for each in node["reviews"] or () if each["state"] not in ("COMMENTED", "PENDING")}
    node |= {
        "reviews": None,
        "latestOpinionatedReviews": {"nodes": list(verdicts.values())},
        "commits": {"nodes": [{"commit": {"statusCheckRollup": {"contexts": {"nodes": contexts}}}}]},
    }
    return _pull(repository, node)._replace(partial=True)


def _required(which: tuple[str, ...]) -> set[str]:
    """Empty where gh cannot say, so that tess itself waits for every check."""
    listed = attempt("pr", "checks", *which, "--required", "--json=name").stdout
    try:
        return {each["name"] for each in json.loads(listed)}
    except ValueError:
        return set()


def _pull(repository: Repository, node: Json) -> PullRequest:
    opinions = nodes(node, "latestOpinionatedReviews")
    objectors = tuple(_login(review) for review in opinions if review["state"] == "CHANGES_REQUESTED")
    # Where no review is required, GitHub gives no decision, whatever the reviewers have said.
    decision = "CHANGES_REQUESTED" if objectors else node.get("reviewDecision")
    decision = decision or next((review["state"] for review in opinions if review["state"] == "APPROVED"), "")
    fork = f"{at(node, 'headRepositoryOwner').get('login', 'ghost')}/{at(node, 'headRepository').get('name', '')}"
    last = next(iter(nodes(node, "commits")), {})
    return PullRequest(
        number=node["number"],
        url=node["url"],
        id=node["id"],
        title=node["title"],
        state=node["state"].lower(),
        draft=node["isDraft"],
        base=node["baseRefName"],
        branch=node["headRefName"],
        head=node["headRefOid"],
        fork=fork if node["isCrossRepository"] else "",
        merge_commit=at(node, "mergeCommit").get("oid", ""),
        conflict=node.get("mergeable") == "CONFLICTING",
        merge_state=node.get("mergeStateStatus") or "UNKNOWN",
        review=_REVIEWS.get(decision, ""),
        objectors=objectors,
        approvers=tuple(_login(review) for review in opinions if review["state"] == "APPROVED"),
        armed=bool(node.get("autoMergeRequest") or node.get("isInMergeQueue")),
        queued=bool(node.get("isInMergeQueue")),
        has_queue=bool(node.get("isMergeQueueEnabled")),
        base_has_checks=bool(at(node, "baseRef", "target", "statusCheckRollup")),
        checks=checks.of(at(last, "commit")),
        comments=(*_reviews(node, objectors), *_threads(node), *_conversation(repository, node)),
    )


def _reviews(node: Json, objectors: Iterable[str]) -> Iterator[Comment]:
    """What reviewers wrote above their threads, since they last approved."""
    open_ones: list[Json] = []
    for review in nodes(node, "reviews"):
        if review["state"] == "APPROVED":
            open_ones = [other for other in open_ones if _login(other) != _login(review)]
        elif review["state"] == "CHANGES_REQUESTED" and _login(review) in objectors:
            open_ones.append(review | {"body": review["body"] or "(requested changes)"})
        elif review["state"] in ("COMMENTED", "CHANGES_REQUESTED") and review["body"] and not _is_bot(review):
            open_ones.append(review)
    return (_comment(review, review["authorCanPushToRepository"]) for review in open_ones)


def _threads(node: Json) -> Iterator[Comment]:
    for thread in nodes(node, "reviewThreads"):
        line = thread["line"] or thread["originalLine"]
        place = thread["path"] + (f":{line}" if line else "") + " (of an earlier commit)" * thread["isOutdated"]
        said = [each for each in nodes(thread, "comments") if each["state"] != "PENDING" and not each["isMinimized"]]
        for each in () if thread["isResolved"] else said:
            comment = _comment(each, at(each, "pullRequestReview").get("authorCanPushToRepository", False))
            own_reply = each["viewerDidAuthor"] and not said[0]["viewerDidAuthor"]
            yield comment._replace(place=place, thread=thread["id"], own_reply=own_reply)


def _conversation(repository: Repository, node: Json) -> Iterator[Comment]:
    """Without the coverage reports and preview links of bots."""
    # Only those who can write there may ask who else can, but a review says it to anyone.
    writers = {_login(review) for review in nodes(node, "reviews") if review["authorCanPushToRepository"]} - {"ghost"}
    for each in nodes(node, "comments"):
        if not each["isMinimized"] and not _is_bot(each):
            role = each["authorAssociation"]
            known = role == "OWNER" or _login(each) in writers
            asked = not known and not each["viewerDidAuthor"]
            member = asked and role in ("MEMBER", "COLLABORATOR") and _can_write(repository, _login(each))
            yield _comment(each, known or member)


@per_command.cache
def _can_write(repository: Repository, login: str) -> bool:
    """A member of the organisation, and even a collaborator, may have no more than the right to read."""
    path = f"repos/{repository.slug}/collaborators/{login}/permission"
    return attempt("api", f"--hostname={repository.host}", path, "--jq=.permission").stdout.strip() in (
        "admin",
        "write",
    )


def _comment(node: Json, can_write: bool) -> Comment:
    return Comment(
        node["id"], _login(node), can_write or node["viewerDidAuthor"], node["body"][:MAX_COMMENT_CHARACTERS]
    )


def _login(node: Json) -> str:
    return str(at(node, "author").get("login", "ghost"))


def _is_bot(node: Json) -> bool:
    return bool(at(node, "author").get("__typename") == "Bot")
