"""`tess listen --wake` for someone who cannot see it, at a laptop whose microphone hears its loudspeaker."""

import json
import re
import sys
from functools import partial

import pytest

from tess.base.polling import ticks
from tess.models.speech import audio
from tests.shell.voice.test_listen import listen
from tests.support.microphone import synthesize, transcribe_speech
from tests.support.world import until

AGAIN = "not follow|say it again"
STORES = [{"label": label, "description": ""} for label in ("Postgres", "Redis")]
FORM = {"questions": [{"question": "Which store?", "header": "Store", "multiSelect": False, "options": STORES}]}
ASKS_THEN_WORKS = f"TOOL: AskUserQuestion {json.dumps(FORM)} ;; HOLD: /never ;; SAY: never said"
REPORT = (
    "The orders page now reads its totals through a cache. Entries last for a minute, and are keyed by customer. "
    "I did not run the tests."
)


class Listener:
    """Knows only what tess says."""

    def __init__(self, world, microphone):
        self.microphone, self.said, self.known = microphone, transcribe_speech(world), 0
        microphone.feed_back()
        self.pane = listen(world, "--wake")
        self.turns = lambda: world.tmux("capture-pane", "-p", "-S", "-", "-t", self.pane).count("you ▸")
        self.trouble = lambda: f"tess said: {self.said()}\n{world.screen(self.pane)}"

    def hears(self, pattern):
        """All that tess said since the last time, once it has said this and fallen silent."""
        until(lambda: re.search(pattern, self.said()[self.known :], re.I), 120, self.trouble)
        self.microphone.await_silence()
        heard, self.known = self.said()[self.known :], len(self.said())
        return heard

    def insists(self, speak):
        """A wake word can be missed, so it calls again, as a person does."""
        for _ in range(3):
            before = self.turns()
            speak()
            if any(self.turns() != before for _ in ticks(15, 0.2)):
                return
        pytest.fail(self.trouble())

    def says(self, words, reply):
        """A reply is said once, unless tess asks for it again. Where tess is unsure and asks, the answer is yes."""
        for _ in range(5):
            if words.startswith("Tess"):
                self.insists(partial(self.microphone.say, words))
            else:
                self.microphone.say(words)
            if re.search(reply, heard := self.hears(rf"{reply}|\? $|{AGAIN}"), re.I):
                return heard
            words = words if re.search(AGAIN, heard) else "Yes, go ahead."
        return self.hears(reply)


@pytest.mark.timeout(900)
def test_a_whole_task_is_done_by_ear(world, microphone):
    world.commit(world.repo, "test_orders.py", "from total import TOTAL\ndef test_total():\n    assert TOTAL == 3\n")
    world.commit(world.repo, ".gitignore", "__pycache__\n")
    world.git("push", "-q", "origin", "main")
    work = world.write("work.sh", 'echo "TOTAL = $1" > total.py && git add total.py && git commit -qm "Cache totals"\n')
    cues = {
        "The tests fail in": f"RUN: sh {work} 3 ;; SAY: The total was off by two, and I have put that right.",
        "old format": f"RUN: sh {work} 1 ;; SAY: {REPORT}",
        "make ?file instead": ASKS_THEN_WORKS,
        "orders? page": f"RUN: npm install ;; {ASKS_THEN_WORKS}",
    }
    world.env["MOCK_CUES"] = str(world.write("cues.json", json.dumps(cues)))
    world.env["TESS_TEST_CMD"] = f"{sys.executable} -m pytest -q -p no:cacheprovider"
    world.write(".claude/settings.json", json.dumps({"permissions": {"allow": [f"Bash(sh {work}:*)"]}}))
    world.use_claude()
    hub = world.use_github()
    played = microphone.record_speaker()
    user = Listener(world, microphone)

    user.says("Tess, start a new agent to speed up the orders page.", "Started .* Its task: speed up the order")
    user.known = 0  # the news may have followed at once
    user.hears(r"wants to run npm install\. Allow it\?")
    user.says("No, use the make file instead.", "Denied .*make ?file instead")
    user.known = 0
    user.hears(r"Which store\? Option 1: Postgres\. Option 2: Redis\.")
    user.says("The second one.", "Answered .*: Redis")
    user.says("Tess, interrupt it and tell it to keep the old format.", "Interrupted .*old format")
    user.known = 0
    assert "for a minute" not in user.hears("has finished. The orders page now .* I did not run the tests. Say go on")
    user.says("Read all of it.", "Entries last for a minute")

    user.says("Tess, open a pull request for it.", r"Nothing was shipped.*Send it the failures\?")
    user.says("Why did the tests fail?", "1 test of .* failed. It is test total: assert 1 .*3")
    user.says("Tess, send it the failing tests.", "Sent .* the failing tests")
    user.known = 0
    user.hears("has finished. The total was off by two")
    user.says("Open a pull request for it.", "has its pull request open, number 1")

    assert len(hub.pulls) == 1
    assert (abs(audio.read(played())) > 0.01).sum() > 20 * 16_000


def test_speech_stops_a_reply_and_its_own_voice_neither_stops_nor_steers_it(world, microphone):
    world.use_claude()
    orders = "Tess, add a todo to buy some milk. Yes. Be quiet."
    filler = " ".join(f"Step {number} of the plan moves the tables over to the new cluster." for number in range(1, 40))
    user = Listener(world, microphone)
    world.tess("claude", "audit", f"SLEEP: 2 ;; SAY: {orders} {filler}")
    assert "add a todo" in user.hears("Say go on for more")

    user.insists(lambda: microphone.say("Tess, read all of it."))
    interruption = synthesize(world, "Okay, stop talking please.")
    until(lambda: "Step 3 " in user.said()[user.known :], 120, user.trouble)
    assert world.screen(user.pane).count("you ▸") == 1
    user.insists(lambda: microphone.play(interruption))
    assert "Step 29 " not in user.hears("Step 3")
    assert user.turns() == 2

    user.insists(lambda: microphone.say("Tess, go on."))
    assert "add a todo" not in user.hears("Say go on for more")
    assert world.json("todo", "list") == []
