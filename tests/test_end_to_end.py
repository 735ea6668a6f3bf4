"""The whole path, from words to a merged pull request, on real agents, tmux, git, gh and whisper."""

import json

from tests.support.microphone import microphone  # noqa: F401
from tests.support.world import until

WORK = "RUN: echo hi > greeting.txt && git add -A && git commit -m 'Add a greeting'"


def heard_by_the_model(world, words):
    log = world.home / "model.jsonl"
    until(lambda: log.exists() and words in log.read_text().lower(), what=f"the model never got {words!r}")


def only_session(world, pane):
    (row,) = until(lambda: world.json("status"), 60, lambda: world.screen(pane))
    return row


def assert_shipped_and_gone(world, row):
    assert world.json("status") == []
    assert not (world.home / row["dir"]).exists()
    assert world.git("show", "main:greeting.txt", cwd=world.origin) == "hi"
    assert json.loads(world.run("gh", "pr", "view", "1", "-Racme/app", "--json=state").stdout) == {"state": "MERGED"}


def test_a_spoken_task_is_spawned_approved_steered_shipped_and_found_again(world, microphone):  # noqa: F811
    world.use_claude()
    world.use_github()
    ear = world.terminal("tess", "listen", "--wake", "--quiet")
    world.await_text(ear, "Listening", 60)
    microphone.say("Tess, start a new agent to write a greeting for new customers.")
    row = only_session(world, ear)
    heard_by_the_model(world, "greeting for new customers")
    assert (row["agent"], row["branch"]) == ("claude", row["name"])
    assert row["dir"] == str(world.home / "worktrees" / row["name"] / "app")
    assert world.git("branch", "--show-current", cwd=row["dir"]) == row["name"]
    world.await_text(ear, "✓")
    world.tmux("send-keys", "-t", ear, "C-c")

    world.await_state(row["name"], "idle")
    world.tess("tell", row["name"], "--", WORK)  # the mock model's script, which nobody would say aloud
    world.await_state(row["name"], "blocked")
    prompt = world.terminal("tess", size=(160, 100))
    world.await_text(prompt, "1 blocked")
    world.type(prompt, "who's blocked?")
    world.await_text(prompt, "git commit -m")
    world.type(prompt, "go ahead and approve it")
    world.await_text(prompt, "✓ approve")
    world.await_state(row["name"], "idle")
    world.type(prompt, "tell the greeting one to keep the tone friendly")
    heard_by_the_model(world, "keep the tone friendly")
    world.await_state(row["name"], "idle")

    world.type(prompt, "ship the greeting one and merge it")
    world.await_text(prompt, "? Ship")
    assert world.git("branch", "--list", row["name"], cwd=world.origin) == ""
    world.type(prompt, "yes")
    world.await_text(prompt, "squashed into main")
    world.type(prompt, "now tear it down")
    world.await_text(prompt, "? Tear down")
    world.type(prompt, "yep")
    world.await_text(prompt, "✓ done")
    assert_shipped_and_gone(world, row)

    (found,) = world.json("resume", "welcoming", "customers")
    assert (found["agent"], found["dir"]) == ("claude", row["dir"])


def test_a_typed_task_takes_the_same_path_with_codex(world):
    world.use_codex()
    world.use_github()
    world.tess("get", "codex", "to", "write", "a", "greeting", "for", "new", "customers")
    (row,) = world.json("status")
    assert (row["agent"], row["task"]) == ("codex", "write a greeting for new customers")
    world.await_state(row["name"], "idle")

    world.tess("tell", row["name"], "--", WORK.replace("RUN", "ESCALATE"))
    world.await_state(row["name"], "blocked")
    assert "git commit" in world.tess("ask", "is anyone waiting on me?").stdout
    assert "--yes" in world.tess("ask", "approve the codex one", code=1).stderr
    assert world.row(row["name"])["state"] == "blocked"
    world.tess("ask", "--yes", "approve the codex one")
    world.await_state(row["name"], "idle")
    world.tess("ask", "let the greeting one know that the tone should be friendly")
    heard_by_the_model(world, "the tone should be friendly")
    world.await_state(row["name"], "idle")
    assert "greeting.txt" in world.tess("ask", "what did the greeting one change?").stdout

    world.tess("ask", "--yes", "ship the greeting one, merge it, and then tear it down")
    assert_shipped_and_gone(world, row)

    prompt = world.terminal("tess", "resume", "that", "thing", "about", "greeting", "customers")
    world.await_text(prompt, "greeting")
    world.tmux("send-keys", "-t", prompt, "Enter")
    world.await_text(prompt, "Bring it back")
    world.type(prompt, "y")
    again = only_session(world, prompt)
    assert again["dir"] == row["dir"]
    world.await_text(again["pane"], "friendly")
