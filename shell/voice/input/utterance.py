"""What came of listening to one phrase."""

from typing import NamedTuple


class Utterance(NamedTuple):
    text: str = ""
    """Without the wake word; empty when there were no words."""
    doubtful: bool = False
    """It may be wrong, so it changes nothing without a yes."""
    woken: bool = False
    """It was addressed to tess, by the wake word or by the talk key."""
    hands_off: bool = False
    """Recorded through `tess listen --toggle`, so nobody need be at this window."""
    keyed: bool = False
    began: float = 0
    """On the monotonic clock."""
    late: bool = False
    """It lacks the wake word, and the time for a reply was over."""
