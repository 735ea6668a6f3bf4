import pytest

from tess.base.user import Choice
from tess.sessions.history.choices import Choices
from tess.shell.voice import picking

ROWS = ["webhook retries", "invoice rounding", "slow thumbnails", "flaky login", "signing keys"]


def pick(contenders, *answers):
    answers, heard = list(answers), []

    def search(text):
        found = Choices(Choice(row, row) for row in sorted(ROWS, key=lambda row: row.split()[-1] not in text))
        found.contenders = contenders
        return found

    def ask(question, offered):
        heard.append((question, [ROWS.index(choice.key) for choice in offered]))
        return answers.pop(0)

    choice = picking.pick(ask, "that bug", search)
    return choice and choice.key, heard


def test_a_clear_best_is_offered_alone_and_close_ones_are_asked_about():
    assert pick(1, "yes") == ("webhook retries", [("That one?", [0])])
    assert pick(2, "the invoice one") == ("invoice rounding", [("Which one?", [0, 1])])
    assert pick(5, "the last") == ("slow thumbnails", [("Which one?", [0, 1, 2])])


@pytest.mark.parametrize("no", ["no", "nope"])
def test_a_no_brings_the_next_ones_once(no):
    assert pick(2, no, "the second one") == ("flaky login", [("Which one?", [0, 1]), ("Which one?", [2, 3, 4])])
    assert pick(1, no, no) == (None, [("That one?", [0]), ("Which one?", [1, 2, 3])])


def test_a_hint_is_added_to_the_search():
    assert pick(2, "no, it was about keys", "one") == (
        "signing keys",
        [("Which one?", [0, 1]), ("Which one?", [4, 2, 3])],
    )


@pytest.mark.parametrize("reply", ["never mind", "none of those", ""])
def test_nothing_more_is_asked_of_someone_who_has_left_it(reply):
    assert pick(1, reply) == (None, [("That one?", [0])])
