"""A commit's checks, with those that are known to be on their way."""

from collections.abc import Iterator

from .answers import at, nodes
from .command import Json
from .model import Check, Verdict

_PASSED = ("SUCCESS", "NEUTRAL", "SKIPPED")
_FAILED = ("FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "ACTION_REQUIRED", "STARTUP_FAILURE")
_EVENTS = ("push", "pull_request", "pull_request_target")  # a run by hand or by the clock is no check of a pull request
_Workflow = tuple[str, str]


def of(commit: Json) -> tuple[Check, ...]:
    """Of several runs of one check only the last counts, as for `gh pr checks`."""
    rollup = at(commit, "statusCheckRollup")
    runs, latest = nodes(rollup, "contexts"), {}
    for node in sorted(runs, key=lambda node: (_verdict(node) == "pending", node.get("startedAt") or "not yet")):
        name, suite = node.get("name") or node["context"], at(node, "checkSuite")
        app = at(suite, "app").get("slug")
        latest[name, app, _workflow(suite) if suite else (node.get("workflowName", ""), "")] = Check(
            name=name,
            verdict=_verdict(node),
            required=bool(node.get("isRequired")),
            url=node.get("detailsUrl") or node.get("targetUrl") or "",
            summary=node.get("title") or node.get("description") or "",
            node=node.get("id", ""),
            job=node.get("databaseId") or 0 if app == "github-actions" else 0,
        )
    troubled = {workflow for (*_, workflow), check in latest.items() if check.verdict != "passed"}
    checks = [*latest.values(), *_unfinished_workflows(commit, troubled)]
    unlisted = at(rollup, "contexts").get("totalCount", 0) - len(runs)
    if unlisted > 0 and all(check.verdict != _verdict(rollup) for check in checks):
        checks.append(Check(f"one of {unlisted} more checks", _verdict(rollup)))
    return tuple(checks)


def _unfinished_workflows(commit: Json, shown: set[_Workflow]) -> Iterator[Check]:
    """A job is no check until it is queued. It may wait for another job, for its turn, or for a maintainer's consent.

    Other apps than Actions get a suite for every commit, and may leave it queued for ever.
    """
    suites = sorted(nodes(commit, "checkSuites"), key=lambda suite: suite["createdAt"])
    for (name, event), suite in {_workflow(suite): suite for suite in suites}.items():
        held = suite["conclusion"] == "ACTION_REQUIRED"
        verdict = "pending" if held or suite["status"] != "COMPLETED" else _verdict(suite)
        if event in _EVENTS and verdict != "passed" and (name, event) not in shown:
            summary = "a maintainer has to let it run" * held
            yield Check(f"workflow {name}", verdict, url=suite["workflowRun"]["url"], summary=summary)


def _workflow(suite: Json) -> _Workflow:
    run = at(suite, "workflowRun")
    return at(run, "workflow").get("name", ""), run.get("event", "")


def _verdict(node: Json) -> Verdict:
    state = node.get("state") or node.get("conclusion")
    return "passed" if state in _PASSED else "failed" if state in _FAILED else "pending"
