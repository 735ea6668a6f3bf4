"""Which of the candidates was said, and whether it can be believed."""

import re
from collections.abc import Callable, Sequence

from ....base.words import words_of
from ....intents.language import replies
from ....models.speech.transcript import Transcript
from . import candidates
from .candidates import Stretch, Words
from .reading import UNDERSTOOD, Preview, Reading

__all__ = ["Preview", "Read", "chosen", "is_believed", "needs_no_second"]

CLEAR, CLEAR_SHARE = 0.6, 0.5  # enough from one listening, for what changes nothing unasked
AGREED = 0.5  # for a word that both listenings have, from the surer one
OUTWEIGHS, OUTWEIGHED = 0.8, 0.4  # for a word that only one has, and for what the other has in its place
_NEGATED = r"(?i)n['’]t\b|\bcannot\b"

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
    chances = [word.chance for word in best]
    for other in heard:
        at = 0
        for stretch in candidates.stretches(best, other):
            end = at + len(stretch.ours)
            if not stretch.disputed:
                theirs = min((word.chance for word in stretch.theirs), default=0)
                chances[at:end] = [max(chance, theirs) for chance in chances[at:end]]
            elif not _outweighs(stretch):
                if read((*best[:at], *stretch.theirs, *best[end:])).effect != read(best).effect:
                    return False
                chances[at:end] = [1] * (end - at)
            at = end
    return min(chances, default=1) >= AGREED


def _outweighs(stretch: Stretch) -> bool:
    rival = candidates.text(stretch.theirs)
    negates = re.search(_NEGATED, rival) or any((word,) in replies.forms("leaving_out") for word in words_of(rival))
    weak = max((word.chance for word in stretch.theirs), default=1) < OUTWEIGHED
    return weak and not negates and all(word.chance >= OUTWEIGHS for word in stretch.ours)
