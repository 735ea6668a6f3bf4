import pytest

from tests.support.paper_fleet import Talk, brief


@pytest.mark.parametrize(
    ("said", "reverse"),
    [
        (["kill redis-fix", "yes"], ("reopen", {"name": "redis-fix"})),
        (["rename redis-fix cache"], ("rename", {"session": "cache", "name": "redis-fix"})),
        (['todo add "renew the domain"'], ("todo_rm", {"ids": ["renew", "the", "domain"]})),
    ],
)
@pytest.mark.parametrize("words", ["scratch that", "Oops, undo that."])
def test_the_reverse_of_the_last_step_is_offered(said, reverse, words):
    talk = Talk()
    for line in said:
        talk.say(line)
    plan = talk.say(words)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [reverse])


def test_what_cannot_be_taken_back_is_named():
    talk = Talk()
    assert talk.say("scratch that").remark == "There is nothing to take back."
    talk.say("ship redis-fix")
    talk.say("yes")
    plan = talk.say("scratch that")
    assert (plan.remark, plan.refused) == ("tess cannot take that back: ship redis-fix.", True)


def test_it_only_drops_a_question_that_is_open():
    talk = Talk()
    talk.say("rename redis-fix cache")
    talk.say("ship billing-api")
    assert (talk.say("scratch that").steps, talk.dialogue.pending) == ((), "")
