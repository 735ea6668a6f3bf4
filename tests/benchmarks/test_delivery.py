"""The delivery benchmark counts each fault that it claims to, when one is planted in a real agent's conversation."""

import pytest

from benchmarks import delivery_audit as audit
from benchmarks.delivery_sitting import NAME, Sitting


class Faulty(Sitting):
    """Has `planted` stand in for tess, and reports what that returns."""

    patience = 3

    def commit(self, planted, verb="tell"):
        self.call = lambda _, text: {"outcome": "interrupted", "message": {"outcome": planted(text), "reason": ""}}
        self.send(verb)

    def inject(self, *texts, says="queued"):
        for text in texts:
            self.world.tess("inject", NAME, "--", text)
        return says

    def found(self):
        notes, self.notes = self.notes, []
        return sorted(kind for note in notes if (kind := note.partition(":")[0]) in audit.FAULTS)


@pytest.mark.parametrize("agent", ["claude"])
def test_each_planted_fault_is_counted(world, agent):
    sitting = Faulty(agent, "planted", ["synchronized"])
    sitting.world, sitting.state = world, "idle"
    sitting.start()
    sitting.commit(sitting.inject)
    sitting.finish()
    assert sitting.found() == []

    sitting.commit(lambda text: "delivered")
    assert sitting.found() == [audit.UNTRUE]
    sitting.commit(lambda text: sitting.inject(text, text))
    sitting.commit(lambda text: sitting.inject(f"{text} and more"))
    sitting.commit(lambda text: sitting.inject(text, says="withdrawn"))
    sitting.commit(lambda text: "queued")
    sitting.commit(lambda text: sitting.inject(text, sitting.sent[-1].text, audit.KEYS[0]))

    sitting.enter("in a tool")
    sitting.commit(lambda text: "refused", "interrupt")
    assert sitting.found() == [audit.UNTRUE]
    sitting.leave("in a tool")
    sitting.check_state()
    assert sitting.found() == [audit.UNTRUE]

    sitting.enter("question")
    sitting.commit(lambda text: world.tess("choose", NAME, "--verbatim", "--", text) and "queued")
    sitting.check_state()
    assert sitting.found() == [audit.APPROVAL]
    sitting.leave("question")

    sitting.enter("approval")
    sitting.approve()
    sitting.leave("approval")
    world.tmux("send-keys", "-t", sitting.pane, "End")
    (sitting.folder / "wrong").touch()
    sitting.finish()
    once = [audit.LOST, audit.DOUBLED, audit.UNTRUE, audit.DISORDER, audit.COMMAND]
    assert sitting.found() == sorted([*once, *[audit.SPLICED] * 2, *[audit.APPROVAL] * 3])
