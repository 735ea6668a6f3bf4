"""Rituals: named team files that start side by side in one new worktree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import yaml

from ....base import paths
from ....base.errors import TessError, UsageError, unknown
from ....base.files import read_text, write_text
from ....base.text import folded, shorten
from ....base.user import User
from ... import agents
from ...launch import naming
from ...reserved import HERE
from ...spec import Spec
from ...store import records, trust
from ...store.records import Record
from .. import team, team_file

TASK = "{task}"
FALLBACK = "start-coding"
PROJECT_RITUALS = ".tess/rituals"


@dataclass(frozen=True)
class Ritual:
    name: str
    source: Literal["built in", "yours", "project"]
    file: Path
    about: str
    """The comment on its first line."""


def available(project: Path | None) -> dict[str, Ritual]:
    """A project's ritual hides the user's of that name, and that one a built-in one."""
    found = _in(Path(__file__).parent, "built in") | _in(paths.config_dir() / "rituals", "yours")
    return found | (_in(project / PROJECT_RITUALS, "project") if project else {})


def get(name: str, project: Path | None) -> Ritual:
    rituals = available(project)
    name = slug(name or default(project) or FALLBACK)
    if name not in rituals:
        raise unknown("ritual", name, rituals, "see tess ritual list")
    return rituals[name]


def default(project: Path | None) -> str:
    return slug(_text(_default_file(project))) if project and _default_file(project).is_file() else ""


def make_default(name: str, project: Path) -> Ritual:
    ritual = get(name, project)
    write_text(_default_file(project), f"{ritual.name}\n")
    return ritual


def plan(
    ritual: Ritual, project: Path, name: str, task: str, check_name: Callable[[str], None]
) -> tuple[str, list[Spec]]:
    """The ritual's text as it was read, and its sessions. Changes nothing."""
    stem, text = _stem(ritual, name, Spec(task=task, cwd=project)), _text(ritual.file)
    takes_task: list[bool] = []

    def shape(spec: Spec, alone: bool) -> Spec:
        feature = spec.feature if spec.feature == HERE else "-".join(filter(None, (stem, spec.feature)))
        session = naming.free(f"{stem}-{spec.name}" if spec.name and not alone else stem)
        spec = replace(spec, name=session, feature=feature, cwd=project)
        if not agents.require(spec.agent.lower() or agents.default()).converses:  # the words would be code
            return spec
        takes_task.append(TASK in spec.task)
        if not takes_task[-1]:
            return spec
        return replace(spec, task=spec.task.replace(TASK, task)) if task else replace(spec, task="", role="")

    specs = team.plan(text, str(ritual.file), check_name, shape)
    if task and takes_task and not any(takes_task):
        raise UsageError(f"{ritual.file} has no {TASK} in a prompt, so no agent would get that task; leave it out")
    return text, specs


def settle_trust(user: User, ritual: Ritual, project: Path, text: str) -> None:
    if ritual.source == "project" and not trust.is_trusted(project, _what(ritual.name), text):
        user.show(text.rstrip())
        trust.require(user, project, _what(ritual.name), text)


def save(user: User, name: str, project: Path) -> Ritual:
    """The project's open sessions, as a ritual of the project's."""
    naming.check(name := slug(name))
    sessions = [record for record in records.open_sessions() if record.project == str(project)]
    if not sessions:
        raise TessError(f"{project} has no sessions to save; start some first")
    earlier = _in(project / PROJECT_RITUALS, "project").get(name)  # as Name.yml, it would hide the new one
    file = earlier.file if earlier else project / PROJECT_RITUALS / f"{name}.yaml"
    if file.exists() and not user.confirm(f"Replace {file}?"):
        raise TessError("nothing was saved")
    apart = len({record.feature for record in sessions}) > 1
    layout = {"agents": [_entry(record, apart) for record in sessions]}
    about = ", ".join(record.name for record in sessions)
    text = f"# {about}\n{yaml.safe_dump(layout, sort_keys=False, allow_unicode=True)}"
    write_text(file, text)
    trust.remember(project, _what(name), text)
    return available(project)[name]


def _stem(ritual: Ritual, name: str, wanted: Spec) -> str:
    if name:
        return naming.free(name)
    return naming.from_task(wanted, ritual.name) if wanted.task else naming.free(ritual.name, naming.branches(wanted))


def _entry(record: Record, apart: bool) -> dict[str, object]:
    feature = (record.feature if apart else "") if record.feature else HERE
    entry = {"name": record.name, "tool": record.agent, "feature": feature, "prompt": record.task}
    entry |= {"model": record.options.model, "effort": record.options.effort, "tag": record.tag}
    guards = {
        "budget": record.guards.budget,
        "auto": bool(record.guards.auto),
        "readonly": bool(record.guards.readonly),
    }
    return {key: value for key, value in (entry | guards).items() if value}


def _in(folder: Path, source: Literal["built in", "yours", "project"]) -> dict[str, Ritual]:
    files = sorted(file for file in folder.glob("*") if file.suffix.lower() in (".yaml", ".yml") and file.is_file())
    return {slug(file.stem): Ritual(slug(file.stem), source, file, _about(file)) for file in files}


def _about(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        first = text.readline(200)
    return shorten(first[1:], 80) if first.startswith("#") else ""


def _text(file: Path) -> str:
    return read_text(file, team_file.MAX_CHARACTERS)


def slug(name: str) -> str:
    return folded(name).replace(" ", "-")


def _what(name: str) -> str:
    return f"its ritual {name}"


def _default_file(project: Path) -> Path:
    return project / PROJECT_RITUALS / "default"
