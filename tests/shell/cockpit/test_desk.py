import pytest

from tess.shell.cockpit.desk import Desk


@pytest.mark.parametrize(("typed", "agreed"), [("y", True), ("Yes", True), ("", False), ("s", False), ("es", False)])
def test_the_end_of_a_sentence_that_a_question_interrupted_is_no_yes(typed, agreed):
    def type_and_enter():
        for sheet in desk.sheets:
            sheet.text = typed
            sheet.answer()

    desk = Desk(type_and_enter, lambda program: program())
    assert desk.confirm("Tear it down?") is agreed
