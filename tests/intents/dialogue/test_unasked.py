"""Words that only sound like a request change nothing, even where the parser is sure of them."""

import pytest

from tess.base.offer import Offer
from tess.base.words import split_pieces
from tess.intents.dialogue import pipeline
from tess.intents.parsers.tagger import decoding, passed_over
from tess.intents.plan.clause import AGAIN, ASK, NONE, Clause
from tess.intents.plan.context import Context
from tess.sessions.state import Need
from tests.support.paper_fleet import FLEET, Scripted, brief

SYNC = Clause("sync", ("billing-api",))
SECOND = Clause("choose", slots={"text": "2"})


@pytest.fixture
def talk(monkeypatch):
    return Scripted(monkeypatch)


@pytest.fixture
def options(talk):
    row = talk.change("auth-audit", dialog_kind="question", needs=Need.ANSWER, options=("Redis", "Postgres", "SQLite"))
    talk.dialogue.told(row, shown=True, asked=True)
    return talk


@pytest.mark.parametrize(
    ("text", "clause", "outcome"),
    [
        ("maybe sync billing-api", SYNC, "confirm"),
        ("later, sync billing-api", SYNC, "confirm"),
        ("sync billing-api?", SYNC, "confirm"),
        ("ok, who synced billing-api", SYNC, "confirm"),
        ("I just synced billing-api", SYNC, "confirm"),
        ("I added a todo to call legal", Clause("todo_add", slots={"text": "call legal"}), "confirm"),
        ("could you sync billing-api?", SYNC, "run"),
        ("I wonder if you could maybe sync billing-api", SYNC, "run"),
        ("why don't you sync billing-api", SYNC, "run"),
        ("maybe it's stale, sync billing-api", SYNC, "run"),
        ("I might be wrong but sync billing-api", SYNC, "run"),
        ("who cares, sync billing-api", SYNC, "run"),
        ("I pushed a fix sync billing-api", SYNC, "run"),
        ("tell redis-fix maybe later?", Clause("tell", ("redis-fix",), {"text": "maybe later?"}), "run"),
        ("remind me later to call legal", Clause("todo_add", slots={"text": "call legal"}), "run"),
        ("maybe show billing-api's diff", Clause("diff", ("billing-api",)), "run"),
    ],
)
def test_a_change_that_is_hedged_asked_about_or_reported_waits(talk, text, clause, outcome):
    assert talk.hear(text, clause).outcome == outcome


@pytest.mark.parametrize(
    ("text", "verb", "outcome"),
    [
        ("it needs approval", "approve", "confirm"),
        ("auth-audit wants my ok", "approve", "confirm"),
        ("reject it?", "deny", "confirm"),
        ("it needs approval, go ahead", "approve", "run"),
        ("it wants to push tell it no", "deny", "run"),
        ("it wants me to approve it", "approve", "confirm"),
        ("give it what it wants", "approve", "run"),
    ],
)
def test_to_speak_of_a_request_is_not_to_answer_it(talk, text, verb, outcome):
    talk.dialogue.told(FLEET[0], shown=True, asked=False)
    assert talk.hear(text, Clause(verb, ("it",))).outcome == outcome


@pytest.mark.parametrize(
    ("text", "ran"),
    [("no?", []), ("no, go ahead", []), ("no, I was talking to Sam", []), ("no, don't do that", ["deny"])],
)
def test_only_a_plain_no_denies(talk, text, ran):
    talk.dialogue.told(FLEET[0], shown=True, asked=True)
    talk.hear(text)
    assert [verb for verb, _ in talk.ran] == ran


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("the second one scares me", "confirm"),
        ("it recommends the second one", "confirm"),
        ("drop option 2", "confirm"),
        ("1 or 2", "confirm"),
        ("is 2 ok", "confirm"),
        ("maybe the second one", "confirm"),
        ("tell me the second one", "confirm"),
        ("I'd go with the second one please", "run"),
        ("answer auth-audit's question with 2", "run"),
        ("the second one looks best", "run"),
        ("the build is red, pick the second one, it's simpler", "run"),
        ("the second one, it's not for us", "confirm"),
        ("pick 2, hang on", "confirm"),
    ],
)
def test_an_option_is_picked_at_once_only_if_every_word_is_used(options, text, outcome):
    assert options.hear(text, SECOND).outcome == outcome


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        ("anything but the first one", Clause(AGAIN, spared=("the first one",))),
        ("choose anything but redis", Clause("choose", slots={"text": "redis"})),
        ("explain the second one", SECOND),
        ("one second", Clause(NONE)),
    ],
)
def test_words_that_name_an_option_and_pick_none_are_offered_whole(options, text, clause):
    plan = options.hear(text, clause)
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [("choose", {"session": "auth-audit", "text": text})])


@pytest.mark.parametrize(
    ("text", "clause", "outcome", "verbs"),
    [
        ("ok who's blocked", Clause("status"), "run", ["status"]),
        ("ok, what did it cost", Clause(ASK + "spend"), "answer", []),
        ("no, show my todos", Clause("todo_list"), "confirm", ["tell"]),
        ("ok one sec", Clause(NONE), "confirm", ["tell"]),
        ("ok bye", Clause(NONE), "confirm", ["tell"]),
        ("no, not you", Clause(NONE), "confirm", ["tell"]),
        ("go to billing-api", Clause(NONE), "confirm", ["tell"]),
        ("ok, keep it at 1.4", Clause(NONE), "run", ["tell"]),
    ],
)
def test_not_all_that_begins_with_ok_or_no_answers_the_agent(talk, text, clause, outcome, verbs):
    talk.dialogue.told(talk.change("redis-fix", ended="asked"), shown=True, asked=True)
    plan = talk.hear(text, clause)
    assert (plan.outcome, [step.verb for step in plan.steps]) == (outcome, verbs)


