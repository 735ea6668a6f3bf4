import pytest

from tess.base.errors import TessError
from tess.intents.dialogue.dialogue import QUESTION_SECONDS
from tess.intents.plan.context import Context
from tess.sessions.state import State
from tess.sessions.system import pure_calls
from tests.support.paper_fleet import FLEET, Talk, brief

SHIP = [("ship", {"session": "redis-fix"})]
APPROVE = [("approve", {"session": "auth-audit", "dialog": "d1"})]
DENY = [("deny", {"session": "auth-audit", "dialog": "d1"})]


@pytest.fixture
def talk():
    return Talk()


@pytest.mark.parametrize("yes", ["y", "Yes, please.", "go ahead", "yes, ship it"])
def test_a_yes_runs_what_was_asked_about_once(talk, yes):
    assert talk.say("ship the cache one").question == "Ship redis-fix?"
    assert talk.ran == []
    assert talk.say(yes).agreed
    assert talk.ran == SHIP
    assert talk.runs(yes) == []


@pytest.mark.parametrize("no", ["n", "nope", "never mind", "yeah, no", "hold on", "don't ship it"])
def test_a_no_ends_the_question(talk, no):
    talk.say("ship redis-fix")
    assert (talk.runs(no), talk.dialogue.pending, talk.runs("yes")) == ([], "", [])


def test_a_question_expires_and_a_late_yes_approves_nothing_else(talk):
    talk.say("ship redis-fix")
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    talk.now += QUESTION_SECONDS
    assert talk.dialogue.pending == ""
    assert "lapsed" in talk.say("yes").remark
    assert talk.ran == []


@pytest.mark.parametrize("change", [{"state": State.WORKING}, {"turns": 9}, {"id": "a namesake"}])
def test_a_yes_is_void_when_its_session_changed(talk, change):
    talk.say("ship redis-fix")
    talk.change("redis-fix", **change)
    assert "redis-fix has changed" in talk.say("yes").remark
    assert talk.ran == []


def test_a_yes_for_all_outlives_progress_but_not_a_newcomer(talk):
    assert "4 sessions" in talk.say("tell all -- rebase").question
    talk.change("billing-ui", state=State.IDLE)
    assert talk.runs("yes") == [("tell", {"session": "all", "text": "rebase"})]
    talk.rows.pop()
    talk.say("tell all -- rebase")
    talk.rows.append(FLEET[-1])
    assert talk.runs("yes") == []


def test_another_command_ends_the_question(talk):
    talk.say("ship redis-fix")
    assert talk.runs("test billing-api") == [("test", {"session": "billing-api"})]
    assert (talk.show(), talk.runs("yes")) == (None, [])


@pytest.mark.parametrize("repair", ["no, I meant billing-api", "not that one, the codex one", "billing api, not redis"])
def test_a_repair_changes_the_target_and_asks_again(talk, repair):
    talk.say("ship redis-fix --merge")
    assert talk.say(repair).question == "Ship billing-api and merge it?"
    assert talk.runs("yes") == [("ship", {"session": "billing-api", "merge": True})]


def test_a_repair_may_change_the_verb(talk):
    talk.say("ship redis-fix")
    assert talk.runs("no, just show me its diff") == [("diff", {"session": "redis-fix"})]


def test_a_repair_after_the_fact_is_only_offered(talk):
    talk.say("tell redis-fix -- add a test")
    assert talk.say("no, I meant the auth one").question == 'Tell auth-audit "add a test"?'


@pytest.mark.parametrize("answer", ["the second one", "the UI one", "ui", "billing-ui", "2"])
def test_an_ambiguous_name_takes_a_short_answer(talk, answer):
    plan = talk.say("tell billing to add a test")
    assert (plan.question, plan.steps) == ("Tell which: billing-api or billing-ui?", ())
    assert talk.runs(answer) == [("tell", {"session": "billing-ui", "text": "add a test"})]


@pytest.mark.parametrize("word", ["stop", "ship"])
def test_a_missing_target_is_a_question_and_never_all(talk, word):
    talk.say("diff redis-fix")
    plan = talk.say(word, spoken=True)
    assert (plan.outcome, plan.unfinished) == ("clarify", True)
    assert talk.runs("yes") == []
    assert talk.say("the cache one").outcome == "confirm"


def test_a_missing_message_is_the_next_line_unless_that_is_a_command(talk):
    assert talk.say("tell redis-fix").outcome == "clarify"
    assert talk.runs("Use a pool; don't block.") == [
        ("tell", {"session": "redis-fix", "text": "Use a pool; don't block."})
    ]
    talk.say("tell redis-fix")
    assert talk.say("who is blocked?").outcome == "confirm"
    talk.say("tell redis-fix")
    assert talk.runs("never mind") == []


