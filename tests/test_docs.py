"""The manual against the product."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from tess.intents import table
from tess.intents.table import command_line
from tess.shell.help import pages

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCE = [file for file in ROOT.glob("*/**/*.py") if file.relative_to(ROOT).parts[0] not in ("tests", "benchmarks")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_example_commands_parse(page):
    table.load("tess.shell.verbs")
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", text):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
    for line in re.findall(r"^    (?:\$ )?tess (?! )(.*)", text, re.M):
        words = shlex.split(line, comments=True)
        command = command_line.read(words)
        assert not command_line.missing(command.step) if command else " " in " ".join(words), line


def test_every_setting_is_listed():
    read = {
        key for file in SOURCE for key in re.findall(r'settings\.(?:get|path|number)\("([A-Z_]+)"', file.read_text())
    }
    assert read <= set(re.findall(r"`TESS_(\w+)`", (ROOT / "docs/configuration.md").read_text()))


def test_each_sentence_of_the_menu_means_the_command_beside_it(world):
    fleet = [{"name": "login", "agent": "codex", "state": "blocked", "task": "fix the flaky login test"}]
    asked = "".join(json.dumps({"text": said, "sessions": fleet, "last": "login"}) + "\n" for said, _ in pages.MENU)
    plans = map(json.loads, world.tess("parse", stdin=asked).stdout.splitlines())
    meant = [[command_line.read(shlex.split(command)).step.verb] for _, command in pages.MENU]
    assert [[step["verb"] for step in plan["steps"]] for plan in plans] == meant


def test_the_example_verb_works(world):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)
    script = (
        f"from tess.shell import cli\nexec({example!r}, {{'__package__': 'tess.intents.verbs.agents'}})\ncli.main()"
    )
    world.tess("terminal", "scratch", cwd=world.repo)
    assert world.run(sys.executable, "-c", script, "branch", "scratch", "--upper").stdout == "SCRATCH\n"


def test_the_tree_has_every_package_and_the_docs_name_only_files_that_exist():
    drawn, layer = set(), ""
    for indent, name in re.findall(r"^    ( *)(\w+(?:/|\.py)) ", (ROOT / "docs/architecture.md").read_text(), re.M):
        layer = layer if indent else name
        drawn.add(ROOT / layer / name if indent else ROOT / name)
    packages = {file.parent for top in ("shell", "intents", "sessions") for file in ROOT.glob(f"{top}/*/__init__.py")}
    assert packages <= drawn
    layers = "shell|intents|sessions|personal|models|base|tests|benchmarks"
    named = {ROOT / path for page in PAGES for path in re.findall(rf"`((?:{layers})/[a-z_/.]*)`", page.read_text())}
    assert [path for path in drawn | named if not path.exists()] == []
