"""The notes vault."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from ....base.display import Line, Span, columns, done
from ....base.errors import TessError
from ....base.text import count, listed, shorten
from ....base.user import User
from ...table import Reach, Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg

if TYPE_CHECKING:
    from ....personal.notes import Kind, Page
    from ....personal.reminder import Reminder
    from ....personal.vault import Note

Name = Annotated[str, Arg("the name", "title", label="NAME")]
About = Annotated[
    str, Arg("a line for the note, which is made if need be", "text", "", "-- TEXT", user_only=True, dashed=True)
]


@verb(
    "note",
    "show a note (also: tess NAME)",
    Risk.READ,
    "notes",
    examples=(
        "show me the {name} note",
        "show the {name} note",
        "open the {name} note",
        "read me the {name} note",
        "show my note on {name}",
        "show my notes on {name}",
        "pull up my notes about {name}",
        "what's in the {name} note",
    ),
    traits=Trait.FOR_AGENTS,
)
def note(user: User, name: Annotated[str, Arg("its name, part of it, or words in it", "text")]) -> "Result[Page]":
    from ....personal import notes

    return _shown(notes.page(notes.find(user, name)))


@verb(
    "add",
    "add a dated line to a note, which is made in the inbox if need be",
    Risk.CHANGE,
    "notes",
    examples=(
        "add to the {name} note that {text}",
        "add to the {name} note {text}",
        "add to my {name} note that {text}",
        "add to my note on {name} that {text}",
        "add {text} to the {name} note",
        "put in the {name} note that {text}",
        "write in the {name} note that {text}",
        "jot in the {name} note that {text}",
    ),
)
def add(
    user: User, name: Annotated[str, Arg("the note", "title")], text: Annotated[str, Arg("the line", "text")] = ""
) -> Result[dict[str, object]]:
    from ....personal import notes

    text = text or user.piped()
    return _written("add", text, *notes.add(user, name, text))


@verb(
    "log",
    "add a dated line to the hub's Log.md, or show it",
    Risk.CHANGE,
    "notes",
    examples=("log that {text}", "add to my log that {text}", "write in the journal that {text}"),
)
def log(
    user: User, text: Annotated[str, Arg("the line; it may come on standard input", "text")] = ""
) -> "Result[dict[str, object]] | Result[Page]":
    from ....personal import notes

    if not (text := text or user.piped()).strip():
        return _shown(notes.page(notes.log()))
    return _written("log", text, *notes.add(user, "log", text))


def _writes(slots: Mapping[str, Any]) -> Risk | None:
    return Risk.CHANGE if slots.get("about") else None


@verb(
    "person",
    "show a person's note, or add to it",
    Risk.READ,
    "notes",
    examples=("show me the profile of {text}", "look {text} up in my people"),
    traits=Trait.FOR_AGENTS,
    risk_for=_writes,
)
def person(user: User, text: Name, about: About = "") -> "Result[dict[str, object]] | Result[Page]":
    return _profile(user, "person", "people", text, about)


@verb(
    "company",
    "show a company's note, or add to it",
    Risk.READ,
    "notes",
    reach=Reach.USER,
    examples=("show the company note for {text}",),
    traits=Trait.FOR_AGENTS,
    risk_for=_writes,
)
def company(user: User, text: Name, about: About = "") -> "Result[dict[str, object]] | Result[Page]":
    return _profile(user, "company", "companies", text, about)


@verb(
    "hub",
    "show the hub's own note, hub.md, or else what the hub holds",
    Risk.READ,
    "notes",
    examples=("show my notes hub", "open the hub", "what's in my hub"),
    traits=Trait.FOR_AGENTS,
)
def hub(user: User) -> "Result[Page]":
    from ....personal import notes, vault

    if own := notes.hub_note():
        return _shown(notes.page(own))
    folder, held = vault.hub(), notes.of_hub()
    names = [note.path.removeprefix(f"{folder}/")[:-3] for note in held]
    page = notes.Page("hub", str(folder), count(len(held), "note"), frozenset(), "\n".join(names))
    return _shown(page)


@verb(
    "reminders",
    "the unticked boxes in your notes, and on a Mac what is open in Reminders",
    Risk.READ,
    "notes",
    examples=("show my Apple reminders", "what's in the Reminders app", "which follow-ups are open in my notes"),
)
def reminders(user: User) -> "Result[list[Reminder]]":
    from ....personal import notes, vault
    from ....personal.mac import reminders

    found, unread = list["Reminder"](), ""
    if on_mac := sys.platform == "darwin":
        try:
            found += reminders.unfinished()
        except TessError as error:
            if not vault.is_on():
                raise
            user.show(Span(str(error), "warn"))
            unread = " The Reminders app could not be read."
    if vault.is_on() or not on_mac:
        found += notes.reminders()
    rows = columns(
        (shorten(one.text, 100), Span(one.due, "accent"), Span(shorten(one.where, 40), "dim")) for one in found
    )
    first = listed(shorten(one.text, 60).rstrip(".") for one in found[:3])
    spoken = f"{count(len(found), 'reminder')}: {first}." if found else "No reminder is open."
    return Result(found, rows or ["no open reminders"], spoken + unread)


@verb(
    "brief",
    "show the brief, NOW.md",
    Risk.READ,
    "notes",
    examples=(
        "show my brief",
        "read me the brief",
        "what's in my brief",
        "give me my daily brief",
        "show the now note",
    ),
    traits=Trait.FOR_AGENTS,
)
def brief(user: User) -> "Result[Page]":
    from ....personal import notes

    return _shown(notes.page(notes.brief()))


@verb(
    "people",
    "list the people in your notes",
    Risk.READ,
    "notes",
    examples=("list the people in my notes", "who is in my notes", "which people do I have notes on", "list people"),
    traits=Trait.FOR_AGENTS,
)
def people(user: User) -> Result[list[dict[str, str]]]:
    return _listed("people")


@verb(
    "companies",
    "list the companies in your notes",
    Risk.READ,
    "notes",
    examples=("list the companies in my notes", "which companies do I have notes on", "list companies"),
    traits=Trait.FOR_AGENTS,
)
def companies(user: User) -> Result[list[dict[str, str]]]:
    return _listed("companies")


def _profile(
    user: User, command: str, kind: "Kind", name: str, about: str
) -> "Result[dict[str, object]] | Result[Page]":
    from ....personal import notes

    if about:
        return _written(command, about, *notes.describe(user, kind, name, about))
    return _shown(notes.page(notes.one_of(user, kind, name)))


def _written(command: str, text: str, note: "Note", new: bool) -> Result[dict[str, object]]:
    line = done(f"{command} {note.key}{' (a new note)' if new else ''}", shorten(text, 80))
    data = {"name": note.name, "path": note.path, "new": new}
    return Result(data, [line], f"{'Started the note' if new else 'Added to'} {note.name}: {shorten(text, 120)}")


def _shown(page: "Page") -> "Result[Page]":
    body = [Span(line, "bold" if line.startswith("#") else "plain") for line in page.text.splitlines()]
    first = next((line.text for line in body if line.style == "plain" and line.text.strip()), "it is empty")
    screen: list[Line] = [Span(page.path, "dim"), *([page.description] if page.description else []), *body]
    return Result(page, screen, f"{page.name}: {shorten(page.description or first, 160)}", in_full=page.text)


def _listed(kind: "Kind") -> Result[list[dict[str, str]]]:
    from ....personal import notes

    pages = notes.of_kind(kind)
    data = [{"name": page.name, "path": page.path, "description": page.description} for page in pages]
    rows = columns((shorten(page.name, 40), Span(shorten(page.description, 100), "dim")) for page in pages)
    spoken = f"You have {count(len(pages), 'note')} on {kind}{': ' * bool(pages)}{listed(page.name for page in pages)}."
    return Result(data, rows or [f"no notes on {kind}"], spoken)