def test_it_is_the_session_last_spoken_of(talk):
    assert talk.say("ship it").outcome == "clarify"
    talk.say("diff redis-fix")
    assert talk.runs("tell it to add a test") == [("tell", {"session": "redis-fix", "text": "add a test"})]
    assert brief(talk.say("ship that one").steps) == SHIP


def test_news_cannot_silently_change_who_it_is(talk):
    talk.say("diff redis-fix")
    talk.dialogue.told(FLEET[1], shown=True, asked=False)
    assert talk.say("tell it to add a test").question == 'Tell redis-fix "add a test"?'


def test_approve_waits_unless_that_very_dialog_was_shown(talk):
    assert talk.say("approve").question == "auth-audit wants to run npm audit fix. Approve auth-audit?"
    assert talk.runs("yes") == APPROVE
    news = talk.change("auth-audit", dialog="d2")
    talk.dialogue.told(news, shown=False, asked=False)
    assert talk.say("approve auth-audit").outcome == "confirm"
    talk.dialogue.told(talk.change("auth-audit", dialog="d1"), shown=True, asked=False)
    assert talk.runs("approve it", spoken=True) == APPROVE


@pytest.mark.parametrize(("answer", "ran"), [("yes", APPROVE), ("no", DENY), ("no, don't let it", DENY), ("later", [])])
def test_a_dialog_that_was_read_out_takes_a_bare_answer(talk, answer, ran):
    talk.dialogue.told(FLEET[0], shown=True, asked=True)
    assert talk.runs(answer, spoken=True) == ran


@pytest.mark.parametrize("answer", ["yes", "no", "allow it", "no, don't let it"])
def test_an_answer_applies_only_to_the_dialog_that_was_read_out(talk, answer):
    talk.dialogue.told(FLEET[0], shown=True, asked=True)
    talk.change("auth-audit", dialog="d2", detail="wants to run rm -rf build")
    assert talk.runs(answer, spoken=True) == []


@pytest.mark.parametrize("reply", ["no, don't let it", "yes, let it", "allow it"])
def test_a_reply_to_tess_is_not_taken_for_an_answer_to_an_agent(talk, reply):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    talk.say("kill auth-audit")
    assert talk.runs(reply) == []


@pytest.mark.parametrize("word", ["ok", "yes", "go ahead", "no"])
def test_a_bare_yes_or_no_that_nobody_asked_for_changes_nothing(talk, word):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    assert talk.runs(word) == []


def test_approving_all_shows_and_answers_each_dialog(talk):
    talk.change("redis-fix", state=State.BLOCKED, detail="wants to edit a.py", dialog="d7")
    assert "redis-fix wants to edit a.py" in talk.say("approve everyone").question
    assert talk.runs("yes") == [*APPROVE, ("approve", {"session": "redis-fix", "dialog": "d7"})]


def test_nothing_is_asked_about_a_dialog_that_is_not_there(talk):
    with pytest.raises(TessError, match="redis-fix is not blocked") as refusal:
        talk.say("approve redis-fix")
    assert refusal.value.code == 2


def test_a_doubtful_transcript_changes_nothing_and_is_never_a_yes(talk):
    doubtful = {"spoken": True, "doubtful": True}
    assert talk.runs("who is blocked?", **doubtful) == [("status", {})]
    assert talk.runs("kill redis-fix --yes", **doubtful) == []
    assert talk.say("kill redis-fix", **doubtful).outcome == "confirm"
    assert talk.say("tell redis fix to add a test", **doubtful).outcome == "confirm"
    for noise in ("yes", "yes, tell it to add a test", "", "Thank you."):
        assert talk.runs(noise, **doubtful) == []
        assert talk.dialogue.pending
    assert talk.runs("yes", spoken=True) == [("tell", {"session": "redis-fix", "text": "add a test"})]


def test_a_bare_task_is_only_offered(talk):
    task = "refactor the payment module to use decimals"
    assert (talk.say(task).question, talk.ran) == (f'Spawn "{task}"?', [])
    assert talk.runs("yes") == [("spawn", {"text": task})]


def test_a_sentence_that_hands_free_previews_and_then_takes_is_parsed_once(talk, monkeypatch):
    read, words = [], "tell the cache one to skip the migration"
    monkeypatch.setattr(pure_calls, "call", lambda parse, *arguments: read.append(arguments) or parse(*arguments))
    for _ in range(3):
        talk.dialogue.preview(words, Context(lambda: talk.rows, spoken=True))
    assert talk.runs(words, spoken=True) == [("tell", {"session": "redis-fix", "text": "skip the migration"})]
    assert len(read) == 1
