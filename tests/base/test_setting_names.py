import re
from pathlib import Path

from tess.base import setting_names


def findings(world, **env):
    return {each["name"]: each for each in world.json("doctor", env=env, code=None)}


def test_every_setting_in_the_manual_is_known():
    manual = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    assert set(re.findall(r"\bTESS_[A-Z_]*[A-Z]\b", manual)) - setting_names.known() == set()


def test_doctor_names_misspelt_settings_and_deploy_rules_that_match_nothing(world):
    world.write(".config/tess/config", "BASE=/x\nTESS_CORE=$BASE\nTESS_DEPLOY_DENNY=a\nTES_AGENT=codex\nTESS_MINE=1\n")
    world.write(".config/tess/commands/mine", '#!/bin/sh\necho "$TESS_MINE"\n', 0o755)
    found = findings(world, TESS_QQQ="1", TESS_DEPLOY_DENY="rollout apply, make release, Read(x), make a b c d")
    assert found["setting names"]["state"] == found["deploy rules"]["state"] == "warning"
    assert found["setting names"]["detail"].split("; ") == [
        "TESS_DEPLOY_DENNY is no setting of tess (did you mean TESS_DEPLOY_DENY?)",
        "TES_AGENT is no setting of tess (did you mean TESS_AGENT?)",
        "TESS_QQQ is no setting of tess",
    ]
    assert re.findall('"(.*?)"', found["deploy rules"]["detail"]) == ["rollout apply", "Read(x)", "make a b c d"]


def test_a_config_whose_values_double_at_each_line_is_refused(world):
    for line in ("A=$A$A", 'A="${A}${A}"', "A=${B:-$A}${B:-$A}"):
        world.write(".config/tess/config", "A=x\n" + f"{line}\n" * 40)
        assert "grows past 100,000 characters" in world.tess("claude", "one", "a task", code=1).stderr
