"""The notes vault."""

from typing import TYPE_CHECKING, Annotated

from ....base.display import Line, Span, columns, done
from ....base.text import count, shorten
from ....base.user import User
from ...table import Risk, Trait, verb
from ...table.result import Result
from ...table.slots import Arg

if TYPE_CHECKING:
    from ....personal.notes import Kind, Page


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
        "make a note on {name} that {text}",
        "note for {name} that {text}",
    ),
)
def add(
    user: User, name: Annotated[str, Arg("the note", "title")], text: Annotated[str, Arg("the line", "text")] = ""
) -> Result[dict[str, object]]:
    from ....personal import notes

    text = text or user.piped()
    written, new = notes.add(user, name, text)
    data = {"name": written.name, "path": written.path, "new": new}
    line = done(f"add {written.key}{' (a new note)' if new else ''}", shorten(text, 80))
    return Result(data, [line], f"{'Started the note' if new else 'Added to'} {written.name}.")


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


def _shown(page: "Page") -> "Result[Page]":
    body = [Span(line, "bold" if line.startswith("#") else "plain") for line in page.text.splitlines()]
    first = next((line.text for line in body if line.style == "plain" and line.text.strip()), "it is empty")
    screen: list[Line] = [Span(page.path, "dim"), *([page.description] if page.description else []), *body]
    return Result(page, screen, f"{page.name}: {shorten(page.description or first, 160)}")


def _listed(kind: "Kind") -> Result[list[dict[str, str]]]:
    from ....personal import notes

    pages = notes.of_kind(kind)
    data = [{"name": page.name, "path": page.path, "description": page.description} for page in pages]
    rows = columns((shorten(page.name, 40), Span(shorten(page.description, 100), "dim")) for page in pages)
    return Result(data, rows or [f"no notes on {kind}"], f"You have {count(len(pages), 'note')} on {kind}.")
