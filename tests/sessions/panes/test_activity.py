import pytest

from tess.sessions.agents.base.hooks import in_words
from tess.sessions.panes.activity import question_in


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("I found two schemas. Which one should I use?", "Which one should I use?"),
        ("Done so far.\n\n**Which database?**\r\n\n1. SQLite\n2. Postgres\n   the big one\n", "Which database?"),
        ("Why did it fail? The cache was stale, and that is fixed.", ""),
        ("Fixed.\n\nIs there anything else that you need?", ""),
        ("Fixed. Want me to also add tests?", ""),
        ("Use this:\n```\nx = y?\n```", ""),
        ("Fixed, and the tests pass. Would you like me to open a PR?", ""),
        ("Fixed. Want me to commit this?", ""),
        ("Want me to commit this, or try the other design?", "Want me to commit this, or try the other design?"),
        (
            "This would also drop the users table, is that right?",
            "This would also drop the users table, is that right?",
        ),
        ("Here is my plan. Shall I go ahead?", "Shall I go ahead?"),
        ("Which schema is the live one?\n\nLet me know and I will go on.\n", "Which schema is the live one?"),
        ("", ""),
    ],
)
def test_only_a_closing_question_needs_an_answer(reply, question):
    assert question_in(reply) == question


def test_a_tool_call_is_named_by_what_it_acts_on():
    assert in_words("Edit", {"file_path": "/app/src/a.py", "old_string": "x"}, "/app") == "Edit: src/a.py"
    patch = "*** Begin Patch\n*** Update File: a.py\n+x\n*** Add File: b.py\n+y\n*** End Patch"
    assert in_words("apply_patch", {"command": patch}) == "apply_patch: a.py, b.py"
    assert in_words("TodoWrite", {"todos": []}) == "TodoWrite"
