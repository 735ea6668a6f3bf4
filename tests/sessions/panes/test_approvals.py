import json
from pathlib import Path

import pytest

from tess.base.errors import TessError
from tess.sessions.panes import approvals, observe
from tess.sessions.store import records
from tests.support.agents import BOTH, QUESTION, await_reply, gate, requests, spawn, stand_in, times_heard, use
from tests.support.user import ScriptedUser
from tests.support.world import until


@pytest.mark.parametrize("agent", BOTH)
def test_an_answer_goes_to_the_dialog_that_was_shown_and_to_no_other(world, agent):
    step = "ESCALATE: echo x >> count.txt ;; "
    count = Path(spawn(world, agent, "one", step * 3 + "SAY: all three")["dir"], "count.txt")
    first = world.await_state("one", "blocked")
    assert first["detail"] == "wants to run echo x >> count.txt"
    assert "would outlast this dialog" in world.tess("approve", "one", "--option", "2", code=1).stderr
    assert "no option 9" in world.tess("approve", "one", "--option", "9", code=1).stderr

    world.tmux("send-keys", "-t", first["pane"], "Down")  # the cursor is left on "always"
    twins = [world.start("tess", "approve", "one", "--dialog", first["dialog"]) for _ in range(2)]
    assert sorted(bool(twin.wait()) for twin in twins) == [False, True]
    until(lambda: world.row("one")["dialog"] not in ("", first["dialog"]))
    with pytest.raises(TessError, match="has moved on"):
        approvals.approve(ScriptedUser(), records.get("one"), dialog=first["dialog"])
    assert count.read_text() == "x\n"

    world.tess("deny", "one")
    assert world.await_state("one", "idle")["detail"] == "interrupted"
    assert count.read_text() == "x\n"

    world.tess("tell", "one", "SAY: Do you want to proceed? 1. Yes 2. No (y/n) esc to cancel")
    await_reply(world, "one", "proceed?")
    turns = world.row("one")["turns"]
    for verb in ("approve", "deny"):
        assert "not blocked" in world.tess(verb, "one", code=2).stderr
    assert (world.row("one")["turns"], world.row("one")["state"]) == (turns, "idle")


@pytest.mark.parametrize("agent", BOTH)
def test_a_no_takes_its_reason_along_and_always_is_only_taken_when_asked_for(world, agent):
    folder = Path(spawn(world, agent, "one", "ESCALATE: touch npm ;; SAY: never")["dir"])
    world.await_state("one", "blocked")
    world.tess("tell", "one", "an older message")
    [answer] = world.json("deny", "one", "--", "use pnpm")
    assert (answer["chosen"], answer["reason"]["outcome"]) == ("no", "delivered")
    assert times_heard(world, "an older message") == times_heard(world, "use pnpm") == 1
    last = json.dumps(requests(world)[-1])
    assert last.index("use pnpm") < last.index("an older message") and not (folder / "npm").exists()

    world.tess("inject", "one", "ESCALATE: git commit --allow-empty -m again ;; " * 2 + "SAY: asked once")
    world.await_state("one", "blocked")
    assert "one agent's dialog" in world.tess("approve", "all", "--always", "--yes", code=2).stderr
    assert "auto mode" not in world.json("approve", "one", "--always")[0]["chosen"]
    await_reply(world, "one", "asked once")


@pytest.mark.parametrize("agent", BOTH)
def test_a_question_is_answered_by_label_number_or_words_and_never_by_a_message(world, agent):
    wait, open_gate = gate(world)
    spawn(world, agent, "one", "--auto")
    ask = f"{QUESTION[agent]} ;; {wait} ;; SAY: "
    ways = {"Postgres": ("choose", "one", "the last one"), "SQLite": ("approve", "one", "--option", "1")}
    for answer, words in (ways | {"Try Mongo": ("choose", "one", "Try Mongo")}).items():
        open_gate.unlink(missing_ok=True)
        world.tess("inject", "one", ask + f"after {answer[:3]}")
        asking = world.await_state("one", "blocked")
        assert asking["detail"].startswith("asks: Which db?") and asking["options"][:2] == ["SQLite", "Postgres"]
        if answer == "Postgres":
            assert "not one of the options" in world.tess("choose", "one", "the fifth", code=1).stderr
            assert "tess choose one" in world.tess("approve", "one", code=1).stderr
            assert world.json("tell", "one", "not an answer")[0]["outcome"] == "queued"
        assert json.dumps(answer) in world.tess(words[0], "--json", *words[1:]).stdout
        until(lambda: world.row("one")["state"] != "blocked")
        open_gate.touch()
        until(lambda: (row := world.row("one"))["state"] == "idle" and not row["queued"])
    assert "Try Mongo" in json.dumps(requests(world)[-1])


