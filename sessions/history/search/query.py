"""Searching the index: a query's filters, then its words."""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ....base import paths
from ....base.errors import TessError
from ....base.text import printable
from ....models.embedding import encoder
from ...system.git import layout
from .. import index
from ..index import Hit
from . import filters

if TYPE_CHECKING:
    from .ranking import Ranker

MAX_QUERY_CHARACTERS = 10_000
SHORTEST_ID = 16


class _Listing:
    """All of a search that hangs on the index alone. A process that stays loaded keeps it between searches."""

    def __init__(self, kinds: Collection[str], plain: bool) -> None:
        self.documents = index.documents(kinds, plain)
        self.kinds = {document.kind for document in self.documents}
        self.dirs = {document.dir for document in self.documents}
        self._rankers: dict[bool, Ranker] = {}

    def ranker(self) -> "Ranker":
        from .ranking import Ranker

        if (meaning := encoder.ready()) not in self._rankers:
            self._rankers[meaning] = Ranker(self.documents, meaning)
        return self._rankers[meaning]


_listing = index.until_changed(_Listing)


class Search:
    """The index at one moment and from one folder, for any number of queries."""

    def __init__(self, kinds: Collection[str], plain: bool = False) -> None:
        self._asked_for, self._version = (kinds, plain), index.version()
        self._listing = _listing(tuple(kinds), plain)
        self.documents, self._dirs = self._listing.documents, self._listing.dirs

    def current(self) -> "Search":
        """This one, or a new one if the index has changed."""
        return self if self._version == index.version() else Search(*self._asked_for)

    def find(self, text: str, limit: int | None = None) -> list[Hit]:
        """Best first, or newest first when no words are left."""
        if len(text) > MAX_QUERY_CHARACTERS:
            raise TessError(f"the search is over {MAX_QUERY_CHARACTERS:,} characters; say it in fewer words")
        key = text.strip()
        if len(key) >= SHORTEST_ID and " " not in key and (named := [Hit(d) for d in self.documents if d.key == key]):
            return named
        query = filters.parse(printable(text), self._listing.kinds, self._dirs, self._here, datetime.now())
        allowed = query.admitted(self.documents)
        if not query.words or not allowed:
            return [Hit(self.documents[at]) for at in allowed[:limit]]
        return self._listing.ranker().rank(query.words, allowed, self._here, limit or len(allowed))

    @cached_property
    def _here(self) -> set[str]:
        """The folders of this repository: its checkouts, and worktrees of tess's that are gone."""
        try:
            checkout = layout.around(Path.cwd())
        except OSError:
            return set()
        if not checkout:
            return self._dirs & {str(Path.cwd())}
        tops = tuple(
            f"{top}/" for top in (checkout.project, *(each.top for each in layout.linked_checkouts(checkout.common)))
        )
        root, name = f"{paths.worktree_root()}/", f"/{checkout.project.name}"
        return {
            dir for dir in self._dirs if f"{dir}/".startswith(tops) or (dir.startswith(root) and dir.endswith(name))
        }
