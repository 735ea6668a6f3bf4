import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.intents.language import numbers, option_values
from tess.intents.names.resolve import resolve
from tess.sessions.reserved import ALL
from tess.sessions.row import Row
from tess.sessions.state import State

FLEET = [
    Row("postgres-bump", "claude", State.WORKING, task="move the cluster to version 17"),
    Row("avatar-crop", "codex", State.BLOCKED, task="let people trim their profile picture"),
    Row("shard-1", "claude", State.IDLE, task="backfill the ledger for Europe"),
    Row("shard-2", "claude", State.IDLE, task="backfill the ledger for Asia"),
    Row("report", "gemini", State.DIED, task="draw the quarterly revenue charts", feature="board-pack"),
    Row("dead-links", "claude", State.WORKING, task="repair broken URLs in the handbook"),
    Row("issue-241", "claude", State.WORKING, task="stop the scheduler from firing twice"),
]


def rows(*names):
    return [Row(name, "claude", State.WORKING) for name in names]


@pytest.mark.parametrize(
    ("mention", "name"),
    [
        ("postgres-bump", "postgres-bump"),
        ("Postgres Bump", "postgres-bump"),
        ("postgress bump", "postgres-bump"),
        ("post gress bump", "postgres-bump"),
        ("avatar", "avatar-crop"),
        ("avtar-crop", "avatar-crop"),
        ("shard one", "shard-1"),
        ("shard too", "shard-2"),
        ("the shard two one", "shard-2"),
        ("issue two hundred and forty one", "issue-241"),
        ("issue two four one", "issue-241"),
        ("the report one", "report"),
        ("board pack", "report"),
        ("the one that's working on the scheduler", "issue-241"),
        ("the ledger one for Asia", "shard-2"),
        ("the codex one", "avatar-crop"),
        ("the Codex1", "avatar-crop"),
        ("whoever is waiting on me", "avatar-crop"),
        ("the one that crashed", "report"),
        ("the dead links one", "dead-links"),
        ("that one", "shard-2"),
        ("the database", "postgres-bump"),
    ],
)
def test_a_mention_that_fits_one_session_names_it(mention, name):
    found = resolve(mention, FLEET, last="shard-2", nicknames={"Database": "postgres-bump"})
    assert (found.names, found.sure) == ((name,), True)


def test_a_task_is_found_by_its_meaning():
    assert resolve("the sales graphs one", FLEET).names == ("report",)


@pytest.mark.parametrize("mention", ["shard", "the shard one", "the ledger one", "the idle one"])
def test_a_tie_is_a_question(mention):
    found = resolve(mention, FLEET)
    assert (found.names, set(found.candidates)) == ((), {"shard-1", "shard-2"})


@pytest.mark.parametrize("mention", ["", "it", "the one", "shard three", "kubernetes", "the kimi one", "?"])
def test_a_missing_or_unknown_target_names_nobody(mention):
    assert resolve(mention, FLEET).names == ()


def test_it_does_not_outlive_its_session():
    assert resolve("it", FLEET, last="gone").names == ()


def test_twins_answer_to_their_exact_names_only():
    twins = rows("v1.2", "v1_2", "fix", "fix-two")
    assert [resolve(row.name, twins).names for row in twins] == [(row.name,) for row in twins]
    assert resolve("v 1 2", twins).candidates == ("v1.2", "v1_2")
    assert resolve("fix 2", twins).names == ("fix-two",)


def test_a_bare_answer_is_for_the_only_blocked_session():
    assert resolve("", FLEET, answering=True).names == ("avatar-crop",)
    assert resolve("", [*FLEET, Row("other", "kimi", State.BLOCKED)], answering=True).names == ()


def test_groups():
    assert resolve("everybody", FLEET).names == (ALL,)
    assert resolve("the idle ones", FLEET).names == ("shard-1", "shard-2")
    assert resolve("all the claude ones except postgres and dead links", FLEET).names == (
        "shard-1",
        "shard-2",
        "issue-241",
    )
    assert resolve("everyone but kubernetes", FLEET).names == ()
    assert resolve("all the kimi ones", FLEET).names == ()


@given(st.text(max_size=40))
def test_any_words_give_live_names_or_a_question(mention):
    found = resolve(mention, FLEET)
    assert {*found.names, *found.candidates} <= {ALL, *(row.name for row in FLEET)}


@given(st.integers(0, 99))
def test_a_spoken_number_reads_back(number):
    assert numbers.with_digits(numbers.spoken(number).split()) == [str(number)]


@pytest.mark.parametrize(
    ("option", "words", "value"),
    [
        ("budget", "$2.50", 2.5),
        ("budget", "twenty-five bucks", 25),
        ("budget", "a dollar fifty", 1.5),
        ("budget", "two and a half dollars", 2.5),
        ("budget", "75 cents", 0.75),
        ("budget", "$1,200", 1200),
        ("budget", "lots", None),
        ("name", "Tax Rounding", "tax-rounding"),
        ("agent", "Claude Code", "claude"),
        ("agent", "code X", "codex"),
        ("model", "Sonet", "sonnet"),
        ("model", "GPT five", "gpt-5"),
        ("effort", "maximum", "max"),
    ],
)
def test_an_option_takes_its_value_from_words(option, words, value):
    assert option_values.value(option, words) == value


@pytest.mark.parametrize(
    ("words", "unit", "amount"),
    [
        ("#42", "", 42),
        ("three eighteen", "", 318),
        ("couple of", "", 2),
        ("second", "", 2),
        ("two fifty", "usd", 2.5),
        ("90", "seconds", 90),
        ("10m", "seconds", 600),
        ("half an hour", "minutes", 30),
        ("a quarter of an hour", "seconds", 900),
        ("a fortnight", "days", 14),
        ("a while", "seconds", None),
    ],
)
def test_an_amount_is_given_in_its_slots_unit(words, unit, amount):
    assert option_values.quantity(words, unit) == amount
