import sys

import pytest

from tess.base.display import unstyled
from tess.intents import table
from tess.shell.help import pages


def listed(text):
    return {line.strip().split("  ")[0] for line in text.splitlines() if line.startswith("  ")}


def test_help_fits_one_screen_and_json_has_every_command(world):
    lines = world.tess("help").stdout.splitlines()
    assert len(lines) <= 22
    assert max(map(len, lines)) < 80
    assert {"status", "tell", "ship", "listen", "blocked?", "all:"} <= set(" ".join(lines).split())
    assert {"calendar", "unsend"} <= set(world.json("help"))


def test_help_all_leaves_out_only_what_this_platform_lacks(monkeypatch):
    table.load("tess.shell.verbs")
    shown = {}
    for platform in ("darwin", "linux"):
        monkeypatch.setattr(sys, "platform", platform)
        shown[platform] = listed("\n".join(map(unstyled, pages.overview())))
    assert shown["darwin"] >= {verb.command for verb in table.verbs().values()}
    assert shown["darwin"] - shown["linux"] >= {"messages", "calendar", "send"}
    assert shown["linux"] >= {verb.command for verb in table.verbs().values() if verb.heading != "mac"}


def test_help_all_lists_the_rest_and_any_command_has_its_page(world):
    assert {"unsend", "todo add"} <= listed(world.tess("help", "all").stdout)
    assert "tess calendar" in world.tess("help", "calendar").stdout


@pytest.mark.parametrize("words", ["browser", "help browser", "browser --help", "lease", "lease -h"])
def test_a_word_that_only_starts_commands_lists_them(world, words):
    family = words.removeprefix("help ").split()[0]
    expected = [verb.command for verb in table.verbs().values() if verb.command.startswith(f"{family} ")]
    shown = world.tess(*words.split()).stdout
    assert expected and all(f"tess {command}" in shown for command in expected)
