"""The mock GitHub's repositories and pull requests, which a test changes as people and CI services would."""

import re
from itertools import count

VIEWER = "dev"
WRITERS = (VIEWER, "maintainer")
_ids = count(1)


class Refused(Exception):
    def __init__(self, message, status=422):
        super().__init__(message)
        self.status = status


def connection(nodes):
    return {"nodes": nodes, "totalCount": len(nodes), "pageInfo": {"hasNextPage": False, "hasPreviousPage": False}}


def last_page(nodes, given):
    end = int(given.get("before") or len(nodes))
    start = max(0, end - given.get("last", end))
    edge = {"hasNextPage": end < len(nodes), "hasPreviousPage": start > 0, "startCursor": str(start)}
    return {"nodes": nodes[start:end], "totalCount": len(nodes), "pageInfo": edge}


def user(login):
    return {"__typename": "Bot" if login.endswith("-bot") else "User", "id": f"U_{login}", "login": login}


def said(author, body, **more):
    """`member` belongs to the organisation, and may only read."""
    role = "MEMBER" if author in ("maintainer", "member") else "NONE"
    return {
        "id": f"C_{next(_ids)}",
        "body": body,
        "author": user(author),
        "viewerDidAuthor": author == VIEWER,
        "authorAssociation": role,
        "authorCanPushToRepository": author in WRITERS,
        "isMinimized": False,
        "includesCreatedEdit": False,
        "state": "SUBMITTED",
        **more,
    }


class Repository:
    def __init__(self, github, slug, bare):
        self.github, self.slug, self.bare = github, slug, bare
        self.pulls, self.issues, self.runs, self.statuses, self.suites = [], {}, [], [], []
        self.methods, self.branch_methods = {"SQUASH", "MERGE", "REBASE"}, {"SQUASH", "MERGE", "REBASE"}
        self.required = set()  # checks
        self.auto_merge, self.queue, self.strict, self.needs_review = True, False, False, False
        self.ci = None  # called with each new head of a pull request

    def git(self, *words, code=0):
        done = self.github.world.run("git", "-c", "safe.bareRepository=all", *words, cwd=self.bare, code=None)
        if done.returncode and code == 0:
            raise Refused(f"git {words[0]} failed: {done.stderr}")
        return None if done.returncode else done.stdout.strip()

    def tip(self, branch):
        return self.git("rev-parse", "-q", "--verify", f"refs/heads/{branch}", code=None)

    def report(self, commit, name, conclusion, log="", app="github-actions"):
        """A run of a check. Without a conclusion it is still going."""
        number = next(_ids)
        run = {
            "__typename": "CheckRun",
            "id": f"CR_{number}",
            "databaseId": number,
            "name": name,
            "status": "COMPLETED" if conclusion else "IN_PROGRESS",
            "conclusion": conclusion,
            "startedAt": f"2027-01-01T00:{number // 60 % 60:02}:{number % 60:02}Z",
            "detailsUrl": f"http://github.localhost/{self.slug}/actions/runs/1/job/{number}",
            "isRequired": lambda _: name in self.required,
            "checkSuite": {"app": {"slug": app}, "workflowRun": {"event": "pull_request", "workflow": {"name": "CI"}}},
            "text": log,
            "annotations": connection([]),
        }
        ended = [old for old in self.runs if (old["commit"], old["name"], old["conclusion"]) != (commit, name, None)]
        self.runs[:] = ended  # one that was going is the same run
        self.runs.append(run | {"commit": commit, "log": log})

    def rollup(self, commit):
        runs = [run for run in self.runs if run["commit"] == commit]
        return {"state": "PENDING", "contexts": connection(runs)} if runs else None

    def add_issue(self, number, title, body, *comments):
        url, said_there = f"http://github.localhost/{self.slug}/issues/{number}", [said(*each) for each in comments]
        facts = {"url": url, "title": title, "body": body, "state": "OPEN", "comments": connection(said_there)}
        self.issues[number] = {"__typename": "Issue", **facts}

    def open(self, given):
        owner, _, branch = given["headRefName"].rpartition(":")
        source = self.github.repositories.get(f"{owner}/{self.slug.partition('/')[2]}") if owner else self
        if not source or not source.tip(branch):
            raise Refused("Head sha can't be blank, Head ref must be a branch")
        self.pulls.append(pull := Pull(self, source, branch, given))
        return pull

    def node(self):
        def listed(given):
            states, branch = given.get("states"), given.get("headRefName")
            pulls = [pull for pull in self.pulls[::-1] if branch in (None, pull.branch)]
            return connection([pull.node() for pull in pulls if not states or pull.state in states])

        def numbered(given):
            if not (pull := next((pull for pull in self.pulls if pull.number == given["number"]), None)):
                raise Refused(f"Could not resolve to a PullRequest with the number of {given['number']}.")
            return pull.node()

        owner, name = self.slug.split("/")
        return {
            "id": self.slug,
            "name": name,
            "nameWithOwner": self.slug,
            "sshUrl": f"git@github.localhost:{self.slug}.git",
            "owner": user(owner),
            "viewerPermission": "WRITE",
            **dict.fromkeys(("hasIssuesEnabled", "hasWikiEnabled", "hasProjectsEnabled", "isPrivate"), False),
            "defaultBranchRef": {"name": "main"},
            "squashMergeAllowed": "SQUASH" in self.methods,
            "mergeCommitAllowed": "MERGE" in self.methods,
            "rebaseMergeAllowed": "REBASE" in self.methods,
            "pullRequests": listed,
            "pullRequest": numbered,
            "issueOrPullRequest": lambda given: self.issues.get(given["number"]) or numbered(given),
        }

    def rest(self, method, path, body):
        if found := re.fullmatch(r"actions/jobs/(\d+)/logs", path):
            return next(run["log"] for run in self.runs if run["databaseId"] == int(found[1]))
        if found := re.fullmatch(r"collaborators/([^/]+)/permission", path):
            return {"permission": "write" if found[1] in WRITERS else "read"}
        number, reviewers = re.fullmatch(r"pulls/(\d+)(/requested_reviewers)?", path).groups()
        pull = self.pulls[int(number) - 1]
        if reviewers and "nobody" in body.get("reviewers", ()):
            raise Refused("Reviews may only be requested from collaborators.")
        pull.asked += [*body.get("reviewers", ()), *body.get("team_reviewers", ())]
        pull.title, pull.body = body.get("title", pull.title), body.get("body", pull.body)
        return {"number": pull.number}


