"""Which of the candidates was said, and whether it can be believed."""

from collections.abc import Callable, Sequence
from functools import partial

from ....intents.language.aloud import differences
from ....intents.language.aloud.differences import Difference
from ....models.speech.transcript import Transcript
from . import candidates
from .candidates import Stretch, Words
from .reading import UNDERSTOOD, Preview, Reading

__all__ = ["Preview", "Read", "chosen", "is_believed", "needs_no_second"]

CLEAR, CLEAR_SHARE = 0.6, 0.5  # enough from one listening, for what changes nothing unasked
AGREED = 0.6  # for a word that both listenings have, from the two together
OUTWEIGHS, OUTWEIGHED = 0.8, 0.4  # for a word that only one has, and for what the other has in its place

Read = Callable[[Words], Reading]


def is_clear(heard: Transcript) -> bool:
    return not heard.faulty and heard.confidence >= CLEAR and heard.share >= CLEAR_SHARE


def needs_no_second(heard: Transcript, reading: Reading) -> bool:
    """A recogniser can be sure of a wrong word, so a yes, a change and a text always get a second opinion."""
    if not is_clear(heard) or reading.refuses:
        return is_clear(heard)
    return reading.understood and not (reading.acts or any("text" in step.slots for step in reading.steps))


def chosen(listenings: Sequence[Transcript], read: Read) -> Words:
    """The candidate that fits best by its sound and its sense together."""
    best: tuple[float, Words] = (-float("inf"), ())
    for odds, words in candidates.candidates(listenings):
        if odds + UNDERSTOOD > best[0] and (score := odds + read(words).merit) > best[0]:
            best = score, words
    if read(best[1]).approves:
        return next((said for said in map(candidates.words, listenings) if read(said).refuses), best[1])
    return best[1]


def is_believed(best: Words, listenings: Sequence[Transcript], read: Read) -> bool:
    reading, heard = read(best), [candidates.words(each) for each in listenings]
    if all(each.faulty for each in listenings):
        return False
    if reading.refuses:
        return not any(read(words).approves for words in heard)
    if reading.approves and not all(read(words).approves and not read(words).sounds_like_no for words in heard):
        return False
    if not (reading.acts or reading.approves) and reading.commands:
        return all(read(words).commands == reading.commands for words in heard) or _every_word(best, heard, read)
    return _every_word(best, heard, read)


def _every_word(best: Words, heard: Sequence[Words], read: Read) -> bool:
    """Each word is borne out, or is far surer than its rival, or makes no difference to what would be done."""
    doubts = [1.0] * len(best)
    for other in heard:
        at = 0
        for stretch in candidates.stretches(best, other):
            end = at + len(stretch.ours)
            if not stretch.disputed:
                theirs = min((word.chance for word in stretch.theirs), default=0)
                doubts[at:end] = [doubt * (1 - theirs) for doubt in doubts[at:end]]
            elif _prevails(stretch, read(best), partial(read, (*best[:at], *stretch.theirs, *best[end:]))):
                doubts[at:end] = [0] * (end - at)
            else:
                return False
            at = end
    return 1 - max(doubts, default=0) >= AGREED


def _prevails(stretch: Stretch, reading: Reading, rival: Callable[[], Reading]) -> bool:
    """Whether our words stand, against those that a listening has in their place."""
    difference = differences.between(candidates.text(stretch.ours), candidates.text(stretch.theirs))
    ours, theirs = ([word.chance for word in side] for side in stretch)
    if difference is Difference.SLIGHT and rival().commands == reading.commands:
        return True
    outweighs = min(ours, default=1) >= OUTWEIGHS and max(theirs, default=1) < OUTWEIGHED
    return (outweighs and difference is not Difference.NEGATING) or rival().effect == reading.effect
