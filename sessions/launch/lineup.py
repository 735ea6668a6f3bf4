"""One request to spawn, as the sessions that it stands for."""

from dataclasses import replace
from pathlib import Path

from ...base.errors import TessError
from .. import agents
from ..reserved import HERE
from ..spec import Spec
from ..store import records
from ..worktrees import feature as features
from . import naming, spawn


def of(wanted: Spec) -> list[Spec]:
    """Checked specs, one for each agent in `a,b`. `wanted.feature` names a session or a feature to join."""
    kinds = [kind.strip().lower() for kind in wanted.agent.split(",") if kind.strip()] or [agents.default()]
    if wanted.name == HERE:
        wanted = replace(wanted, name="", feature=HERE)
    elif wanted.feature:
        wanted = _joining(wanted)
    if len(kinds) == 1:
        return [spawn.check(_beside_namesake(replace(wanted, agent=kinds[0])))]
    stem, specs = wanted.name or naming.from_task(wanted, "task"), list[Spec]()
    theirs = set() if wanted.name else naming.branches(wanted)
    for kind in kinds:
        taken = [spec.name for spec in specs]
        name = naming.free(f"{stem}-{kind}", {*taken, *theirs})
        specs.append(spawn.check(replace(wanted, agent=kind, name=name), taken))
    return specs


def _joining(wanted: Spec) -> Spec:
    if features.find(wanted.feature) and not records.answering_to(wanted.feature):
        return wanted
    return _beside(wanted, records.matching(wanted.feature)[0])


def _beside_namesake(spec: Spec) -> Spec:
    """`tess codex auth` while Claude has `auth` puts Codex in the same worktree, as auth-codex."""
    host = records.find(spec.name) if spec.name and not spec.feature else None
    if host is None or host.name != spec.name or host.agent == spec.agent or host.stopped:
        return spec
    return _beside(replace(spec, name=naming.free(f"{spec.name}-{spec.agent}")), host)


def _beside(spec: Spec, host: records.Record) -> Spec:
    if not Path(host.dir).is_dir():
        raise TessError(f"{host.name}'s folder {host.dir} is gone; run tess reopen {host.name}")
    return replace(spec, feature=host.feature) if host.feature else replace(spec, feature=HERE, cwd=Path(host.dir))
