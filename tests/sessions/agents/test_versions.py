import shutil

from tess.sessions import agents
from tess.sessions.agents import versions
from tests.support.agents import BOTH, TYPED, stand_in, use


def pretend(world, version, otherwise):
    stand_in(world, "codex", f'#!/bin/sh\n[ "$1" = --version ] && echo "codex-cli {version}" && exit\n{otherwise}\n')


def test_the_tested_versions_are_those_that_the_suite_runs(monkeypatch):
    monkeypatch.setattr(versions, "ASK_SECONDS", 100)
    assert {name: versions.installed(agents.get(name)) for name in (*BOTH, *TYPED)} == {
        name: agents.get(name).tested for name in (*BOTH, *TYPED)
    }


def test_spawn_and_doctor_say_when_an_agent_is_older_or_newer(world):
    use(world, "codex")
    pretend(world, "99.0.0", f'exec {shutil.which("codex")} "$@"')
    assert "99.0.0 is newer than" in world.tess("codex", "one").stdout
    pretend(world, "0.9.0", "echo 'unknown flag --no-daemon'; exit 2")
    failure = world.tess("codex", "two", code=1).stderr
    assert "unknown flag" in failure and "0.9.0 is older than" in failure
    for slow in TYPED:
        stand_in(world, slow, "#!/bin/sh\n")
    [finding] = [found for found in world.json("doctor", code=None) if found["name"] == "agent versions"]
    assert finding["state"] == "warning" and "0.9.0 is older than" in finding["detail"]
