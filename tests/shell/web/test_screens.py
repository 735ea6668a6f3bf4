"""Single screens of the web page: what they keep, follow and show."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tess.sessions.worktrees import changes
from tests.support import agents, web
from tests.support.page import go, press, visit
from tests.support.world import until


@pytest.fixture
def phone(world):
    world.cwd = world.repo
    server = web.Server(world)
    with web.chromium(world) as browser:
        page = web.open_page(browser, server.link, "phone", service_workers="block")
        expect(page.get_by_text("No sessions yet")).to_be_visible()
        yield page
        assert not page.faults
    server.stop()


def test_a_comment_stays_with_its_line_while_the_file_changes(world, phone):
    [row] = world.json("terminal", "job")
    file = world.write(Path(row["dir"]) / "a.py", "first\nend\nsecond\nend\nlast\n")
    go(phone, row, "Review")
    for line, words in ((2, "Of the first"), (5, "Of the last")):
        press(phone, f"Comment on added line {line}")
        phone.get_by_label("Your comment").fill(words)
        press(phone, "Add comment")
    file.write_text("second\nend\nnew\nfirst\nend\nsecond\n")
    press(phone, "Send 2 comments")
    expect(phone.locator(".place")).to_have_text(["a.py:5", "a.py:5 (changed since)"])
    phone.reload()
    expect(phone.locator(".cell:has(+ .comment) .number")).to_have_text(["5"])
    expect(phone.locator(".comment")).to_have_text(["Of the first"])


def test_unsend_gives_the_words_back_and_attach_opens_the_terminal(world, phone):
    row = agents.spawn(world, "claude", "fix", "RUN: touch one")
    world.await_state("fix", "blocked")
    world.tess("tell", "fix", "then add a test")
    go(phone, row, "Overview")
    phone.get_by_label("Message fix").fill("and docs")
    press(phone, "Unsend")
    expect(phone.get_by_label("Message fix")).to_have_value("then add a test\nand docs")

    phone.evaluate("location.hash = '/'")
    phone.locator("#say").fill("show me the terminal of fix")
    press(phone, "Send to tess")
    expect(phone.get_by_role("link", name="Terminal", exact=True)).to_have_attribute("aria-current", "page")


def test_open_screens_follow_what_is_changed_elsewhere(world, phone):
    [row] = world.json("terminal", "job")
    go(phone, row, "Files")
    expect(phone.get_by_role("link", name="README.md")).to_be_visible()
    phone.get_by_label("Find a file").fill("later")
    world.write(Path(row["dir"]) / "later.py", "x = 1\n")
    changes.refresh(row["dir"])  # as the end of a turn does
    expect(phone.locator(".entries a")).to_have_text(["later.py"])
    phone.evaluate("hash => location.hash = hash", f"/s/{row['id']}/files/100%")
    expect(phone.get_by_role("alert")).to_have_text('the worktree has no file "100%"')

    phone.evaluate("location.hash = '/todos'")
    expect(phone.get_by_text("Nothing to do")).to_be_visible()
    world.tess("todo", "add", "from the desk")
    expect(phone.get_by_role("checkbox", name="from the desk")).to_be_visible()


def test_a_form_keeps_all_that_was_entered_until_it_has_worked(world, phone):
    readonly, name = phone.get_by_role("switch", name="Readonly"), phone.get_by_role("textbox", name="Name", exact=True)
    phone.get_by_role("link", name="New session").click()
    readonly.check()
    phone.get_by_text("More options").click()
    name.fill("job")
    phone.reload()
    expect(readonly).to_be_checked()
    expect(name).to_have_value("job")
    phone.get_by_role("button", name="Terminal first").click()
    expect(phone.get_by_role("alert")).to_contain_text("cannot take Readonly")
    readonly.uncheck()
    phone.get_by_role("button", name="Terminal first").click()
    expect(phone.get_by_role("alert")).to_have_count(0)
    press(phone.get_by_role("dialog"), "Yes")
    phone.get_by_role("main").get_by_role("link", name="job").click()

    for before, typed in (("", "lots"), ("lots", "many")):
        press(phone, "All actions")
        press(phone, "Budget")
        expect(phone.get_by_label("Dollars")).to_have_value(before)
        phone.get_by_label("Dollars").fill(typed)
        press(phone.locator("dialog footer"), "Budget")
        expect(phone.locator(".note:not(.busy)")).to_contain_text(typed)
    assert phone.evaluate("localStorage.getItem('spawn.name')") is None


def test_a_note_hides_no_field_and_a_sheet_shows_its_trouble(world, phone):
    phone.get_by_role("link", name="Todos").click()
    phone.get_by_label("Add a todo").fill("milk")
    press(phone, "Add")
    note = phone.locator(".note:not(.busy)").bounding_box()
    assert note["y"] > phone.get_by_role("checkbox", name="milk").bounding_box()["y"]
    assert note["y"] + note["height"] < phone.locator("#say").bounding_box()["y"]

    [row] = world.json("terminal", "job")
    go(phone, row, "Overview")
    press(phone, "All actions")
    press(phone.get_by_role("dialog"), "Ship")
    phone.set_viewport_size({"width": 390, "height": 500})
    phone.route("**/api/do", lambda route: route.abort())
    press(phone.locator("dialog footer"), "Ship")
    expect(phone.get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_it_can_be_installed_and_opens_while_tess_is_away(world):
    server = web.Server(world)
    with web.chromium(world) as browser:
        page = web.open_page(browser, server.link, "desktop")
        expect(page.get_by_text("No sessions yet")).to_be_visible()
        assert "pair" not in page.url
        faults = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {fault["errorId"] for fault in faults} <= {"in-incognito"}
        assert page.evaluate("performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)") < 150_000
        page.keyboard.press("n")
        expect(page.get_by_role("heading", name="New session")).to_be_visible()
        until(lambda: page.evaluate("caches.match('/js/app.js').then(Boolean)"))
        server.stop()
        page.reload()
        expect(page.get_by_role("status")).to_have_text("Not connected.")


def test_activity_outlasts_a_restart_of_the_server(world):
    world.cwd = world.repo
    server = web.Server(world)
    with web.chromium(world) as browser:
        page = web.open_page(browser, server.link, "desktop", service_workers="block")
        visit(page, "desktop", "Todos")
        for words in ("renew the cert", "email legal"):
            page.get_by_label("Add a todo").fill(words)
            press(page, "Add")
            expect(page.get_by_label("Add a todo")).to_be_empty()
        server.stop()
        server = web.Server(world, port=server.port)
        page.reload()
        visit(page, "desktop", "Activity")
        expect(page.locator(".past")).to_contain_text(["email legal", "renew the cert"])
        expect(page.locator(".past")).to_have_count(2)
    server.stop()
