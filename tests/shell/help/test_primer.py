import re
import shlex

from tess.intents.table import command_line


def test_every_command_in_the_primer_is_one(world):
    lines = re.findall(r"(?m)^    tess (.*)", world.tess("primer").stdout)
    assert len(lines) > 5
    assert all(command_line.read(shlex.split(line, comments=True)) for line in lines)


def test_the_primer_goes_in_once_through_a_link_and_comes_out(world):
    mine = world.write("dotfiles/CLAUDE.md", "Mine.\n")
    (world.home / ".claude").mkdir()
    (world.home / ".claude/CLAUDE.md").symlink_to(mine)
    assert (len(world.json("primer", "install")), world.json("primer", "install")) == (2, [])
    assert (
        mine.read_text().count("tess status") == (world.home / ".codex/AGENTS.md").read_text().count("tess status") == 1
    )
    world.tess("primer", "remove")
    assert mine.read_text() == "Mine.\n"
