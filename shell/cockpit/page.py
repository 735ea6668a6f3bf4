"""What fills the cockpit: a list, and beside it the detail of the chosen row."""

import queue
import threading
from collections.abc import Callable, Sequence

from ...base.display import Line, unstyled
from ...base.user import Choice

Search = Callable[[str], Sequence[Choice]]


class Page:
    """`refresh` runs on a thread of its own, so that no key waits for tmux, git or a search."""

    follows = False
    """The detail is a terminal, whose last lines matter most."""

    def __init__(self, title: Line = "", hint: str = "") -> None:
        self.title, self.hint = title, hint
        self.choices: Sequence[Choice] = ()
        self.heading: Sequence[Line] = ()
        self.detail: Sequence[Line] = ()
        self.scroll = 0
        self.top = 0
        self._key: str | None = None

    @property
    def at(self) -> int:
        return next((at for at, choice in enumerate(self.choices) if choice.key == self._key), 0)

    @property
    def chosen(self) -> Choice | None:
        """The cursor stays with its row when the list changes order."""
        choices = self.choices
        return next((choice for choice in choices if choice.key == self._key), choices[0] if choices else None)

    def choose(self, key: str | None) -> None:
        if key != self._key:
            self._key, self.scroll = key, 0

    def move(self, step: int) -> None:
        if choices := self.choices:
            self.choose(choices[max(min(self.at + step, len(choices) - 1), 0)].key)
        else:
            self.slide(step)

    def slide(self, step: int) -> None:
        self.scroll = max(self.scroll + (-step if self.follows else step), 0)

    def refresh(self) -> None:
        """Bring the rows and the detail up to date."""


class Sheet(Page):
    """A page that a job puts up and waits on: a question, a menu, a search or a text to read."""

    def __init__(
        self,
        title: str,
        search: Search | None = None,
        detail: Callable[[Choice | None], Sequence[Line]] | None = None,
        *,
        text: str = "",
        hint: str = "",
    ) -> None:
        super().__init__(title, hint or "↑↓ move · type to search · Enter takes · Esc leaves")
        self.text = text
        self.answers: queue.Queue[tuple[str, Choice | None] | None] = queue.Queue()
        self._search, self._describe = search, detail or (lambda choice: [choice.detail] if choice else [])
        self._searched: str | None = None
        self._described: object = self
        self._searching = threading.Lock()

    def refresh(self) -> None:
        self._catch_up()
        if (chosen := self.chosen) != self._described:
            self.detail, self._described = self._describe(chosen), chosen

    def answer(self) -> None:
        self._catch_up()
        self.answers.put((self.text, self.chosen))

    def _catch_up(self) -> None:
        with self._searching:
            if self._search and (text := self.text) != self._searched:
                self.choices, self._searched = self._search(text), text
                self.choose(None)


def among(choices: Sequence[Choice]) -> Search:
    """A fuzzy search of fixed rows: those that hold the letters in order, the tightest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import LCSseq

    texts = [unstyled(choice.line).lower() for choice in choices]

    def search(query: str) -> Sequence[Choice]:
        if not (letters := "".join(query.lower().split())):
            return choices
        found = process.extract(letters, texts, scorer=LCSseq.similarity, score_cutoff=len(letters), limit=None)

        def tightness(hit: tuple[str, float, int]) -> tuple[bool, bool, bool, int]:
            text, name = hit[0], hit[0].rpartition("/")[2].lstrip()
            return not name.startswith(letters), letters not in name, letters not in text, len(text)

        return [choices[at] for _, _, at in sorted(found, key=tightness)]

    return search
