"""A team file as the sessions that it stands for. All of it is checked, and nothing is changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...base.errors import TessError
from .. import agents
from ..launch import naming, roles, spawn, workplace
from ..reserved import HERE
from ..spec import Spec
from ..store import records
from . import team_file
from .team_file import Entry, Fault

Shape = Callable[[Spec, bool], Spec]
"""Changes an entry before it is checked. It is also told whether that is the only one."""
_FIELDS = {"prompt": "task", "tool": "agent", "repo": "repos"}  # where a Spec has another word for a key
_NOT_FOR_A_TERMINAL = ("role", "model", "effort", "budget", "auto", "can_deploy", "browser")


def plan(text: str, source: str, check_name: Callable[[str], None], shape: Shape | None = None) -> list[Spec]:
    if len(text) > team_file.MAX_CHARACTERS:
        raise TessError(f"{source} is over {team_file.MAX_CHARACTERS:,} characters; shorten it")
    try:
        defaults, entries = team_file.read(text)
        reserved = [entry.values["name"] for entry in entries if "name" in entry.values]
        specs: list[Spec] = []
        for entry in entries:
            wanted, count = _wanted(defaults, entry)
            with _at(entry.line):
                wanted = shape(wanted, len(entries) == 1) if shape else wanted
                if len(specs) + count > team_file.MAX_AGENTS:
                    raise TessError(f"a team has at most {team_file.MAX_AGENTS} agents; split the file")
                for copy in _copies(_named(wanted, [*reserved, *(spec.name for spec in specs)]), count):
                    check_name(copy.name)
                    specs.append(_checked(copy, specs))
    except Fault as fault:
        raise TessError(f"{source} {fault}") from None
    return specs


@contextmanager
def _at(line: int) -> Iterator[None]:
    try:
        yield
    except TessError as error:
        raise Fault(line, error) from None


def _wanted(defaults: Entry, entry: Entry) -> tuple[Spec, int]:
    """A default gives way where it makes no sense for an entry, but never so as to lift a limit on an agent."""
    values, lines = defaults.values | entry.values, defaults.lines | entry.lines
    with _at(lines.get("tool", entry.line)):
        converses = agents.require(values.get("tool", "").lower() or agents.default()).converses
    if not converses:
        values = {key: value for key, value in values.items() if key in entry.values or key not in _NOT_FOR_A_TERMINAL}
    role = roles.named(values.get("role", ""))
    with _at(lines.get("role", entry.line)):
        roles.prompt(role, "")
    if role in roles.READ_ONLY and entry.values.get("readonly") is False:
        raise Fault(lines["readonly"], f"the role {role} is read-only; leave readonly out, or name another role")
    if (role in roles.READ_ONLY or entry.values.get("readonly")) and "auto" not in entry.values:
        values.pop("auto", None)
    if not values.keys() & {"name", "feature", "prompt"}:
        raise Fault(entry.line, "an agent needs a name, a feature or a prompt")
    count = values.pop("count", 1)
    spec = Spec(**{_FIELDS.get(key, key): value for key, value in values.items()})
    return replace(spec, role=role, readonly=spec.readonly or role in roles.READ_ONLY), count


def _named(spec: Spec, taken: list[str]) -> Spec:
    if spec.name == HERE:
        spec = replace(spec, name="", feature=HERE)
    if spec.name:
        return spec
    if spec.feature in ("", HERE):
        return replace(spec, name=naming.from_task(spec, spec.role or "agent", taken))
    if spec.feature in taken or (spec.role in roles.READ_ONLY and records.of_feature(spec.feature)):
        return replace(spec, name=naming.free(f"{spec.feature}-{spec.role or spec.agent or 'agent'}", taken))
    return replace(spec, name=spec.feature)


def _copies(spec: Spec, count: int) -> list[Spec]:
    """Copies that may write get a worktree each. A tag then keeps them together."""
    if count == 1:
        return [spec]
    shared = spec.readonly or spec.feature in ("", HERE)
    spec = spec if shared else replace(spec, tag=spec.tag or spec.feature)
    return [
        replace(spec, name=f"{spec.name}-{number}", feature=spec.feature if shared else f"{spec.feature}-{number}")
        for number in range(1, count + 1)
    ]


def _checked(spec: Spec, earlier: list[Spec]) -> Spec:
    if any(spec.name == other.name for other in earlier):
        raise TessError(f"two agents are called {spec.name}; rename one")
    spec = spawn.check(spec)
    workplace.plan(spec.feature, spec.repos, spec.base, spec.cwd)
    return spec
