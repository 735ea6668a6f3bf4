"""What a page may ask for, with the limit on each part."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field, StrictBool, StrictInt, StrictStr, TypeAdapter

MAX_CHARACTERS = 100_000
MAX_COMMENTS = 200
Name = Annotated[str, Field(max_length=200)]
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]


class _Order(BaseModel):
    id: Annotated[str, Field(min_length=8, max_length=64)]
    """Chosen by the page. The same one again does nothing more."""
    boot: Name
    """Of the server that the page last heard from. A later one cannot know what that one did."""
    session: Name = ""
    """The id of the session that it is for, or whose screen is open."""


class Press(_Order):
    """A button or a form."""

    kind: Literal["verb"]
    verb: Name
    slots: dict[Name, StrictBool | Text] = {}


class Sentence(_Order):
    """Typed words, or a recording of them."""

    kind: Literal["say"]
    text: Text = ""
    sound: Base64Bytes = b""
    after: Name = ""
    """The last sentence whose outcome the page showed. Only then can this one answer its question."""
    shown: Annotated[dict[Name, Name], Field(max_length=200)] = {}
    """The dialog of each session that was on the screen, whole, before the user began."""


class Comment(BaseModel):
    path: Annotated[str, Field(max_length=4096)]
    line: Annotated[int, Field(ge=1)]
    removed: bool = False
    outdated: bool = False
    """The file no longer has that line."""
    code: Text = ""
    text: Text


class Review(_Order):
    kind: Literal["review"]
    comments: Annotated[list[Comment], Field(min_length=1, max_length=MAX_COMMENTS)]
    text: Text = ""


class Key(_Order):
    kind: Literal["key"]
    key: Name
    dialog: Name = ""
    """That was shown."""


class Reply(BaseModel):
    """To a job's question."""

    number: int
    answer: StrictBool | StrictInt | Annotated[StrictStr, Field(max_length=20_000)] | None


class Code(BaseModel):
    code: Annotated[str, Field(max_length=500)]
    name: Name = ""


Order = Press | Sentence | Review | Key
ORDER: TypeAdapter[Order] = TypeAdapter(Annotated[Order, Field(discriminator="kind")])
