from dataclasses import replace

from tess.intents.plan.plan import Outcome, Plan
from tess.shell.voice import addressee
from tess.shell.voice.addressee import Meant


def test_a_question_is_a_reply_and_an_uninvited_yes_only_may_be():
    asked, plan = "Why did the tests fail?", Plan(Outcome.ANSWER, "embedded")
    assert addressee.of(asked, plan, "cache", invited=True) is Meant.REPLY
    assert addressee.of(asked, replace(plan, sure=False), "cache", invited=True) is Meant.PERHAPS
    assert addressee.of(asked, plan, "cache", invited=False) is Meant.REPLY
    assert addressee.of("Yes.", plan, "cache", invited=False) is Meant.PERHAPS
    assert addressee.of("It may rain.", plan, "cache", invited=True) is Meant.UNCLEAR
