"""The web page in Chromium, at both sizes, with real agents."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tess.personal import todos
from tests.support import agents, web
from tests.support.mcp_client import connect
from tests.support.microphone import synthesize
from tests.support.page import card, fits, go, press, tell, visit
from tests.support.world import until

MARKUP = "<img src=x onerror=alert(1)>"
# Each size has its own agent, so that both are answered without starting each twice.
ASKS = {"phone": ("claude", "RUN"), "desktop": ("codex", "ESCALATE")}
OPTIONS = [{"label": label, "description": "x"} for label in ("SQLite", "Postgres")]
FORM = [
    {"question": words, "header": words[:4], "multiSelect": several, "options": OPTIONS}
    for words, several in (("Ship on?", False), ("Test on?", True))
]
# What a second click at the place of Approve would hit.
APPROVE_UNDER_A_CLOSING_SHEET = """() => new Promise(done => {
  const sheet = document.querySelector("dialog"), at = document.querySelector(".need .primary").getBoundingClientRect();
  sheet.addEventListener("close", () => done(document.elementFromPoint(at.x + 20, at.y + 20).textContent));
  sheet.close();
})"""

pytestmark = pytest.mark.timeout(600)


def start_and_answer(world, page, agent, asking):
    page.get_by_role("link", name="New session").click()
    script = f"{asking}: touch no ;; SAY: never"
    page.get_by_label("Task").fill(script)
    page.get_by_role("combobox", name="Agent").select_option(agent)
    page.get_by_text("More options").click()
    page.get_by_role("textbox", name="Name", exact=True).fill("fix")
    fits(page)
    press(page, "Start")
    press(card(page, "touch no"), "Deny…")
    assert page.evaluate(APPROVE_UNDER_A_CLOSING_SHEET) != "Approve"
    press(card(page, "touch no"), "Deny…")
    page.get_by_role("dialog").get_by_role("textbox").fill(f"{asking}: touch yes ;; SAY: **made** {MARKUP}")
    press(page.get_by_role("dialog"), "Deny")
    expect(card(page, "touch yes")).to_be_visible()
    fits(page)
    press(card(page, "touch yes"), "Approve")
    agents.await_reply(world, "fix", "made")
    row = world.row("fix")
    assert (Path(row["dir"]) / "yes").exists() and not (Path(row["dir"]) / "no").exists()
    expect(page.get_by_text("Nothing needs you.")).to_be_visible()
    page.get_by_role("main").get_by_role("link", name="fix").click()
    expect(page.locator(".message strong")).to_have_text("made")
    expect(page.locator(".message")).to_have_text(f"made {MARKUP}")
    fits(page)
    return row


def answers(world):
    """What the model was last sent in the user's name, with tools' results, and without the mock's scripts."""
    body = agents.requests(world)[-1]
    sent = (json.dumps(item) for item in body.get("messages") or body["input"] if item.get("role") == "user")
    return [text for text in sent if "TOOL:" not in text]


def answer_questions(world, page, agent):
    answered = world.home / "answered"
    tell(page, f"{agents.QUESTION[agent]} ;; HOLD: {answered} ;; SAY: noted")  # Codex's question ends with its turn
    press(card(page, "Which db?"), "Postgres big" if agent == "claude" else "Postgres")
    expect(page.locator(".note:not(.busy)", has_text="Postgres")).to_be_visible()
    answered.touch()
    until(lambda: [text for text in answers(world) if "Postgres" in text and "SQLite" not in text], 60)
    world.await_state("fix", "idle")
    if agent == "claude":
        tell(page, f"TOOL: AskUserQuestion {json.dumps({'questions': FORM})}")
        press(card(page, "Ship on?"), "SQLite x")
        for label in ("SQLite", "Postgres"):
            card(page, "Test on?").locator("label:not([inert] *)", has_text=label).click()
        press(page, "Send these")
        until(lambda: "SQLite, Postgres" in "".join(answers(world)), 60, lambda: answers(world)[-2:])
    tell(page, "SAY: Shall I go on?")
    press(card(page, "Shall I go on?"), "Reply…")
    page.get_by_label("Your answer").fill("SAY: going on")
    press(page.get_by_role("dialog"), "Send")
    expect(page.locator(".message")).to_have_text("going on")


def answer_with_a_key(world, page, row, asking):
    """Not while the terminal that the page has is from before the dialog."""
    go(page, row, "Terminal")
    page.route("**/terminal?*", lambda route: route.abort())
    tell(page, f"{asking}: touch by-key ;; SAY: pressed")
    expect(page.locator(".bar")).to_contain_text("Approval")
    press(page, "Enter")
    expect(page.get_by_text("the key was not pressed")).to_be_visible()
    page.unroute_all(behavior="wait")
    expect(page.get_by_label("Terminal", exact=True)).to_contain_text("1. Yes")
    press(page, "Enter")
    agents.await_reply(world, "fix", "pressed")
    (Path(row["dir"]) / "by-key").unlink()
    go(page, row, "Overview")


