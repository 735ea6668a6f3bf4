"""The guide's transcript, typed at the real prompt with real agents."""

import json
import re
from pathlib import Path

from tests.support.world import until

GUIDE = Path(__file__).resolve().parents[1] / "docs/guide.md"
PROMPT = "you ▸"
# What the mock model does for the guide's tasks and messages.
CUES = {
    "flaky login test": "RUN: ./bump-retries ;; SAY: The test raced the server, so the login now retries.",
    "orders page": "SAY: Should the old page numbers keep working?",
    "keep the old": "RUN: echo 'paging = cursor, number' > orders.ini ;; SAY: Both kinds of paging work now.",
}


def exchanges():
    """Each typed line of the transcript, with the lines that follow it."""
    transcript = "".join(re.findall(r"^```text\n(.*?)^```", GUIDE.read_text(), re.S | re.M))
    return [list(filter(None, part.splitlines())) for part in transcript.split(f"{PROMPT} ")[1:]]


def fits(expected, shown):
    """`…` stands for any text. Times and the widths of columns vary."""
    parts = (re.escape(" ".join(part.split())) for part in expected.split("…"))
    return re.fullmatch(re.sub(r"(?<= )\d+s\b", r"\\d+[sm]", ".*".join(parts)), " ".join(shown.split()))


def test_the_day_goes_as_the_guide_says(world):
    world.env["MOCK_CUES"] = str(world.write("cues.json", json.dumps(CUES)))
    world.use_claude()
    world.use_codex()
    world.use_github()
    world.write(world.repo / "login.ini", "retries = 0\n")
    world.write(world.repo / "Makefile", "test:\n\t@grep -q 'retries = 3' login.ini && echo '12 passed in 0.4s'\n")
    bump = "#!/bin/sh\necho 'retries = 3' > login.ini\ngit commit -qam 'Retry the login'\n"
    world.write(world.repo / "bump-retries", bump, 0o755)
    for words in (("add", "-A"), ("commit", "-m", "Add the login"), ("push",)):
        world.git(*words)
    pane = world.terminal("tess", size=(160, 300))

    def screen():
        return world.screen(pane).rstrip().splitlines()

    def at_prompt():
        return next((at for at, line in enumerate(screen()) if line.strip() == PROMPT), None)

    for typed, *expected in exchanges():
        start = until(at_prompt, 60, lambda: "\n".join(screen()))
        world.type(pane, typed)

        def missing(start=start, expected=[f"{PROMPT} {typed}", *expected]):  # noqa: B006
            shown = screen()[start:]  # news comes when it comes, so in any order
            return [line for line in expected if not any(fits(line, each) for each in shown)]

        until(lambda: not missing(), 90, lambda: "\n".join([*screen(), "missing:", *missing()]))

    assert world.git("show", "main:login.ini", cwd=world.origin) == "retries = 3"
    assert not list(world.home.glob("worktrees/*/app/orders.ini"))
