"""When words need no wake word. A reply is never met with silence, and talk in the room is not answered for ever."""

import math
import time
from collections.abc import Callable

REPLY_SECONDS = 10  # a reply needs no wake word for this long after tess has spoken
LATE_SECONDS = 60  # until then, what plainly answers news, a question or an offer to read on is not ignored
THINKING_SECONDS = 4  # after news, before the next piece
REACTION_SECONDS = 0.5  # the user does not expect news, so needs a moment to take it in
MOST_MISSES = 3


class Attention:
    """An exchange begins with the wake word or with news, and lasts while one side follows the other closely."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self.asked = math.inf
        """When tess began to say what a reply would answer. Infinite while it is at work."""
        self.asks = self.news = self.offers_more = False
        """What that was."""
        self.misses = 0
        """Phrases without the wake word that came to nothing, since one last came to something."""
        self._since, self._spoke = math.inf, -math.inf
        self.needs_name = False
        """tess has said so. What it asked stays open, and without the name it will only read again or read on."""
        self._turned_away = False

    @property
    def awaits(self) -> bool:
        """What tess said last calls for a reply."""
        return self.asks or self.news or self.offers_more

    @property
    def patient(self) -> bool:
        """The user may be about to reply, so news waits."""
        return self._clock() < self._spoke + (REPLY_SECONDS if self.asks else THINKING_SECONDS * self.awaits)

    @property
    def silence(self) -> float:
        """The seconds since tess spoke."""
        return self._clock() - self._spoke

    def expects(self, began: float) -> bool:
        seconds = LATE_SECONDS if self.awaits else REPLY_SECONDS
        return self._since < began < self._spoke + seconds

    def invites(self, began: float) -> bool:
        return (self.asks or self.news) and began >= self.asked

    def is_late(self, began: float) -> bool:
        return self.needs_name or self._turned_away or began > self._spoke + REPLY_SECONDS

    def said(self, *, asks: bool = False, news: bool = False, offers_more: bool = False) -> None:
        self.asks, self.news, self.offers_more, self._turned_away = asks, news, offers_more, False
        self.asked = self._spoke = self._clock()
        self._since = min(self._since, self.asked)

    def broke_in(self) -> None:
        """What it has just begun to say, it says unasked."""
        self.renew()
        self.asked = self._spoke = self._clock() + REACTION_SECONDS

    def speaking(self) -> None:
        if self.asked < math.inf:
            self._spoke = max(self._spoke, self._clock())

    def took(self, began: float) -> None:
        """tess sets to work on a phrase. More may follow it, after a breath."""
        self.said()
        self._since, self.asked = began, math.inf

    def renew(self) -> None:
        """The user is plainly talking to tess."""
        self.misses, self.needs_name = 0, False

    def missed(self, *, last: bool = False) -> bool:
        """Whether that was one too many."""
        self.misses += 1
        self.needs_name = self.needs_name or last or self.misses >= MOST_MISSES
        return self.needs_name

    def end(self) -> None:
        """Nothing more is heard without the wake word."""
        self._since = math.inf

    def turned_away(self) -> None:
        """The user has called somebody else, so a yes may be theirs."""
        self._turned_away = True