@pytest.mark.parametrize(
    ("text", "sent"),
    [("hmm let me think", False), ("I meant billing-ui", False), ("what was it doing", False), ("why did you?", True)],
)
def test_an_aside_is_not_sent_as_the_missing_message(talk, text, sent):
    talk.hear("tell redis-fix", Clause("tell", ("redis-fix",)))
    assert talk.hear(text).outcome == ("run" if sent else "confirm")


@pytest.mark.parametrize("text", ["go back", "correct it"])
def test_a_request_that_begins_like_a_yes_takes_up_no_offer(talk, text):
    talk.dialogue.offer(Offer("Send it the log?", "forward", {"session": "redis-fix"}), Context(lambda: talk.rows))
    assert talk.hear(text).outcome == "confirm"


def test_a_reviewer_does_not_join_the_session_of_the_news_unasked(talk):
    talk.hear("tell billing-api to rebase", Clause("tell", ("billing-api",), {"text": "rebase"}))
    talk.dialogue.told(FLEET[3], shown=True, asked=False)
    plan = talk.hear(
        "have claude review it", Clause("spawn", slots={"agent": "claude", "role": "review", "join": "it"})
    )
    assert (plan.outcome, plan.steps[0].slots["join"]) == ("confirm", "billing-api")


@pytest.mark.parametrize(
    ("reply", "joined"), [("the second one", ["billing-ui"]), ("api", ["billing-api"]), ("both", [])]
)
def test_the_answer_to_whose_worktree_names_a_session(talk, reply, joined):
    asked = talk.hear("have billing reviewed", Clause("spawn", slots={"role": "review", "join": "billing"}))
    assert asked.question.endswith("join billing-api or billing-ui?")
    talk.hear(reply)
    assert [slots["join"] for _, slots in talk.ran] == joined


def test_a_review_of_what_a_described_session_did_joins_it(talk):
    heard = Clause("spawn", slots={"role": "review", "text": "what the cache one"})
    assert brief(talk.hear("get a review of what the cache one did", heard).steps) == [
        ("spawn", {"role": "review", "join": "redis-fix"})
    ]


def test_carry_on_is_no_wait(talk):
    plan = talk.hear("carry on billing-api", Clause("wait", ("billing-api",)))
    assert brief(plan.steps) == [("tell", {"session": "billing-api", "text": "carry on"})]


@pytest.mark.parametrize(
    ("text", "unused"),
    [
        ("get someone other than codex to refactor", ("other than codex to",)),
        ("without pushing, refactor", ("without pushing,",)),
        ("refactor without delay", ()),
    ],
)
def test_a_limit_that_no_slot_holds_is_unused(text, unused):
    words = split_pieces(text)
    roles = ["text" if word.text == "refactor" else "carrier" for word in words]
    reading = decoding.Reading(Clause("spawn", (), {"text": "refactor"}), words, roles, (), 1)
    assert passed_over.with_its_limits(text, reading).clause.unused == unused


@pytest.mark.parametrize(("name", "verb"), [("auth-audit", "deny"), ("billing-ui", "interrupt")])
def test_calling_off_an_install_does_not_offer_one(talk, name, verb):
    plan = talk.hear(f"cancel that install in {name}", Clause("deps", (name,)))
    assert (plan.outcome, brief(plan.steps)) == ("confirm", [(verb, {"session": name})])


@pytest.mark.parametrize(("said", "agent", "outcome"), [("clug", "claude", "confirm"), ("devin", "devin", "run")])
def test_an_agent_is_guessed_only_from_a_name_like_its_own(talk, said, agent, outcome):
    plan = talk.hear(f"get {said} to fix it", Clause("spawn", slots={"agent": said, "text": "fix it"}))
    assert (plan.outcome, plan.steps[0].slots["agent"]) == (outcome, agent)


@pytest.mark.parametrize(("text", "verbs"), [("great, try syncing it again", ["sync"]), ("try using pnpm", [])])
def test_a_command_behind_try_is_offered(talk, monkeypatch, text, verbs):
    talk.dialogue.last = "billing-api"
    plain = {"sync it": Clause("sync", ("it",), said="sync it")}
    monkeypatch.setattr(pipeline, "read", lambda words, _: [plain.get(words, Clause(NONE, said=words))])
    assert ([step.verb for step in talk.say(text).steps], talk.ran) == (verbs, [])


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("the second one, it's too risky", "confirm"),
        ("take the second one, it's simpler", "run"),
        ("I don't mind the second one", "confirm"),
        ("I don't want the second one", "answer"),
    ],
)
def test_a_verdict_on_an_option_is_no_choice_of_it(options, text, outcome):
    assert options.hear(text, SECOND).outcome == outcome


@pytest.mark.parametrize("text", ["no, that's fine", "no go", "no, I'm sure"])
def test_a_polite_no_denies(talk, text):
    talk.dialogue.told(FLEET[0], shown=True, asked=True)
    talk.hear(text)
    assert [verb for verb, _ in talk.ran] == ["deny"]
