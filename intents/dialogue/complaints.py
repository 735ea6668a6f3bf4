"""A bare remark on what an agent got wrong, such as "it forgot the snapshot"."""

from ...base.words import split_words
from ...sessions.row import Row
from ..language import replies
from ..names import mentions
from ..plan.context import Context

LONGEST_NAME = 3  # words


def about(text: str, context: Context) -> Row | None:
    """The session at fault. "That's wrong" names none, so it counts only for one that was just addressed."""
    words = split_words(text[:200])
    while length := replies.leading([word.text for word in words], "before_a_complaint"):
        words = words[length:]
    said = [word.text for word in words]
    for length in range(1, LONGEST_NAME + 1):
        fault = replies.leading(said[length:], "at_fault")
        if fault and said[length + fault :]:
            subject = text[words[0].start : words[length - 1].end]
            if row := context.row(context.last) if subject.lower() == "it" else mentions.spelled(subject, context):
                return row
    if not (replies.leading(said, "the_work") and replies.holds(said, "amiss")) or replies.holds(said, "misheard"):
        return None
    named = mentions.spoken_of(text[:200], (), context) or [context.recent.addressed or ""]
    return None if named[1:] else context.row(named[0])
