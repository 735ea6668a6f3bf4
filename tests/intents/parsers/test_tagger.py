import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tess.intents.parsers.tagger import tags
from tess.intents.parsers.tagger.embedded import parse
from tess.intents.parsers.tagger.training.examples import labelled
from tess.intents.parsers.tagger.training.generator import Generator
from tess.intents.parsers.tagger.training.grammar import Choice, Hole, Start
from tess.intents.plan.clause import NONE, SURE
from tess.sessions.row import Row
from tess.sessions.state import State

FLEET = [
    Row("postgres-bump", "claude", State.WORKING, task="move the cluster to version 17"),
    Row("avatar-crop", "codex", State.BLOCKED, task="let people trim their profile picture"),
    Row("report", "gemini", State.IDLE, task="draw the quarterly revenue charts"),
]


def understood(text):
    return [(clause.verb, *clause.mentions, *clause.slots.items()) for clause in parse(text, FLEET)]


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Tess, is anybody stuck?", [("status",)]),
        ("ship report", [("ship", "report")]),
        ("ship the avatar one and merge it", [("ship", "the avatar one", ("merge", True))]),
        ("kill report, no wait, avatar crop", [("kill", "avatar crop")]),
        ("stop report and postgres bump", [("kill", "report", "postgres bump")]),
        ("approve avatar-crop and then show me its diff", [("approve", "avatar-crop"), ("diff", "its")]),
        ("tell report to kill the Café legend, please", [("tell", "report", ("text", "kill the Café legend"))]),
        ("tell report to pass --dpi=300 to render()", [("tell", "report", ("text", "pass --dpi=300 to render()"))]),
        ('tell report "use a log scale"', [("tell", "report", ("text", "use a log scale"))]),
        (
            "get gemini to shrink the sprites in the arcade repo, with a five dollar cap",
            [("spawn", ("agent", "gemini"), ("text", "shrink the sprites"), ("repo", "arcade"), ("budget", 5))],
        ),
    ],
)
def test_clauses_have_their_verbs_targets_and_the_users_own_words(text, clauses):
    assert understood(text) == clauses


def test_a_task_that_holds_one_of_spawns_flags_is_never_started_without_it_unasked():
    [clause] = parse("get codex to audit the mailer --readonly", FLEET)
    assert clause.slots.get("readonly") or clause.confidence < SURE


def test_a_host_is_no_part_of_the_task():
    [clause] = parse("start an agent on the gpu box to retrain the ranker", FLEET)
    assert (clause.host, clause.slots) == ("gpu-box", {"text": "retrain the ranker"})


@pytest.mark.parametrize(
    "text",
    ["", " ?! ", "don't kill report", "should I ship avatar-crop?", "Priya approved my holiday", "play some jazz"],
)
def test_what_is_no_command_does_nothing(text):
    assert understood(text) == [(NONE,)]


def test_a_long_message_stays_whole_and_waits_for_a_yes():
    message = "redraw the charts. " + "The axis labels overlap when the window is narrow. " * 300 + "Keep the colours"
    [clause] = parse(f"tell report to {message}", FLEET)
    assert (clause.verb, clause.mentions, clause.slots) == ("tell", ("report",), {"text": message})
    assert clause.confidence < SURE


@settings(max_examples=50)
@given(st.sampled_from(["", "tell report to ", "start an agent with a budget of "]), st.text(max_size=60))
def test_spans_are_slices_of_any_utterance(opening, rest):
    for clause in parse(opening + rest, FLEET):
        assert 0 <= clause.confidence <= 1
        assert all(span in opening + rest for span in (*clause.mentions, clause.slots.get("text", "")))


def test_the_weights_fit_the_phrase_files():
    samples = labelled(200, seed=99)
    assert samples == labelled(200, seed=99)
    right = [[c.verb for c in parse(text, ())] == [c.verb for c in clauses] for text, clauses in samples]
    assert sum(right) >= 180


def test_every_row_names_only_lists_and_verbs_that_exist():
    generator = Generator(0)
    holes = {*generator.lists, "called", "about", "word", *(f"@{verb}" for verb in tags.VERBS)}

    def check(row):
        for node in row:
            match node:
                case Choice(options):
                    for option in options:
                        check(option)
                case Hole(name, _, words):
                    assert name in holes
                    check(words or ())
                case Start(verb):
                    assert verb in tags.VERBS

    assert set(generator.rows) == {*tags.VERBS, "compound"}
    assert all(isinstance(row[0], Start) for row in generator.rows["compound"])
    for rows in (*generator.rows.values(), *generator.lists.values()):
        for row in rows:
            check(row)
