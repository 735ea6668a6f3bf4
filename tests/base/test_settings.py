import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base import settings
from tess.base.errors import TessError

CONFIG = """# where things live
export TESS_WORKTREE_ROOT="$HOME/my trees"   # a comment
TESS_CORE=${TESS_WORKTREE_ROOT}/repos

TESS_REPOS='api web $HOME'
TESS_HUB=${TESS_UNSET:-$HOME/hub}
TESS_TEST_CMD="make \\"all tests\\" #1"
TESS_NOTIFY_CONTACT=Zoë
"""


@pytest.mark.parametrize(
    "saved",
    [CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n"), CONFIG.rstrip(), CONFIG.replace("TESS_REPOS=", " tess_repos = ")],
    ids=["clean", "windows", "no last newline", "spacing and case"],
)
def test_the_config_reads_as_a_shell_would_read_it(world, saved):
    world.write(".config/tess/config", saved)
    assert settings.path("CORE") == world.home / "my trees/repos"
    assert settings.get("REPOS") == "api web $HOME"
    assert settings.path("HUB") == world.home / "hub"
    assert settings.get("TEST_CMD") == 'make "all tests" #1'
    assert settings.get("NOTIFY_CONTACT") == "Zoë"


def test_the_environment_wins_also_inside_later_values(world, monkeypatch):
    world.write(".config/tess/config", CONFIG)
    monkeypatch.setenv("TESS_WORKTREE_ROOT", "/elsewhere")
    assert settings.get("WORKTREE_ROOT") == "/elsewhere"
    assert settings.everything()["TESS_CORE"] == "/elsewhere/repos"


@pytest.mark.parametrize("line", ["TESS_REPOS=api web", "TESS_CORE=$(touch ran)", 'TESS_CORE="open', "source other"])
def test_a_line_that_is_no_assignment_is_named_and_never_run(world, line):
    world.write(".config/tess/config", f"# fine\n{line}\n")
    with pytest.raises(TessError, match="config line 2"):
        settings.get("CORE")
    assert not (world.home / "ran").exists()


def test_a_config_in_another_encoding_is_named(world):
    world.write(".config/tess/config", CONFIG.encode("utf-16"))
    with pytest.raises(TessError, match="save it as UTF-8"):
        settings.get("CORE")


def test_a_number_setting_names_its_bad_value(monkeypatch):
    monkeypatch.setenv("TESS_IDLE_STABLE_SECS", "soon")
    with pytest.raises(TessError, match='TESS_IDLE_STABLE_SECS is "soon"'):
        settings.number("IDLE_STABLE_SECS", 20)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0"), min_size=1))
def test_a_saved_value_comes_back_and_the_other_lines_stay(world, value):
    file = world.write(".config/tess/config", CONFIG)
    settings.save("REPOS", value)
    assert settings.get("REPOS") == value
    assert file.read_bytes().decode() == CONFIG.replace("'api web $HOME'", shlex.quote(value))
