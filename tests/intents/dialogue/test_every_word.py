"""No word that matters is dropped in silence, and no guess at a session runs. Most clauses here are written by hand."""

import pytest

from tess.base.words import split_pieces
from tess.intents.dialogue.meaning import joining, situation
from tess.intents.language import option_values, replies
from tess.intents.names.resolve import resolve
from tess.intents.parsers import slots
from tess.intents.parsers.tagger import decoding, passed_over
from tess.intents.plan.clause import SURE, Clause
from tess.intents.plan.context import Context
from tess.intents.plan.plan import Draft
from tess.intents.table.step import Step
from tests.support.paper_fleet import FLEET, Talk


@pytest.mark.parametrize(
    ("text", "tagged", "message"),
    [
        ("run git add .", "run git add", "run git add ."),
        ("cd .., please", "cd", "cd .."),
        ("is it done ?", "is it done", "is it done ?"),
        ("well done 🎉", "well done", "well done 🎉"),
        ("rebase - thanks", "rebase", "rebase"),
        ("rebase.", "rebase", "rebase"),
    ],
)
def test_a_message_keeps_the_marks_that_stand_alone_at_its_end(text, tagged, message):
    assert decoding.whole(text, 0, len(tagged)) == message


@pytest.mark.parametrize(
    ("tail", "unused"),
    [
        ("now if the tests pass", ("if the tests pass",)),
        ("except for", ("except for",)),
        ("if you can", ()),
        ("once more", ()),
    ],
)
def test_a_condition_that_the_model_let_pass_is_unused(tail, unused):
    words = split_pieces(text := f"ship all {tail}")
    roles = ["session" if word.text == "all" else "carrier" for word in words]
    reading = decoding.Reading(Clause("ship", ("all",)), words, roles, (), 1)
    assert passed_over.with_its_limits(text, reading).clause.unused == unused


def test_the_unread_middle_of_a_long_utterance_is_unused_unless_it_is_in_a_text():
    rest = "one two " * 50 + "but spare billing " + "three four " * 50
    [kill] = passed_over.with_the_unread(f"kill all {rest}", [Clause("kill", ("all",))])
    [tell] = passed_over.with_the_unread(f"tell all {rest}", [Clause("tell", ("all",), {"text": rest})])
    assert "but spare billing" in kill.unused[0]
    assert not tell.unused


def beside_a_question(clause):
    talk = Talk()
    talk.change("auth-audit", dialog_kind="question", options=("SHA-256", "SHA-512"))
    [meant] = situation.applied(clause.said, [clause], Context(lambda: talk.rows, last="auth-audit"))
    return meant


@pytest.mark.parametrize("mention", ["billing", "zorp"])
def test_an_option_said_to_somebody_else_does_not_answer_the_session_that_asks(mention):
    clause = Clause("tell", (mention,), {"text": "SHA-512"}, said=f"tell {mention} SHA-512")
    assert beside_a_question(clause) == clause


@pytest.mark.parametrize(("mention", "sure"), [("auth-audit", True), ("it", True), ("auth-fix", False)])
def test_an_answer_is_no_surer_than_its_session(mention, sure):
    meant = beside_a_question(Clause("tell", (mention,), {"text": "SHA-512"}, said=f"tell {mention} SHA-512"))
    assert (meant.verb, meant.mentions, meant.confidence >= SURE) == ("choose", ("auth-audit",), sure)


def test_an_answer_stays_a_dry_run():
    clause = Clause("choose", (), {"text": "the second", "+dry_run": True}, said="pick the second as a dry run")
    assert beside_a_question(clause).slots == {"text": "2", "+dry_run": True}


@pytest.mark.parametrize(
    ("mention", "sure"), [("reddis-fix", True), ("redis", True), ("redis-p99", False), ("the other redis one", False)]
)
def test_a_name_that_only_shares_a_word_is_a_guess(mention, sure):
    found = resolve(mention, FLEET)
    assert (found.names, found.sure) == (("redis-fix",), sure)


def test_namesakes_on_two_hosts_stay_two_steps():
    drafts = [Draft(Step("kill", {"session": "api"}, host)) for host in ("one", "two")]
    assert joining.joined(drafts) == drafts


@pytest.mark.parametrize("reply", ["actually don't send anything", "no, forget the whole thing", "kill billing"])
def test_words_that_may_be_for_tess_are_not_sent_as_the_message_that_it_asked_for(reply):
    talk = Talk()
    assert talk.say("tell redis-fix").outcome == "clarify"
    assert not talk.runs(reply)


@pytest.mark.parametrize(
    ("words", "unit", "value"),
    [
        ("an hour and a half", "minutes", 90),
        ("one and a half hours", "minutes", 90),
        ("half an hour", "minutes", 30),
        ("three quarters of an hour", "minutes", 45),
        ("an hour and 30 minutes", "minutes", 90),
        ("1h30m", "minutes", 90),
        ("two weeks and three days", "days", 17),
        ("0 days", "days", 0),
        ("1.5k", "usd", 1500),
    ],
)
def test_every_part_of_a_quantity_counts(words, unit, value):
    assert option_values.quantity(words, unit) == value


@pytest.mark.parametrize(
    ("text", "unused"),
    [("if it is green, start claude", "if it is green, start"), ("start any but claude", "but claude")],
)
def test_a_limit_before_a_value_is_unused(text, unused):
    words = split_pieces(text)
    roles = ["agent" if word.text == "claude" else "carrier" for word in words]
    reading = decoding.Reading(Clause("spawn", (), {"agent": "claude"}), words, roles, (), 1)
    assert passed_over.with_its_limits(text, reading).clause.unused == (unused,)


@pytest.mark.parametrize(("message", "sure"), [("rebase. No wait", False), ("rebase and then wait", True)])
def test_a_message_that_ends_by_taking_itself_back_waits(message, sure):
    assert (slots.filled(Clause("tell", ("redis-fix",), {"text": message})).confidence >= SURE) == sure


def test_a_no_that_comes_too_late_offers_to_take_the_step_back():
    talk = Talk()
    assert talk.runs("tell redis-fix -- rebase")
    assert talk.say("no, don't").outcome == "confirm"
    assert talk.runs("yes") == [("unsend", {"session": "redis-fix"})]


def test_a_polite_command_is_no_question():
    assert not replies.is_question("can you order a pizza?")
    assert replies.is_question("could you explain the outage?")
