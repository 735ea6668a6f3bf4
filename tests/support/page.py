"""What a person does on the web page, in Chromium."""

from playwright.sync_api import expect


def press(place, name):
    """As a person does, who waits for a card to settle."""
    button = place.get_by_role("button", name=name, exact=True).and_(place.locator(":not([inert] *)"))
    button.click()


def card(page, words):
    return page.get_by_role("article").filter(has_text=words)


def go(page, session, tab):
    page.goto(f"{page.url.partition('#')[0]}#/s/{session['id']}")
    page.get_by_role("link", name=tab, exact=True).click()


def visit(page, size, screen):
    """One of those that a phone has under More."""
    if size == "phone":
        page.get_by_role("link", name="More", exact=True).click()
    page.get_by_role("button" if size == "phone" else "link", name=screen, exact=True).click()
    expect(page.get_by_role("heading", name=screen, exact=True)).to_be_visible()
    fits(page)


def fits(page):
    """Nothing is wider than the screen, and each control has a name for a screen reader."""
    assert page.evaluate("[...document.querySelectorAll('body, .scroll')].every(e => e.scrollWidth <= e.clientWidth)")
    nameless = ("button", "link", "textbox", "combobox", "checkbox", "switch", "searchbox")
    lines = (line.strip("- :") for line in page.locator("body").aria_snapshot().splitlines())
    assert not [line for line in lines if line in nameless]


def tell(page, words):
    page.get_by_label("Message fix").fill(words)
    press(page, "Send")
    expect(page.get_by_label("Message fix")).to_be_empty()