class Pull:
    def __init__(self, repository, source, branch, given):
        self.repository, self.source, self.branch, self.base = repository, source, branch, given["baseRefName"]
        self.number = len(repository.pulls) + 1
        self.id = f"PR_{repository.slug}_{self.number}"
        self.title, self.body, self.draft = given["title"], given.get("body") or "", bool(given.get("draft"))
        self.state, self.head, self.merge_commit, self.method, self.auto, self.queued = "OPEN", "", "", "", None, False
        self.reviews, self.threads, self.comments, self.asked = [], [], [], []
        self.follow()

    def follow(self):
        """As on GitHub, it has whatever anyone pushes to its branch, and keeps that when the branch is deleted."""
        if self.state == "OPEN" and (tip := self.source.tip(self.branch)) not in (None, self.head):
            self.repository.git(
                "fetch", "-q", self.source.bare, f"+refs/heads/{self.branch}:refs/pull/{self.number}/head"
            )
            self.head = tip
            if self.repository.ci:
                self.repository.ci(self)
        return self.head

    def check(self, name, conclusion, log="", **more):
        with self.repository.github.lock:
            self.repository.report(self.head if self.repository.ci else self.follow(), name, conclusion, log, **more)
            self._merge_if_armed()

    def workflow(self, status, conclusion=None, event="pull_request"):
        """A run of the workflow that all checks belong to. Without an event, it is another app's suite."""
        run = event and {"url": "http://github.localhost/runs/1", "event": event, "workflow": {"name": "CI"}}
        suite = {"createdAt": "2027-01-01T00:00:00Z", "status": status, "conclusion": conclusion, "workflowRun": run}
        self.repository.suites.append(suite | {"commit": self.follow()})

    def review(self, author, state, body=""):
        with self.repository.github.lock:
            self.reviews.append(said(author, body, state=state))
            self._merge_if_armed()

    def thread(self, path, line, *comments):
        nodes = [said(author, body, pullRequestReview=said(author, "")) for author, body in comments]
        thread = {"id": f"T_{next(_ids)}", "isResolved": False, "isOutdated": False, "path": path, "line": line}
        self.threads.append(thread := thread | {"comments": connection(nodes)})
        return thread

    def merge(self, method="SQUASH", expected=None):
        repository = self.repository
        with repository.github.lock:
            self._require(method)
            if expected not in (None, self.follow()):
                raise Refused("Head branch was modified. Review and try the merge again.")
            if self.state != "OPEN" or self.draft or self._standing() not in ("CLEAN", "UNSTABLE"):
                raise Refused("Pull Request is not mergeable")
            parents = ["-p", repository.tip(self.base), *["-p", self.head] * (method == "MERGE")]
            self.merge_commit = repository.git(
                "commit-tree", self._tree(), *parents, "-m", f"{self.title} (#{self.number})"
            )
            repository.git("update-ref", f"refs/heads/{self.base}", self.merge_commit)
            self.state, self.method, self.auto, self.queued = "MERGED", method, None, False

    def arm(self, method):
        if self.repository.queue:
            self.queued = True
            return
        if not self.repository.auto_merge:
            raise Refused("Pull request Auto merge is not allowed for this repository")
        self._require(method)
        self.auto = method

    def node(self):
        self.follow()
        standing = self._standing() if self.state == "OPEN" else "UNKNOWN"
        commit = {"oid": self.head, "statusCheckRollup": self.repository.rollup(self.head)}
        commit["checkSuites"] = connection([each for each in self.repository.suites if each["commit"] == self.head])
        opinions = list(self._opinions().values())
        approved = "APPROVED" if any(each["state"] == "APPROVED" for each in opinions) else "REVIEW_REQUIRED"
        owner, name = self.source.slug.split("/")
        return {
            "__typename": "PullRequest",
            "id": self.id,
            "number": self.number,
            "url": f"http://github.localhost/{self.repository.slug}/pull/{self.number}",
            "title": self.title,
            "body": self.body,
            "state": self.state,
            "isDraft": self.draft,
            "baseRefName": self.base,
            "headRefName": self.branch,
            "headRefOid": self.head,
            "isCrossRepository": self.source is not self.repository,
            "headRepositoryOwner": user(owner),
            "headRepository": {"id": self.source.slug, "name": name, "nameWithOwner": self.source.slug},
            "mergeCommit": {"oid": self.merge_commit} if self.merge_commit else None,
            "mergeable": {"DIRTY": "CONFLICTING", "UNKNOWN": "UNKNOWN"}.get(standing, "MERGEABLE"),
            "mergeStateStatus": standing,
            "reviewDecision": approved if self.repository.needs_review else None,
            "isInMergeQueue": self.queued,
            "isMergeQueueEnabled": self.repository.queue,
            "autoMergeRequest": {"mergeMethod": self.auto} if self.auto else None,
            "baseRef": {"target": {"__typename": "Commit", "statusCheckRollup": None}},
            "latestOpinionatedReviews": connection(opinions),
            "latestReviews": connection(opinions),
            "reviews": connection(self.reviews),
            "comments": connection(self.comments),
            "reviewThreads": lambda given: last_page(self.threads, given),
            "commits": connection([{"commit": commit}]),
        }

    def _opinions(self):
        counted = (each for each in self.reviews if each["state"] != "COMMENTED" and each["authorCanPushToRepository"])
        return {each["author"]["login"]: each for each in counted}

    def _tree(self):
        return self.repository.git("merge-tree", "--write-tree", f"refs/heads/{self.base}", self.head, code=None)

    def _standing(self):
        repository = self.repository
        latest = {run["name"]: run["conclusion"] for run in repository.runs if run["commit"] == self.head}
        approved = any(each["state"] == "APPROVED" for each in self._opinions().values())
        if self._tree() is None:
            return "DIRTY"
        if repository.strict and repository.git("merge-base", "--is-ancestor", self.base, self.head, code=None) is None:
            return "BEHIND"
        if any(latest.get(name) != "SUCCESS" for name in repository.required) or (
            repository.needs_review and not approved
        ):
            return "BLOCKED"
        return "CLEAN" if set(latest.values()) <= {"SUCCESS", "SKIPPED", "NEUTRAL"} else "UNSTABLE"

    def _require(self, method):
        if method not in self.repository.methods & self.repository.branch_methods:
            kind = "Merge commits" if method == "MERGE" else f"{method.capitalize()} merges"
            raise Refused(f"{kind} are not allowed on this repository.")

    def _merge_if_armed(self):
        """Auto-merge waits only for what is required."""
        if self.auto and self._standing() in ("CLEAN", "UNSTABLE"):
            self.merge(self.auto)
