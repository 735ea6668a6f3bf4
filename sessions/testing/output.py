"""Reading what test runners and CI jobs print: the counts, the failing tests, and the part that explains them."""

import re
from collections.abc import Iterable

from ...base.text import printable, shorten

MAX_NAMES = 50
MAX_LINES = 160
MAX_LINE_WIDTH = 400
MAX_READ = 4_000_000  # characters, from the end
_LAST_LINES, _BEFORE, _AFTER = 40, 4, 16
_TIME = r"(?: \(?[\d.]+ ?m?s\)?)?"
_FAILING = [
    re.compile(pattern)
    for pattern in (
        r"(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?",  # pytest
        r"(?:FAIL|ERROR): (\w+) \([\w.]+\).*",  # unittest
        r"--- FAIL: (\S+) .*",  # Go
        r"test (.+) \.\.\. FAILED",  # Cargo
        r"FAIL \[ *[\d.]+s\] (.+)",  # nextest
        r"● (?!Console$)(.+)",  # Jest
        r"FAIL +(\S+ > .+)",  # Vitest
        rf"(?:✖|\(fail\)) (?!failing tests:|\d+ problem)(.+?){_TIME}(?: \[[\d.]+ms\])?",  # Node, Bun
        r"not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)",  # TAP
        r"rspec \S+ # (.+)",
        r"\d+\) (?:test )?(\S+::\S+|.+(?= \([A-Z][\w.]+\)$)).*",  # PHPUnit, ExUnit
        r"(\S+ > .+) FAILED",  # Gradle
        r"\[ERROR\] (\S+)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!",  # Maven
        r"Failed (\S+) \[[^]]+\]",  # .NET
    )
]
_NOT_RUN = r"(?:skipped=|expected failures=|Skipped: |Incomplete: |, (?=\d+ (?:pending|skip|excluded)))(\d+)"
_PASSED, _FAILED = r"(\d+) pass(?:ed|ing)?\b", r"(\d+) (?:fail(?:ed|ing|ures?)?|errors?)\b"
# A line that sums up, and what in it counts as passed, as failed, and as all of them.
_SUMS = (
    (r"[= ]*\d+ (?:passed|failed|errors?)\b.* in [\d.]+s.*", _PASSED, _FAILED, ""),  # pytest
    (r"test result: .*|Tests:? +\d+ (?:passed|failed).*|\d+ (?:passing.*|failing|pass|fail)", _PASSED, _FAILED, ""),
    (r"[#ℹ] (?:pass|fail) +\d+", r"pass +(\d+)", r"fail +(\d+)", ""),
    (r"\d+ (?:examples?|tests?|runs), .*failures?.*", "", _FAILED, r"^(\d+)"),
    (r"Ran \d+ tests? in .*|(?:FAILED|OK) \([\w ]+=.*", "", r"(?<!expected )(?:failures|errors)=(\d+)", r"Ran (\d+)"),
    (r"(?:\[\w+\] )?Tests(?: run)?: \d+, (?!.*Time elapsed).*", "", r"(?:Failures|Errors): (\d+)", r"Tests.*?: (\d+)"),
    (r"(?:Passed|Failed)! +- Failed: .*", r"Passed: +(\d+)", r"Failed: +(\d+)", ""),
)
_TROUBLE = re.compile(r"^E  |\b(?:FAIL(?:ED|URES?)?|not ok|panic(?:ked)?|Traceback|\w*Error|error(?:\[\w+\])?:)|[●✖]")
# The line that says why, by how well it does.
_REASONS = (
    r"E {2,}(\S.*)",
    r"(?:\[ERROR\] +)?((?:[\w.$]+\.)?\w*(?:Error|Exception|Failure)(?: ?\[\w+\])?: .+)",
    r"((?:[Ee]xpected|assertion|Failed asserting)\b.+|expect\(.+)",
    r"\S+_test\.go:\d+: (.+)",
    r"(?:.*?: )?((?:error(?:\[\w+\]| TS\d+)?|panic|fatal): .+|\S+: (?:command )?not found)",
)
_STAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")


def lines_of(log: str) -> list[str]:
    """As a terminal would leave them, without colours or a CI service's time stamps."""
    last = (line.rstrip("\r").rpartition("\r")[2] for line in log[-MAX_READ:].split("\n"))
    return [printable(_STAMP.sub("", line[: 4 * MAX_LINE_WIDTH]))[:MAX_LINE_WIDTH].rstrip() for line in last]


def failing(lines: Iterable[str]) -> list[str]:
    found = (pattern.fullmatch(line.strip()) for line in lines for pattern in _FAILING)
    return list(dict.fromkeys(shorten(match[1], 160) for match in found if match))[:MAX_NAMES]


def counts(lines: Iterable[str]) -> tuple[int, int] | None:
    """How many passed and how many failed, where the runner says so."""
    sums = [
        [sum(map(int, re.findall(part, line))) if part else 0 for part in (*parts, parts[-1] and _NOT_RUN)]
        for line in map(str.strip, lines)
        for whole, *parts in _SUMS
        if re.fullmatch(whole, line)
    ]
    if not sums:
        return None
    passed, failed, total, not_run = map(sum, zip(*sums, strict=True))
    return passed + max(total - failed - not_run, 0), failed


def failing_part(lines: list[str]) -> str:
    """Of a GitHub Actions job, the step that failed. Of a long one, the lines around each failure, and the end."""
    if errors := [at for at, line in enumerate(lines) if line.startswith("##[error]")]:
        steps = [at for at in range(errors[0]) if lines[at].startswith("##[group]Run ")]
        lines = lines[max(steps, default=0) : errors[-1] + 1]
    lines = [re.sub(r"^##\[\w+\]", "", line) for line in lines if line and line != "##[endgroup]"]
    if len(lines) <= MAX_LINES:
        return "\n".join(lines)
    kept = {0, *range(len(lines) - _LAST_LINES, len(lines))}
    for at, line in enumerate(lines):
        if len(kept) + _BEFORE + _AFTER <= MAX_LINES and _TROUBLE.search(line):
            kept |= set(range(max(at - _BEFORE, 0), min(at + _AFTER, len(lines))))
    return "\n".join(("…\n" if at and at - 1 not in kept else "") + lines[at] for at in sorted(kept))


def reason(log: str) -> str:
    """Why the first test failed, in the runner's words; empty where no line plainly says."""
    lines = [line.strip() for line in log.split("\n")[: 4 * MAX_LINES]]
    found = (match for pattern in _REASONS for line in lines if (match := re.fullmatch(pattern, line)))
    return shorten(match[1], 160).rstrip(".") if (match := next(found, None)) else ""


def short_name(test: str) -> str:
    """`test_retry`, of `tests/test_login.py::test_retry`."""
    return shorten(re.split(r"::| [>›] ", test)[-1], 60)
