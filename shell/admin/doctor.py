"""Each check returns what it found, or raises a TessError that holds the remedy."""

import re
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...base import paths, program, setting_names, settings
from ...base.errors import TessError, explain
from ...base.polling import ticks
from ...base.text import count, listed
from ...base.user import User
from ...intents.parsers.own import phrasings
from ...models.embedding import encoder
from ...models.llm import ollama
from ...models.speech import checkpoints, microphone, packages, synthesis
from ...models.speech.parakeet import checkpoint as parakeet
from ...models.tagger import tagger
from ...sessions import agents, recovery
from ...sessions.agents import versions
from ...sessions.fleet import notifications
from ...sessions.guards.deploys import denied
from ...sessions.guards.sandbox import setup as sandbox
from ...sessions.store import journal, repair
from ...sessions.system import service
from ..service import log
from . import model_setup, primers, tmux_conf

OLDEST_GIT, OLDEST_TMUX = (2, 38), (3, 2)


class Check(NamedTuple):
    name: str
    look: Callable[[], str]
    needed: bool = True
    mend: Callable[[User], object] | None = None


@dataclass(frozen=True)
class Finding:
    name: str
    state: Literal["ok", "fixed", "warning", "error"]
    detail: str
    """What was found, or what is wrong and its remedy."""


def examine(user: User, fix: bool) -> list[Finding]:
    with ThreadPoolExecutor(len(CHECKS)) as pool:
        findings = list(pool.map(_look, CHECKS))
    return [_mend(user, check, finding) if fix else finding for check, finding in zip(CHECKS, findings, strict=True)]


def _look(check: Check, good: Literal["ok", "fixed"] = "ok") -> Finding:
    try:
        return Finding(check.name, good, check.look())
    except Exception as error:
        return _failure(check, error)


def _mend(user: User, check: Check, finding: Finding) -> Finding:
    if finding.state == "ok" or not check.mend:
        return finding
    try:
        check.mend(user)
    except Exception as error:
        return _failure(check, error)
    return _look(check, "fixed")


def _failure(check: Check, error: Exception) -> Finding:
    return Finding(check.name, "error" if check.needed else "warning", str(explain(error)))


def _version(name: str, flag: str, oldest: tuple[int, int] = (0, 0)) -> str:
    if not shutil.which(name):
        raise TessError(f"not installed; install {name} with your package manager")
    found = re.search(r"(\d+)\.(\d+)\S*", program.call(name, flag))
    if found and (int(found[1]), int(found[2])) < oldest:
        raise TessError(f"{found[0]} is too old; install {name} {oldest[0]}.{oldest[1]} or later")
    return found[0] if found else "installed"


def _gh() -> str:
    version = _version("gh", "--version")
    try:
        program.call("gh", "auth", "token")
    except TessError:
        raise TessError("not signed in, so ship cannot open pull requests; run gh auth login") from None
    return version


def _agents() -> str:
    found = [name for name in agents.names() if agents.get(name).installed() and agents.get(name).converses]
    if not found:
        raise TessError("none is on the PATH; install one, such as npm install -g @anthropic-ai/claude-code")
    return f"{listed(found)}; the default is {agents.require(agents.default()).name}"


def _agent_versions() -> str:
    tested = [agent for agent in map(agents.get, agents.installed()) if agent.tested]
    with ThreadPoolExecutor() as pool:
        concerns = filter(None, pool.map(lambda agent: versions.concern(agent, exactly=True), tested))
    found = (f"{agent.name} {versions.installed(agent) or 'does not say'}" for agent in tested)
    return _unless(". ".join(concerns), listed(found) or "none to check")


def _unless(problem: str, found: str) -> str:
    if problem:
        raise TessError(problem)
    return found


def _models() -> str:
    missing = not (tagger.ready() and encoder.ready())
    return _unless("not fetched, so only exact commands work; run tess setup" * missing, str(paths.model_dir()))


def _settings() -> str:
    ollama.model()
    return f"{count(len(settings.everything()), 'setting')}, {count(len(phrasings.own().phrasings), 'phrasing')}"


def _deploy_rules() -> str:
    problems = "; ".join(denied.problems())
    return _unless(problems and f"in TESS_DEPLOY_DENY, {problems}", listed(denied.added()) or "the built-in ones")


def _interrupted() -> str:
    left = []
    for subject in journal.pending():
        with journal.claim(subject) as entry:
            left += [subject] if entry else []
    return _unless(f"{count(len(left), 'step')} left half done; run tess recover" * bool(left), "nothing is half done")


def _service() -> str:
    answer = service.ask({})
    state = f"runs as process {answer['pid']}" if answer else "starts when it is needed"
    stuck = not answer and service.running() and not any(service.ask({}) or not service.running() for _ in ticks(5))
    state = f"{'does not answer' if stuck else state}; its log is {log.file()}"
    if errors := log.recent_errors(86400):
        raise TessError(f"{state}, with {count(len(errors), 'error')} in the last day: {'; '.join(errors[-3:])}")
    return _unless(state * stuck, state)


def _notifications() -> str:
    notifications.check_desktop()
    return "tess watch can use the desktop"


def _whisper() -> str:
    packages.require()
    return f"{checkpoints.usual()}{', after Parakeet' if parakeet.wanted() else ''}"


def _speech_output() -> str:
    return "on" if synthesis.pipeline() else "off"


CHECKS = (
    Check("git", lambda: _version("git", "--version", OLDEST_GIT)),
    Check("tmux", lambda: _version("tmux", "-V", OLDEST_TMUX)),
    Check("gh", _gh, needed=False),
    Check("agents", _agents),
    Check("agent versions", _agent_versions, needed=False),
    Check("config", _settings),
    Check("setting names", lambda: _unless("; ".join(setting_names.problems()), "all known"), needed=False),
    Check("deploy rules", _deploy_rules, needed=False),
    Check("sandbox", sandbox.check, needed=False),
    Check("store", repair.check, mend=lambda user: user.show(*repair.rebuild())),
    Check("recovery", _interrupted, mend=recovery.catch_up),
    Check("service", _service, needed=False),
    Check("models", _models, mend=lambda user: model_setup.run(user, "", "", no_voice=True)),
    Check("ollama", lambda: _unless(ollama.problem(), ollama.model()), needed=False),
    Check("whisper", _whisper, False, lambda user: model_setup.run(user, "", "", False)),
    Check("microphone", lambda: _unless(microphone.problem(), "found; tess mic tries it"), needed=False),
    Check("spoken replies", _speech_output, needed=False),
    Check("notifications", _notifications, needed=False),
    Check("primer", primers.check, needed=False),
    Check("tmux.conf", tmux_conf.check, needed=False, mend=lambda user: user.show(tmux_conf.write())),
)
