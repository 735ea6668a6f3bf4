"""What a paired device's orders do, and do only once."""

import pytest

from tess.personal import todos
from tess.sessions.worktrees import changes
from tests.support import agents
from tests.support.history import past
from tests.support.web import Device, Server
from tests.support.world import until


@pytest.fixture
def device(world):
    world.cwd = world.repo
    return Device(Server(world))


def test_an_order_runs_once_and_a_risky_one_only_after_its_own_yes(world, device):
    for _ in range(2):
        assert device.do(id="the-same-one", verb="todo_add", slots={"text": "--yes $(touch x)"})["ok"]
    assert [todo.text for todo in todos.everything()] == ["--yes $(touch x)"]
    assert "restarted" in device.post(boot="earlier", verb="todo_add", slots={"text": "b"}).json()["error"]
    assert "no command" in device.do(verb="relay")["text"]
    assert "cannot take" in device.do(verb="spawn", slots={"owner": "someone"})["text"]
    assert "a number" in device.do(verb="spawn", slots={"budget": "lots"})["text"]

    [row] = world.json("terminal", "job")
    asked = device.do(verb="kill", session=row["id"])
    assert "job" in asked["question"]["text"]
    assert device.http.post(f"/api/jobs/{asked['id']}/answer", json={"number": 2, "answer": True}).status_code == 409
    device.http.post(f"/api/jobs/{asked['id']}/answer", json={"number": 1, "answer": "yes please"})
    assert device.settled(asked["id"], 1)["text"] == "Nothing was done."

    # A page that never showed the question cannot answer it.
    assert device.do(kind="say", text="kill job")["yes_or_no"]
    assert "dropped" in device.do(kind="say", text="yes")["text"]
    assert device.do(kind="say", text="attach job")["session"] == row["id"]
    assert world.row("job")["state"] != "died"
    question = device.do(kind="say", text="kill job")
    assert device.do(kind="say", text="yes", after=question["id"])["ok"]
    assert world.row("job")["state"] == "died"


def test_it_is_the_session_on_the_screen_unless_a_reply_in_sight_was_about_another(world, device):
    [one], _ = world.json("terminal", "one"), world.json("terminal", "two")
    for in_sight, meant in ((True, "two"), (False, "one")):
        reply = device.do(kind="say", text="diff two", session=one["id"])
        asked = device.do(kind="say", text="kill it", session=one["id"], after=reply["id"] * in_sight)
        assert asked["yes_or_no"] and meant in asked["text"].splitlines()[-1]

    for between in ("no", "status"):  # a reply that names neither, and one that names both
        reply = device.do(kind="say", text="kill two", session=one["id"])
        reply = device.do(kind="say", text=between, session=one["id"], after=reply["id"])
        asked = device.do(kind="say", text="kill it", session=one["id"], after=reply["id"])
        assert "one" in asked["text"].splitlines()[-1]


def test_a_tap_a_key_or_a_sentence_answers_only_the_dialog_that_was_shown(world, device):
    row = agents.spawn(world, "claude", "fix", "RUN: touch one ;; RUN: touch two ;; SAY: both")

    def asks(command):
        return until(lambda: (card := device.card("fix"))["need"] and card["need"].get("command") == command and card)

    first = asks("touch one")["dialog"]
    for_good = device.do(verb="approve", session=row["id"], slots={"dialog": first, "always": True})
    assert f'Always means "{world.row("fix")["options"][1]}". Approve fix' in for_good["question"]["text"]
    device.http.post(f"/api/jobs/{for_good['id']}/cancel", json={})
    world.tess("approve", "fix")
    second = asks("touch two")["dialog"]
    assert "moved on" in device.do(verb="approve", session=row["id"], slots={"dialog": first})["text"]
    assert "that it showed" in device.do(verb="approve", session=row["id"])["text"]
    for shown in (first, ""):
        assert "not pressed" in device.do(kind="key", key="Enter", session=row["id"], dialog=shown)["text"]
    assert "no key" in device.do(kind="key", key="-X", session=row["id"], dialog=second)["text"]
    assert "touch two" in device.do(kind="say", text="approve fix", shown={row["id"]: first})["text"]
    assert world.row("fix")["dialog"] == second
    device.do(kind="say", text="no")
    assert not device.do(kind="say", text="approve fix", shown={row["id"]: second})["asks"]
    agents.await_reply(world, "fix", "both")


def scripted_tests(world):
    """A device, a session, and the file that its test command runs."""
    world.cwd, world.env["TESS_TEST_CMD"] = world.repo, 'sh "$HOME/tests.sh"'
    return Device(Server(world)), world.json("terminal", "job")[0], world.write(world.home / "tests.sh", "true")


@pytest.mark.parametrize(("leaves", "shown"), [("scratch.db", "passed"), ("README.md", "")])
def test_a_stopped_run_keeps_the_earlier_result_unless_a_tracked_file_changed(world, leaves, shown):
    device, row, script = scripted_tests(world)
    assert device.do(verb="test", session=row["id"])["ok"]
    script.write_text(f'echo x >> {leaves}; touch "$HOME/begun"; sleep 100')
    job = device.post(verb="test", session=row["id"]).json()["id"]
    until((world.home / "begun").exists)
    device.http.post(f"/api/jobs/{job}/cancel", json={})
    assert "cancelled" in device.settled(job)["text"]
    changes.refresh(row["dir"])
    assert world.row("job")["tests"] == shown


def test_the_card_of_failed_tests_says_what_is_known_of_them(world):
    device, row, script = scripted_tests(world)
    for printed, says in (
        ("--- FAIL: TestRetry (0.00s)", "1 failed: TestRetry"),
        ("AssertionError: 1 is not 3", "Failed: AssertionError: 1 is not 3"),
        ("", "Failed (exited 1)"),
    ):
        script.write_text(f"echo '{printed}'; exit 1")
        device.do(verb="test", session=row["id"])
        until(lambda says=says: (device.card("job")["need"] or {}).get("says") == says)


def test_a_question_names_what_would_start_and_does_not_repeat_its_dry_run(world):
    world.use_claude()
    world.cwd = world.repo
    device, [row] = Device(Server(world)), world.json("terminal", "job")
    done = device.do(verb="done", session=row["id"])
    assert done["text"].startswith("would stop job") and done["question"]["text"] == "Tear down job?"
    ritual = device.do(verb="ritual", slots={"ritual": "review-stack", "text": "add paging", "repo": str(world.repo)})
    question = 'Start the ritual review-stack in app, with 2 claude sessions and 1 terminal, on "add paging"?'
    assert ritual["question"]["text"] == question
    asked = device.do(kind="say", text="ritual terminal-first")
    assert asked["text"].endswith("Start the ritual terminal-first in app, with 1 terminal?")
    assert device.do(kind="say", text="yes", after=asked["id"])["ok"]
    assert world.row("terminal-first")["agent"] == "terminal"


@pytest.mark.parametrize("words", ["", "webhook retries"])
def test_a_past_session_is_offered_with_its_title_once(world, device, words):
    past(world, "Fix the webhook retries", "They back off now.")
    [choice] = device.do(verb="resume", slots={"text": words})["question"]["choices"]
    assert "".join(text for part in choice for _, text in part).count("Fix the webhook retries") == 1