def interrupt_and_undo(world, page, row, asking):
    wrong = Path(row["dir"]) / "wrong"
    tell(page, f"{asking}: touch wrong ;; HOLD: {world.home / 'undone'} ;; SAY: late")
    press(card(page, "touch wrong"), "Approve")
    until(wrong.exists)
    press(page.get_by_role("main"), "Interrupt")
    press(page.get_by_role("main"), "Undo")
    expect(page.get_by_role("dialog")).to_contain_text("wrong")
    assert wrong.exists()
    press(page.get_by_role("dialog"), "Yes")
    until(lambda: not wrong.exists())
    (world.home / "undone").touch()  # the mock takes up its script again at the next message
    expect(page.locator(".note.busy")).to_have_count(0)
    page.keyboard.press("Escape")


def review_and_ship(world, page, row, size):
    world.write(Path(row["dir"]) / "README.md", f"# {MARKUP}\n")
    world.write(Path(row["dir"]) / "src/cache.py", "".join(f"ttl_{number} = {number}\n" for number in range(1, 1001)))
    go(page, row, "Review")
    expect(page.locator(".removed")).to_contain_text("# app")
    assert bool(page.locator(".halves").count()) == (size == "desktop")
    assert page.locator(".cell").count() < 500
    fits(page)
    for line, words in ((".removed", "Keep the title"), (".added:has-text('ttl_3 =')", "Too short")):
        page.locator(line).click()
        page.get_by_label("Your comment").fill(words)
        press(page, "Add comment")
    page.reload()
    press(page, "Send 2 comments")
    press(page, "Send as one message")
    [message] = until(lambda: agents.heard(world, "Too short"), 60, lambda: world.tess("status").stdout)
    assert "README.md:1 (a line that you removed)\n> # app\nKeep the title" in message
    assert "src/cache.py:3\n> ttl_3 = 3\nToo short" in message
    expect(page.locator(".comment")).to_have_count(0)

    go(page, row, "Files")
    page.get_by_text("src", exact=True).click()
    page.get_by_role("link", name="cache.py").click()
    expect(page.locator(".cell .n").first).to_have_text("1")

    world.await_state("fix", "idle")
    go(page, row, "Overview")
    for answer, pulls in (("No", 0), ("Yes", 1)):
        press(page.get_by_role("main"), "Ship")
        expect(page.get_by_role("dialog")).to_contain_text("src/cache.py")
        press(page.get_by_role("dialog"), answer)
        if pulls:  # a yes to shipping is none to committing what was left over
            press(page.get_by_role("dialog").filter(has_text="Commit README.md"), "No")
            press(page.get_by_role("dialog").filter(has_text="another message"), "Yes")
            expect(page.get_by_label("Commit message")).not_to_have_value("")
            page.get_by_label("Commit message").fill("Keep entries longer")
            press(page.get_by_role("dialog"), "Use this")
            until(lambda: "Keep entries longer" in world.git("log", "-1", "--format=%s", cwd=row["dir"]))
        expect(page.locator(".note.busy")).to_have_count(0)
        assert len(world.hub.pulls) == pulls
        expect(page.locator(".output a[href$='/pull/1']")).to_have_count(pulls)
        page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="#1")).to_be_visible()
    expect(page.locator(".fact", has_text="Tests")).to_contain_text("pass")


def tear_down_and_resume(world, page, size):
    press(page, "All actions")
    for name in ("Tear down", "Yes"):
        press(page.get_by_role("dialog"), name)
    page.get_by_role("link", name="Back to the fleet").last.click()
    visit(page, size, "Spend")
    expect(page.locator("section", has_text="By session")).to_contain_text("fix")
    visit(page, size, "Activity")
    expect(page.locator(".past").first).to_contain_text("Tear down fix")
    visit(page, size, "Resume")
    page.get_by_label("What was it about?").fill("keep the title")
    press(page, "Search")
    page.locator(".choices button:not([inert] *)").first.click()
    press(page.get_by_role("dialog").filter(has_text="Bring it back as it was?"), "Yes")
    expect(page.get_by_role("heading", name="fix")).to_be_visible()
    assert world.row("fix")


def trust_a_folder(world, page, agent):
    agents.spawn(world, agent, "held", "SAY: let in", cwd=world.make_repo("other"), code=None)
    page.goto(f"{page.url.partition('#')[0]}#/")
    press(card(page, "whether to trust"), "Approve")
    press(page.get_by_role("dialog"), "Yes")
    agents.await_reply(world, "held", "let in")


@pytest.mark.parametrize("size", web.SIZES)
def test_a_session_from_its_start_to_its_pull_request(world, size):
    agent, asking = ASKS[size]
    agents.use(world, agent)
    world.env["TESS_TEST_CMD"] = "test -e src/cache.py"
    with web.chromium(world) as browser:
        world.hub = world.use_github()
        server = web.Server(world)
        page = web.open_page(browser, server.link, size)
        row = start_and_answer(world, page, agent, asking)
        answer_questions(world, page, agent)
        answer_with_a_key(world, page, row, asking)
        interrupt_and_undo(world, page, row, asking)
        review_and_ship(world, page, row, size)
        tear_down_and_resume(world, page, size)
        trust_a_folder(world, page, agent)
        assert not page.faults
    server.stop()


