"""Exact answers from git: what a session changed, and how that stands to its base, its remote and the others."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

from ...base.errors import TessError
from ...base.text import count, listed, shorten
from ...base.words import split_runs
from ...models.common_words import telling
from ...sessions.pull_requests import standing, tracked
from ...sessions.row import Row
from ...sessions.shipping import catch_up, diff_lines, target
from ...sessions.system.git import refs
from ...sessions.system.git.command import fields, git
from ...sessions.turns import history
from ...sessions.worktrees import diff, outlook
from ...sessions.worktrees.diff import Diff
from ...sessions.worktrees.feature import Worktree
from ..language.vocabulary import meanings, phrases
from ..render import diffs as aloud
from ..table.result import Result
from .asked import MOST_NAMED, Answerer, Asked, ago, attempted, record_of, some, told

MOST_TURNS = 3
_PATH = re.compile(r"\S*[./]\w\S*|\S+/")


def trees(row: Row) -> list[Worktree]:
    try:
        return list(target.named(row.name).worktrees())
    except TessError:
        return []


def unreadable(row: Row) -> str:
    """Why git can say nothing of it, if so."""
    try:
        target.named(row.name).worktrees()
    except TessError as error:
        return f"{error}."
    return ""


def standing_of(row: Row) -> standing.Standing:
    for tree in trees(row):
        outlook.refresh(tree)
    return standing.Standings().of(record_of(row))


def paths_of(row: Row) -> list[tuple[Path, str]]:
    """Each changed file, with its repository. A renamed one stands under both names."""
    changed = [(tree.source, file) for tree in trees(row) for file in _diff(tree).files]
    return [(source, path) for source, file in changed for path in (file.path, file.was) if path]


def _diff(tree: Worktree, patch: bool = False) -> Diff:
    return diff.of(tree, patch, since=catch_up.merged_until(tree))


def _of_each_tree(sentence: Callable[[str, Worktree], str]) -> Answerer:
    def of_row(row: Row) -> str:
        what = target.named(row.name)
        return " ".join(sentence(what.label(tree), tree) for tree in what.worktrees())

    return lambda asked: told(attempted(of_row, row) for row in asked.rows)


def _written(subject: str) -> str:
    """The path in it, if it has one. "Cart dot py" is one."""
    found = _PATH.search(subject.replace(" dot ", ".").replace(" slash ", "/"))
    return found[0].strip("\"'`?!,").rstrip(".").removeprefix("./") if found else ""


def _matching(subject: str, paths: Sequence[str]) -> list[str]:
    """A path fits whole names of files and folders. Mere words fit any path that has them all."""
    if written := _written(subject).strip("/").lower():
        return [path for path in paths if f"/{written}/" in f"/{path.lower()}/"]
    stems = _stems(subject)
    return [path for path in paths if stems and stems <= _words(path)]


def _words(path: str) -> set[str]:
    """With the kind of file that it is: `README.md` is among the docs."""
    runs = split_runs(path)
    return {word.removesuffix("s") for word in (*runs, *(meanings("kind of file").get(run, run) for run in runs))}


def _stems(subject: str) -> set[str]:
    """None for "that file"."""
    words = (meanings("file").get(word, word) for word in telling(subject) if word not in phrases("question", "file"))
    return {word.removesuffix("s") for word in words}


def _is_vague(subject: str) -> bool:
    return not (_written(subject) or _stems(subject))


def touched(asked: Asked) -> Result[Any] | None:
    """Words that are not plainly a file, and that fit no changed file, may be a matter for the history."""
    if _is_vague(asked.subject):
        return files(asked)
    found = {row.name: _matching(asked.subject, [path for _, path in paths_of(row)]) for row in asked.rows}
    lines = [f"{name} changed {some(paths)}." for name, paths in found.items() if paths]
    if lines:
        return told(lines)
    if written := _written(asked.subject):
        beyond = ["Sessions that were torn down are not counted."] * bool(not asked.named and asked.closed())
        return told([f"{written} has not been changed by {listed(found, 'or')}.", *beyond])
    unlike = f'No file that {listed(found, "or")} changed has a name like "{asked.subject}".'
    return told([unlike, *files(asked).data]) if asked.named else None


def exists(asked: Asked) -> Result[Any] | None:
    def of_tree(label: str, tree: Worktree) -> str:
        name = _written(asked.subject)
        known = fields(git(tree.path, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        inside = name and Path(os.path.normpath(tree.path / name)).is_relative_to(tree.path)
        if name and not inside:
            return f"{name} lies outside {label}'s worktree, where tess does not look."
        likely = [name] if name and os.path.lexists(tree.path / name) else _matching(asked.subject, known)
        found = [path for path in dict.fromkeys(likely) if os.path.lexists(tree.path / path)]
        missing = name or f'file with a name like "{asked.subject}"'
        return f"{label} has {some(found)}." if found else f"{label} has no {missing}."

    return files(asked) if _is_vague(asked.subject) else _of_each_tree(of_tree)(asked)


def patch(asked: Asked) -> Result[Any] | None:
    said, screen = [], []
    checkouts = [(row, tree) for row in asked.rows for tree in trees(row)]
    for row, tree in checkouts:
        whole = _diff(tree, patch=True)
        wanted = _matching(asked.subject, [file.path for file in whole.files])
        if parts := [part for part in diff.by_file(whole) if part[0].path in wanted or _is_vague(asked.subject)]:
            text = "".join(text for _, text in parts).rstrip("\n")
            part = replace(whole, commits=[], files=[file for file, _ in parts], patch=text)
            said.append(f"{row.name} changed {aloud.spoken([part])}.")
            screen += diff_lines.diff(row.name, part)[0 if checkouts[1:] else 1 :]
    return told(said, screen) if said else touched(asked)


def files(asked: Asked) -> Result[Any]:
    listing = []

    def of_tree(label: str, tree: Worktree) -> str:
        found = _diff(tree)
        paths = [file.path for file in found.files]
        if len(paths) > MOST_NAMED + 1 and len(asked.rows) == 1:
            listing.extend(diff_lines.diff(label, replace(found, commits=[]))[1:])
        changed = f"{label} changed {count(len(paths), 'file')}: {some(paths)}.{_gone_or_moved(tree, found)}"
        return changed if paths else _unchanged(label)

    result = _of_each_tree(of_tree)(asked)
    return told(result.data if result else [], listing)


def _gone_or_moved(tree: Worktree, found: Diff) -> str:
    deeds = {
        "deleted": [file.path for file in found.files if not os.path.lexists(tree.path / file.path)],
        "renamed": [f"{file.was} to {file.path}" for file in found.files if file.was],
    }
    return "".join(f" It {deed} {some(paths)}." for deed, paths in deeds.items() if paths)


@_of_each_tree
def size(label: str, tree: Worktree) -> str:
    found = _diff(tree)
    return f"{label} has changed {aloud.spoken([found])}." if found.files else _unchanged(label)


def _unchanged(label: str) -> str:
    return f"{label} has changed nothing."


@_of_each_tree
def commits(label: str, tree: Worktree) -> str:
    found = _diff(tree)
    loose = f" It also has {count(len(found.uncommitted), 'uncommitted file')}." * bool(found.uncommitted)
    if not found.commits:
        return f"{label} has no commit that {found.base} lacks.{loose.replace(' also', '')}"
    commit, moment = git(tree.path, "log", "-1", "--no-show-signature", "--format=%h %ct").split()
    subjects = some([f'"{shorten(subject, 80)}"' for subject in found.commits])
    has = f"{label} has {count(len(found.commits), 'commit')} that {found.base} lacks: {subjects}."
    return f"{has} The last is {commit}, from {ago(int(moment))}.{loose}"


@_of_each_tree
def behind(label: str, tree: Worktree) -> str:
    found = _diff(tree)
    fetched = ", as last fetched" * bool(refs.branches(tree.source).base_or_default(tree.base).upstream)
    if not found.behind:
        return f"{label} is up to date with {found.base}{fetched}."
    return f"{label} is {count(found.behind, 'commit')} behind {found.base}{fetched}."


@_of_each_tree
def branch(label: str, tree: Worktree) -> str:
    current, base = refs.current(tree.path), refs.branches(tree.source).base_or_default(tree.base).name
    where = f"on the branch {current}" if current else "on no branch"
    return f"{label} is {where} in {tree.repo}{f', based on {base}' * (base != current)}."


@_of_each_tree
def unsaved(label: str, tree: Worktree) -> str:
    if left := unsaved_in(tree):
        return f"{label} has {' and '.join(left)}."
    found = _diff(tree)
    worked = found.files or found.commits or tracked.of(tree)
    return f"{label} has nothing uncommitted or unpushed{'' if worked else ', since it has changed nothing'}."


def unsaved_in(tree: Worktree) -> list[str]:
    paths = diff.leftovers(tree.path).paths
    base, pull = refs.branches(tree.source).base_or_default(tree.base), tracked.of(tree)
    pushed = (tracked.last_push(tree).commit, pull.pushed if pull else "")
    others = [*(base.tips if refs.current(tree.path) != base.name else ()), *filter(None, pushed)]
    ahead = refs.count(tree.path, "HEAD", "--remotes", *(each for each in others if refs.commit_of(tree.path, each)))
    return [
        *([f"{count(len(paths), 'uncommitted file')} ({some(paths)})"] if paths else ()),
        *([count(ahead, "unpushed commit")] if ahead else ()),
    ]


def conflicts(asked: Asked) -> Result[Any]:
    """Several sessions are compared with each other, and one with all the rest."""
    rows, among = asked.rows, asked.rows if asked.rows[1:] else asked.fleet
    paths, lines = {row.name: set(paths_of(row)) for row in among}, []
    for first, second in combinations(sorted(among, key=lambda row: row.name), 2):
        shared = sorted(path for _, path in paths[first.name] & paths[second.name])
        if shared and first.dir != second.dir and (first in rows or second in rows):
            lines.append(f"{first.name} and {second.name} both change {some(shared)}, so they may conflict.")
    if not lines and among[1:]:
        names = some([row.name for row in rows])
        lines = [f"{names} share no changed file." if rows[1:] else f"{names} shares no changed file with another."]
    with_base = [f"{row.name} conflicts {found}." for row in rows if (found := standing_of(row).conflict)]
    clear = "None conflicts with its base." if rows[1:] else f"{rows[0].name} has no conflict with its base."
    return told([*with_base, *lines] if with_base else [*lines, clear])


def cause(asked: Asked) -> Result[Any] | None:
    """Without a file, the last turn that changed anything is meant."""
    lines, vague = [], _is_vague(asked.subject)
    for row in asked.rows:
        changed = _matching(asked.subject, [path for _, path in paths_of(row)])
        path = next(iter(changed), _written(asked.subject))
        turns = history.writing(record_of(row), path, MOST_TURNS if path else 1) if path or vague else []
        for turn, paths in turns:
            began = f"in a turn that began {ago(turn.began)}"
            lines.append(f'{some(paths)} changed {began}, when {row.name} was told: "{turn.prompt}"')
    if not lines and (asked.named or _written(asked.subject)):
        whose = f" of {some([row.name for row in asked.rows])}" * asked.named
        lines = [f"No turn{whose} that tess has a checkpoint of changed {asked.subject or 'a file'}."]
    return told(lines) if lines else None
