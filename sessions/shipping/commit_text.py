"""Commit messages, and the title and body of a pull request."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ...base.errors import TessError
from ...base.text import listed, printable, shorten
from ..pull_requests.quoting import own_words
from ..system.git.command import fields, git
from ..system.git.work import FileChange
from .target import Target

SUBJECT_WIDTH = 72
MAX_TASK_CHARACTERS = 4000
MAX_BODY_CHARACTERS, MAX_TEMPLATE_CHARACTERS = 40_000, 20_000  # GitHub takes 65,536
MAX_LISTED = 50
MODEL_SECONDS = 20
_INSTRUCTION = (
    "Write the subject line of a git commit for this diff: one imperative sentence of under 12 words that says what "
    "changed. Reply with that line only."
)
_OWN_RESULT = re.compile(
    r"^(## Tests\r?\n\r?\n)(?:No tests were run|`[^\r\n]+` passed on [0-9a-f]{7})\.(?=\r?$)", re.MULTILINE
)
_EXAMPLE = "--- a/server.js\n+++ b/server.js\n@@ -4 +4 @@\n-const timeout = 10\n+const timeout = 30\n"
_EXAMPLE_SUBJECT = "Raise the server timeout to 30"


def plain_message(what: Target, paths: Sequence[str], first: bool) -> str:
    """The task describes a branch's first commit, but not what is left over after the agent's own."""
    if first and what.task:
        return _subject(what.task)
    named = [*paths[:2], f"{len(paths) - 2} more files"] if len(paths) > 3 else paths
    return shorten(f"Update {listed(named)}", SUBJECT_WIDTH)


def later_message(first: str) -> str:
    """For fixes after a commit with that message. Only its type or ticket carries over, which a hook may require."""
    found = re.match(r"(\w+(?:\([^)\n]*\))?)!?: |\[?[A-Z][A-Z\d]+-\d+\]?:? ", first)
    return f"{f'{found[1]}: ' if found[1] else found[0]}follow up on checks and reviews" if found else ""


def model_message(patch: str) -> str:
    """A subject line from the local model; empty when there is no model or it wrote something else."""
    from ...models.llm import ollama
    from ...models.llm.prompts import Message

    if ollama.problem():
        return ""
    try:
        example = [Message("user", _EXAMPLE), Message("assistant", _EXAMPLE_SUBJECT)]
        messages = [Message("system", _INSTRUCTION), *example, Message("user", printable(patch))]
        reply = ollama.complete(messages, max_tokens=32, seconds=MODEL_SECONDS)
    except TessError:
        return ""
    line = printable(reply).strip().partition("\n")[0].strip("\"'`. ")
    a_sentence = re.fullmatch(r"[^\W\d]\S*( \S+)+", line) and len(line) <= SUBJECT_WIDTH
    an_echo = line == _EXAMPLE_SUBJECT or re.search(r"--git|git commit|^subject", line, re.IGNORECASE)
    return line if a_sentence and not an_echo else ""


def title(what: Target, messages: Sequence[str]) -> str:
    if what.task and len(messages) != 1:
        return _subject(what.task)
    return shorten(messages[0].partition("\n")[0] if messages else "", 2 * SUBJECT_WIDTH) or what.name


def body(what: Target, files: Sequence[FileChange], messages: Sequence[str], tests: str, commit: str) -> str:
    task = "\n".join(f"> {line}" for line in own_words(what.task)[:MAX_TASK_CHARACTERS].splitlines())
    sections = {
        "": messages[0].partition("\n")[2].strip()[:MAX_TASK_CHARACTERS] if len(messages) == 1 else "",
        "Task": task,
        "Commits": _bullets([message.partition("\n")[0] for message in messages]) if len(messages) > 1 else "",
        "Files": _bullets([f"`{file.path}` +{file.added} −{file.removed}" for file in files]),
        "Tests": _test_result(tests, commit),
    }
    text = "\n\n".join(f"## {heading}\n\n{text}" if heading else text for heading, text in sections.items() if text)
    return printable(text)[:MAX_BODY_CHARACTERS] + "\n"


def with_test_result(text: str, tests: str, commit: str) -> str:
    """A body with the line that tess wrote about tests brought up to date. One that was reworded stays."""
    return _OWN_RESULT.sub(lambda found: found[1] + printable(_test_result(tests, commit)), text, count=1)


def in_template(repo: Path, base: str, text: str, issues: Sequence[str]) -> str:
    """With the issues that it closes, and above the base's pull request template, which stays as it is."""
    closes = "".join(f"Closes {issue}\n" for issue in issues)
    template = printable(_template(repo, base).removeprefix("\ufeff"))[:MAX_TEMPLATE_CHARACTERS].strip()
    return "\n".join(filter(None, (closes, text, template and f"---\n\n{template}\n")))


def _test_result(tests: str, commit: str) -> str:
    shown = tests.replace(os.path.join(Path.home(), ""), "~/")  # a virtual environment is named by its whole path
    return f"`{shown}` passed on {commit[:7]}." if tests else "No tests were run."


def _template(repo: Path, base: str) -> str:
    """Where GitHub looks. Of a folder of templates it applies none unasked, so only a lone one counts."""
    for folder in (".github/", "", "docs/"):
        entries = [entry.split("\t", 1) for entry in fields(git(repo, "ls-tree", "-z", base, "--", folder or "."))]
        for facts, path in sorted(entries, key=lambda entry: "tree" in entry[0]):
            if not re.fullmatch(r"pull[_-]request[_-]template(\.\w+)?", path.removeprefix(folder), re.IGNORECASE):
                continue
            files = fields(git(repo, "ls-tree", "-r", "-z", "--name-only", base, "--", path))
            if len(files) == 1 and not facts.startswith("120000"):
                return git(repo, "cat-file", "blob", f"{base}:{files[0]}")
    return ""


def _subject(task: str) -> str:
    sentence = shorten(re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n", task.strip(), maxsplit=1)[0].rstrip("."), SUBJECT_WIDTH)
    return sentence[:1].upper() + sentence[1:] if sentence.partition(" ")[0].isalpha() else sentence


def _bullets(items: Sequence[str]) -> str:
    more = [f"and {len(items) - MAX_LISTED} more"] if len(items) > MAX_LISTED else []
    return "\n".join(f"- {shorten(item, 200)}" for item in (*items[:MAX_LISTED], *more))
