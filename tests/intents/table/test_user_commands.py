import pytest

from tess.intents.plan.plan import Outcome
from tess.intents.table import user_commands
from tess.intents.table.step import Step
from tests.support.paper_fleet import Talk
from tests.support.world import until

SCRIPT = """#!/bin/sh
# stage: put this branch on staging
# It takes a minute.
# say: put it on staging
# Say: "restage the {service} service"
touch ~/ran
printf '<%s>' "$@" "$TESS_MAIN_BRANCH" "$TESS_WORKTREE_ROOT"
exit 5
# say: not in the header
"""


@pytest.fixture
def stage(world):
    world.write(".config/tess/config", "TESS_MAIN_BRANCH=trunk\n")
    return world.write(".config/tess/commands/stage", SCRIPT, 0o755)


def test_a_command_gets_its_arguments_and_the_settings(world, stage):
    done = world.tess("stage", "a b", "--json", "--", "$HOME", code=5)
    assert done.stdout == f"<a b><--json><--><$HOME><trunk><{world.home}/worktrees>"


def test_help_and_the_list_read_the_header_and_run_nothing(world, stage):
    for words in (["help", "stage"], ["stage", "--help"], ["commands"]):
        assert "put this branch on staging" in world.tess(*words).stdout
    assert "did you mean stage?" in world.tess("stgae", code=2).stderr
    assert not (world.home / "ran").exists()


def test_in_words_it_always_waits_for_a_yes(world, stage):
    for words, arguments in (("put it on staging please", []), ("stage", []), ("restage the mail service", ["mail"])):
        plan = Talk().say(words)
        assert (plan.outcome, plan.steps) == (
            Outcome.CONFIRM,
            (Step("commands_run", {"script": "stage", "arguments": arguments}),),
        )
    assert len(user_commands.Examples()) == 2
    world.tess("ask", "put it on staging", code=1)
    assert not (world.home / "ran").exists()
    world.tess("ask", "put it on staging", "--yes", code=5)


def test_it_never_shadows_tess_and_says_why_it_cannot_run(world, stage):
    for name in ("status", "terminal"):
        world.write(f".config/tess/commands/{name}", SCRIPT, 0o755)
        world.tess(name, "--help")
    assert world.json("status") == []
    stage.write_text(SCRIPT.replace("\n", "\r\n"))
    assert "Unix line ends" in world.tess("stage", code=126).stderr
    stage.chmod(0o644)
    assert "chmod +x" in world.tess("stage", code=126).stderr
    assert user_commands.find("../config") is None and not (world.home / "ran").exists()


def test_a_new_command_runs_and_overwrites_nothing(world, stage):
    world.tess("commands", "new", "tidy-up")
    assert "does nothing yet" in world.tess("tidy-up", code=1).stderr
    assert user_commands.find("tidy-up").sayings == ["run my tidy up command"]
    for name in ("stage", "claude", "../x"):
        assert world.tess("commands", "new", name, code=None).returncode
    assert stage.read_text() == SCRIPT


def test_a_command_or_a_session_keeps_a_name_that_a_later_verb_took(world):
    for name in ("open", "undo", "status"):
        world.write(f".config/tess/commands/{name}", '#!/bin/sh\necho "mine: $*"\n', 0o755)
    world.tess("terminal", "undo", cwd=world.repo)
    world.tess("new", "sync")
    assert world.tess("open", "undo").stdout == "mine: undo\n"
    assert [row["name"] for row in world.json("status", "undo")] == ["undo"]
    assert "tess builtin open" in world.tess("commands").stdout
    world.env["EDITOR"] = str(world.write("my editor", "#!/bin/sh\necho $1 > ~/opened\n", 0o755))
    folder = world.json("builtin", "open", "undo")["dir"]
    assert until(lambda: "".join(file.read_text() for file in world.home.glob("opened"))) == f"{folder}\n"
