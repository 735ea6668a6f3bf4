import subprocess
import sys
from pathlib import Path

import pytest

from tess.intents import table
from tess.shell import cli, reference

table.load("tess.shell.verbs")


def test_without_a_terminal_tess_prints_its_menu_in_plain_text_and_leaves(world):
    menu = world.tess().stdout
    assert "who's blocked?" in menu
    assert "\x1b" not in menu


def test_help_explains_every_command_and_does_nothing(world, monkeypatch, capsys):
    before = set(world.home.rglob("*"))
    for verb in table.verbs().values():
        monkeypatch.setattr(sys, "argv", ["tess", *verb.command.split(), "--help"])
        assert cli.main() == 0
        assert verb.help in capsys.readouterr().out
    assert set(world.home.rglob("*")) == before


def test_listing_the_verbs_imports_no_handlers_dependencies(world):
    probe = "import sys; from tess.shell import cli; sys.argv[1:] = ['--help']; cli.main(); print(*sys.modules)"
    loaded = world.run(sys.executable, "-I", "-c", probe).stdout.splitlines()[-1].split()
    outside = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    assert outside <= {"tess", "__main__", "_distutils_hack"}
    assert not {"sqlite3", "subprocess"} & set(loaded)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["stauts"], "did you mean status?"),
        (["stauts", "--json"], "did you mean status?"),
        (["ship"], "ship needs NAME"),
        (["ship", "x", "--marge"], "did you mean --merge?"),
        (["claude", "x", "task", "--budget", "lots"], '--budget takes a number above 0, not "lots"'),
        (["budget", "x", "nan"], 'USD takes a number above 0, not "nan"'),
    ],
)
def test_a_faulty_command_gets_one_sentence(world, words, message):
    done = world.tess(*words, code=2)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_a_closed_pipe_ends_tess_quietly(world):
    tess = world.start("tess", "--help", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    tess.stdout.close()
    assert tess.stderr.read() == ""


def test_the_command_reference_is_current():
    page = Path(__file__).resolve().parents[2] / "docs/commands.md"
    assert page.read_text() == reference.reference(), "run: python -m tess.shell.reference > docs/commands.md"


def test_leaving_while_models_load_is_quiet(world):
    for _ in range(3):
        done = world.tess("listen", "--wake", code=1)
        assert done.stderr == "tess: no microphone was found; plug one in\n"
