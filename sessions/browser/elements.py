"""An element of a page: what it is, where its form goes, and whether it holds a secret."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from playwright.async_api import ElementHandle, Error, Locator, Page

from ...base.errors import TessError, UsageError
from ...base.text import shorten
from ..store.records import Record
from ..system import processes

SHORTEST_SECRET = 8  # of a variable's. A shorter value turns up in ordinary words
_FACTS = Path(__file__).with_name("element.js").read_text("utf-8")
_SECRET_NAME = (
    r"\b(pass(word|wd|code|phrase)?|pwd|pin|secret|token|credentials?|(api|access|private) ?key|"
    r"one time code|t?otp|cc (number|csc)|card ?number|cv[cv]|ssn)\b"
)
_SECRET_TEXT = (
    r"\b(sk-[\w-]{20}|[sr]k_live_\w{10}|gh[pousr]_\w{20}|github_pat_\w{20}|glpat-[\w-]{20}|xox[abpr]-[\w-]{10}|"
    r"AKIA[0-9A-Z]{16}|AIza[\w-]{30}|tess_[\w-]{40}|eyJ[\w-]{10,}\.eyJ)|PRIVATE KEY-----"
)


@dataclass(frozen=True)
class Facts:
    """As element.js gives them."""

    attached: bool
    page: str
    origin: str  # of its frame
    label: str
    hints: str
    masked: bool
    takes_files: bool
    is_field: bool  # Enter in it submits its form
    submits: bool
    link: str
    method: str
    destination: str  # of its form
    values: str  # of its form

    @property
    def is_secret(self) -> bool:
        return self.masked or _names_a_secret(f"{self.hints} {self.label}")

    def __str__(self) -> str:
        """Without quotation marks of the page's own, which could pass its words off as tess's."""
        label = shorten(re.sub('["“”]', "'", self.label), 40)
        return f'"{label}"' if label else "an element"


def locate(page: Page, ref: str) -> Locator:
    if not re.fullmatch(r"(f\d{1,9})?e\d{1,9}", ref):
        raise UsageError(f'ref takes a reference from browser_inspect, such as e7, not "{shorten(ref, 40)}"')
    return page.locator(f"aria-ref={ref}")


async def find(page: Page, ref: str) -> ElementHandle:
    """A handle stays with that very element, whatever the reference comes to mean."""
    try:
        [handle] = await locate(page, ref).element_handles()
    except (Error, ValueError):
        raise TessError(f"the page has no element {ref} now; call browser_inspect again") from None
    return handle


async def facts(handle: ElementHandle) -> Facts:
    return Facts(**await handle.evaluate(_FACTS))


def is_secret(record: Record, text: str) -> bool:
    """It looks like a key, or holds one that the agent was given."""
    given = [*os.environ.items(), *processes.environment_of(record.launch.pid).items()]
    for file in filter(Path.is_file, Path(record.dir).glob(".env*")):
        given += re.findall(r"""(\w+) *= *["']?([^\s"']+)""", file.read_text("utf-8", "replace"))
    known = (value for name, value in given if name != "PWD" and (name.endswith("_KEY") or _names_a_secret(name)))
    return bool(re.search(_SECRET_TEXT, text)) or any(len(key) >= SHORTEST_SECRET and key in text for key in known)


def _names_a_secret(name: str) -> bool:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name)
    return bool(re.search(_SECRET_NAME, words, re.IGNORECASE))
