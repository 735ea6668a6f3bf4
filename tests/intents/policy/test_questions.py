import pytest

from tess.intents.plan.context import Context
from tess.intents.plan.plan import Draft
from tess.intents.policy import policy, questions
from tess.intents.table.step import Step
from tess.sessions.row import Row
from tess.sessions.state import State


@pytest.mark.parametrize(
    ("detail", "sentence"),
    [
        ("asks: Which store?", "asks: Which store?"),
        ("wants to run make", "wants to run make."),
        ("wants to run rm -r .", "wants to run rm -r ."),
    ],
)
def test_a_dialog_in_a_question_ends_with_one_mark(detail, sentence):
    context = Context(lambda: [Row("cache", "claude", State.BLOCKED, detail, dialog="d")])
    asked = questions.confirming([Draft(Step("deny", {"session": "cache"}))], context)
    assert asked.startswith(f"cache {sentence} ")


@pytest.mark.parametrize("aloud", [False, True])
def test_an_approval_for_good_is_asked_in_the_agents_own_words(aloud):
    options = ("Yes", "Yes, and switch to auto mode", "Yes, and don't ask again for: npm *", "No")
    context = Context(
        lambda: [Row("cache", "claude", State.BLOCKED, "wants to run npm i", dialog="d", options=options)]
    )
    once, always = (Draft(Step("approve", {"session": "cache", "always": flag})) for flag in (False, True))
    assert questions.confirming([once], context, aloud=aloud) == "cache wants to run npm i. Approve cache?"
    assert f'npm i. Always means "{options[2]}". Approve' in questions.confirming([always], context, aloud=aloud)


@pytest.mark.parametrize(
    ("slots", "written", "aloud"),
    [
        ({"agent": "codex", "text": "fix it"}, 'Spawn (codex) "fix it"?', 'Start codex on "fix it"?'),
        ({"budget": 5, "text": "fix it"}, 'Spawn (budget 5) "fix it"?', 'Start an agent (budget 5) on "fix it"?'),
    ],
)
def test_a_listener_is_asked_to_start_an_agent(slots, written, aloud):
    plan = policy.decide([Draft(Step("spawn", slots), sure=False)], Context(tuple), "embedded")
    assert (plan.question, plan.aloud) == (written, aloud)