def test_a_form_of_several_questions_is_filled_in_and_submitted(world):
    def question(words, several, *labels):
        options = [{"label": label, "description": "x"} for label in labels]
        return {"question": words, "header": words[:5], "multiSelect": several, "options": options}

    form = [question("Which db?", False, "Redis", "SQLite (small)"), question("Extras?", True, "Cache", "Log", "Queue")]
    spawn(world, "claude", "one", f"TOOL: AskUserQuestion {json.dumps({'questions': form})} ;; SAY: thanks")
    world.await_state("one", "blocked")
    world.tess("choose", "one", "sqlite")
    assert world.row("one")["detail"] == "asks: Extras?"
    assert "takes only Cache, Log or Queue" in world.tess("choose", "one", "tea", code=1).stderr
    assert world.json("choose", "one", "queue and 1")["chosen"] == "Cache and Queue"
    await_reply(world, "one", "thanks")
    assert "Cache, Queue" in json.dumps(requests(world)[-1])


def test_a_lone_question_with_checkboxes_is_submitted_with_just_what_was_chosen(world):
    options = [{"label": label, "description": "x"} for label in ("Cache", "Log", "Queue")]
    question = {"question": "Extras?", "header": "Extras", "multiSelect": True, "options": options}
    row = spawn(world, "claude", "one", f"TOOL: AskUserQuestion {json.dumps({'questions': [question]})} ;; SAY: thanks")
    world.await_state("one", "blocked")

    def ticked_by_hand():  # a new dialog ignores keys
        world.tmux("send-keys", "-t", row["pane"], "Space")
        return observe.until(records.get("one"), 5, lambda now: "[✔] Cache" in now.text)

    until(ticked_by_hand)
    assert world.json("choose", "one", "log and queue")["chosen"] == "Log and Queue"
    await_reply(world, "one", "thanks")
    assert "Extras? → Log, Queue" in world.screen(row["pane"])


def test_a_draft_beside_a_dialog_is_kept_and_a_long_command_is_shown_whole(world):
    command = "\n".join(f"touch f{number}" for number in range(70))
    row = spawn(
        world, "claude", "one", f"HOLD: {world.home}/go ;; TOOL: Bash {json.dumps({'command': command})} ;; SAY: made"
    )
    world.tmux("send-keys", "-t", row["pane"], "-l", "my draft")
    world.await_text(row["pane"], "my draft")
    world.write("go", "")
    until(lambda: world.row("one")["detail"] == f"wants to run {command}")
    world.tess("approve", "one")
    await_reply(world, "one", "made")
    world.await_text(row["pane"], "my draft")
    assert Path(row["dir"], "f69").exists()


@pytest.mark.parametrize("agent", BOTH)
def test_folder_trust_is_answered_only_after_the_users_yes(world, agent):
    use(world, agent)
    other, third = world.make_repo("other"), world.make_repo("third")
    held = spawn(world, agent, "held", "SAY: let in", cwd=other, code=2)
    assert (held["state"], held["detail"]) == ("blocked", f"asks whether to trust {other}")
    assert "--trust" in world.tess("approve", "held", "--yes", code=1).stderr
    assert not requests(world)
    world.tess("approve", "held", "--trust")
    await_reply(world, "held", "let in")

    assert spawn(world, agent, "trusted", "SAY: at once", "--trust", cwd=third)["turns"] == 1


def test_an_unknown_menu_at_the_start_is_shown_and_gets_no_keys(world):
    menu = "Pick a colour\\n\\n> 1. Red\\n  2. Blue\\n"
    stand_in(world, "claude", f"#!/bin/sh\nprintf '{menu}'; stty raw; exec cat > {world.home}/keys\n")
    shown = world.tess("claude", "one", "a task", cwd=world.repo, code=2).stdout
    assert "blocked" in shown and "Pick a colour" in shown and "2. Blue" in shown
    assert world.json("tell", "one", "hello")[0]["outcome"] == "queued"
    assert "no plain yes" in world.tess("approve", "one", code=1).stderr
    assert world.row("one")["state"] == "blocked"
    assert (world.home / "keys").read_text() == ""
