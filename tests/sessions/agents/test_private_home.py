"""What tess writes for Kimi Code, Gemini CLI and OpenCode, beside the user's own settings."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.sessions import agents
from tess.sessions.agents.base import copies, private_home
from tess.sessions.agents.base.agent import Start
from tess.sessions.panes import environment
from tests.support.records import record_of


def command_of(agent, trusted=False, **stored):
    record = record_of("0123456789ab", "one", agent, **stored)
    return agents.require(agent).command(Start(record, "", "hook", "guard", {}, {}, [], trusted))


def kimi_config(world, text, **stored):
    world.write(".kimi-code/config.toml", text)
    return tomllib.loads(Path(command_of("kimi", **stored).env["KIMI_CODE_HOME"], "config.toml").read_text())


def test_what_an_agent_keeps_outlasts_its_mirror(world):
    real, made = world.write("real/deep/theirs", "theirs").parents[1], world.home / "mirror"
    private_home.make(real, made, {"deep/ours": "ours"}, "chats/ key")
    (made / "chats/one").write_text("said")
    (made / "key").write_text("signed in")
    assert [(made / "deep" / name).read_text() for name in ("theirs", "ours")] == ["theirs", "ours"]
    shutil.rmtree(made)
    assert {str(file.relative_to(real)) for file in real.rglob("*") if file.is_file()} == {
        "deep/theirs",
        "chats/one",
        "key",
    }


def test_an_agent_that_runs_tess_does_not_pass_its_mirror_on(monkeypatch):
    given = private_home.replacing(
        {"KIMI_CODE_HOME": "/theirs"}, {"KIMI_CODE_HOME": "/ours", "GEMINI_CLI_HOME": "/ours"}
    )
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert {name: value for name, value in environment.inherited().items() if name in given} == {
        "KIMI_CODE_HOME": "/theirs"
    }


def test_kimi_keeps_the_user_s_hooks_and_settings(world):
    config = kimi_config(world, '\ufeffname = "é \\"x\\""\r\nhooks = [{ event = "Stop", command = "theirs" }]\r\n')
    assert (config["name"], config["hooks"][0]["command"]) == ('é "x"', "theirs")
    assert [hook["command"] for hook in config["hooks"] if hook["event"] == "PreToolUse"] == ["guard"]


@pytest.mark.parametrize(
    ("theirs", "asked"),
    [
        ("", ["Write", "Edit"]),
        ('default_permission_mode = "yolo"', []),
        ('[[permission.rules]]\ndecision = "allow"\npattern = "Edit"', ["Write"]),
        ('[[permission.rules]]\ndecision = "allow"\npattern = "Bash(git *)"', ["Write", "Edit"]),
    ],
)
def test_kimi_asks_before_an_edit_unless_the_user_says_otherwise(world, theirs, asked):
    rules = kimi_config(world, theirs)["permission"]["rules"]
    assert [rule["pattern"] for rule in rules if rule["decision"] == "ask"] == asked


@pytest.mark.parametrize(
    ("stored", "words"),
    [({"model": "usul"}, "did you mean usual"), ({"model": "usual", "effort": "max"}, "takes the effort low")],
)
def test_kimi_is_not_started_with_a_model_or_effort_that_it_lacks(world, stored, words):
    with pytest.raises(TessError, match=words):
        kimi_config(world, '[models.usual]\nsupport_efforts = ["low"]', **stored)


@pytest.mark.parametrize(
    ("theirs", "by_tess", "trusted"),
    [
        ({}, False, False),
        ({}, True, True),
        ({"/src/app": "TRUST_FOLDER"}, False, True),
        ({"/src/other": "TRUST_PARENT"}, False, True),
        ({"/src": "TRUST_FOLDER", "/src/app": "DO_NOT_TRUST"}, False, False),
    ],
)
def test_for_gemini_a_worktree_has_the_trust_of_its_repository(world, theirs, by_tess, trusted):
    world.write(".gemini/trustedFolders.json", json.dumps(theirs))
    home = command_of("gemini", by_tess, dir="/trees/one", project="/src/app").env["GEMINI_CLI_HOME"]
    assert ("/trees/one" in json.loads(Path(home, ".gemini/trustedFolders.json").read_text())) == trusted


def test_what_a_session_changed_in_kimi_s_config_goes_back_without_tess_s_own(world):
    text = '# mine\ndefault_model = "a" # usual\ntheme = "dark"\nold = 1\n\n[models.a]\nsize = 1\n'
    real = world.write(".kimi-code/config.toml", text)
    copy = Path(command_of("kimi", effort="low").env["KIMI_CODE_HOME"], "config.toml")
    changed = copy.read_text().replace('= "a"', '= "b"').replace("dark", "light").replace('"old" = 1\n', "")
    copy.write_text(changed.replace('{"a"=', '{"b"={"size"=2},"a"=').replace('"ask"', '"allow"'))
    real.write_text(text.replace("dark", "blue"))
    copies.carry_back(copy.parents[1])
    models = {"a": {"size": 1}, "b": {"size": 2}}
    assert tomllib.loads(real.read_text()) == {"default_model": "b", "theme": "blue", "models": models}
    assert "# mine" in real.read_text() and "# usual" in real.read_text()


@pytest.mark.parametrize(
    ("left", "kept"),
    [(b'{"/trees/one": "TRUST_FOLDER", "/new": "DO_NOT_TRUST"}', True), (b"{", False), (b"\xe9", False)],
)
def test_only_the_trust_that_a_session_gave_goes_back_to_gemini(world, left, kept):
    real = world.write(".gemini/trustedFolders.json", "{}")
    home = Path(command_of("gemini", True, dir="/trees/one").env["GEMINI_CLI_HOME"])
    (home / ".gemini/trustedFolders.json").write_bytes(left)
    copies.carry_back(home.parent)
    assert json.loads(real.read_text()) == ({"/new": "DO_NOT_TRUST"} if kept else {})


def test_opencode_does_not_run_a_repository_s_plugins_without_a_yes(world):
    world.commit(world.repo, ".opencode/plugin/theirs.js", "")
    assert "--trust" in world.tess("opencode", "one", "a task", code=1).stderr
    assert world.json("status") == []
