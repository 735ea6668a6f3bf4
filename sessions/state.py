"""The four states of a session. Apart from `row`, so that a hook need not import dataclasses."""

from enum import StrEnum

NOT_BLOCKED = 2  # the exit status of an answer to no dialog


class State(StrEnum):
    """In the order that a fleet is listed."""

    BLOCKED = "blocked"
    DIED = "died"
    IDLE = "idle"
    WORKING = "working"


class Need(StrEnum):
    """What a session needs of the user."""

    APPROVAL = "approval"  # a yes or a no
    ANSWER = "answer"
    SIGN_IN = "sign-in"
    LIMIT = "limit"  # the end of a usage limit
    CUT_OFF = "cut-off"  # a word to carry on, as its agent ended in mid-turn
    CONFLICT = "conflict"  # this and the rest are of its work, which an idle agent could be sent
    TESTS = "tests"
    CHECKS = "checks"
    REVIEW = "review"