def use_terminal(world, page):
    """By a link that is opened before the page has heard of its session."""
    page.route("**/api/events", lambda route: route.abort())
    page.evaluate("window.stop()")
    [row] = world.json("terminal", "job")
    page.evaluate("hash => location.hash = hash", f"/s/{row['id']}/terminal")
    expect(page.get_by_text("That is over")).to_be_visible()
    page.unroute_all(behavior="wait")
    page.get_by_label("Type a command").fill(r"printf '\033[31m%s\033[0m\n' re''d; echo run >> ~/runs")
    press(page, "Send")
    expect(page.get_by_label("Terminal", exact=True).get_by_text("red", exact=True)).to_have_css(
        "color", "rgb(242, 122, 122)"
    )
    press(page, "Up")
    press(page, "Enter")
    until(lambda: page.wait_for_timeout(20) or (world.home / "runs").read_text() == "run\nrun\n")
    fits(page)


def answer_a_client(world, page):
    token = world.json("mcp", "token", "editor")["token_file"]
    page.goto(f"{page.url.partition('#')[0]}#/clients")
    press(page, "Grant a lease")
    press(page, "Grant")
    press(page, "Yes")
    expect(page.get_by_text("Lease on job", exact=True)).to_be_visible()
    with connect(world, "--token-file", token) as client:
        client.call("todo_add", text="from the editor")
    page.get_by_role("link", name="Waiting").click()
    press(card(page, "from the editor"), "Approve")
    page.get_by_role("link", name="Todos").click()
    page.get_by_role("checkbox", name="from the editor").click()
    expect(page.get_by_role("checkbox", name="from the editor")).to_be_checked()


def speak(world, page):
    talk = page.get_by_role("button", name="Hold to talk")
    with page.expect_response("**/speech") as reply:
        talk.hover()
        page.mouse.down()
        expect(talk).to_have_attribute("aria-pressed", "true")
        page.wait_for_timeout(4000)  # for as long as the sentence takes
        page.mouse.up()
    assert reply.value.body().startswith(b"RIFF")
    expect(page.get_by_label("tess's reply")).to_contain_text("job")
    page.locator("#say").fill("kill job")
    page.keyboard.press("Enter")
    press(page.get_by_label("tess's reply"), "Yes")
    world.await_state("job", "died")
    page.keyboard.press("Escape")


def start_a_ritual(world, page):
    page.get_by_role("link", name="New", exact=True).click()
    page.get_by_role("button", name="Terminal first").click()
    press(page.get_by_role("dialog"), "Yes")
    expect(page.get_by_role("heading", name="Fleet")).to_be_visible()
    assert [row["agent"] for row in world.json("status") if row["name"] != "job"] == ["terminal"]
    page.get_by_role("link", name="Todos").click()


def lose_the_connection(world, page, server):
    # The order arrives, and neither its answer nor any news gets back.
    words = page.get_by_label("Add a todo")
    page.route("**/api/do", lambda route: (page.evaluate("window.stop()"), route.fetch(), route.abort()))
    page.route("**/api/events", lambda route: route.abort())
    words.fill("only once")
    press(page, "Add")
    expect(page.get_by_role("status")).to_contain_text("Not connected. This is as it was at")
    expect(words).to_have_value("only once")
    page.unroute_all(behavior="wait")
    expect(words).to_be_empty()
    assert [todo.text for todo in todos.open_items()] == ["only once"]

    words.fill("half writ")
    server.stop()
    expect(page.get_by_role("status")).to_be_visible()
    press(page, "Add")
    expect(page.get_by_role("alert").last).to_contain_text("nothing was sent")
    server = web.Server(world, port=server.port)
    expect(page.get_by_role("status")).to_be_hidden()
    page.reload()
    expect(words).to_have_value("half writ")
    assert len(todos.open_items()) == 1
    return server


@pytest.mark.parametrize("size", web.SIZES)
def test_a_device_pairs_talks_loses_its_connection_and_is_revoked(world, size):
    world.cwd = world.repo
    said = synthesize(world, "What is the status?")
    microphone = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    server = web.Server(world)
    with web.chromium(world, *microphone, f"--use-file-for-fake-audio-capture={said}%noloop") as browser:
        page = web.open_page(browser, server.url, size, service_workers="block")
        for code in ("WRONG", server.link[-14:]):
            page.get_by_label("Pairing code").fill(code)
            press(page, "Pair")
            expect(page.get_by_text("That code is wrong" if code == "WRONG" else "No sessions yet")).to_be_visible()
        use_terminal(world, page)
        answer_a_client(world, page)
        speak(world, page)
        start_a_ritual(world, page)
        server = lose_the_connection(world, page, server)
        world.tess("serve", "revoke", "all")
        expect(page.get_by_role("heading", name="This device was unpaired")).to_be_visible()
        assert not page.evaluate("localStorage.length") and not page.faults
    server.stop()
