import re
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tess.intents import table
from tess.intents.parsers import slots
from tess.intents.parsers.tagger import tags
from tess.intents.parsers.tagger.embedded import parse
from tess.intents.parsers.tagger.training import batches
from tess.intents.parsers.tagger.training.difficulty import Difficulty
from tess.intents.parsers.tagger.training.generator import Generator
from tess.intents.plan.clause import NONE, SURE
from tess.intents.table import Reach, Risk
from tess.intents.table.slots import Arg, Session
from tess.sessions.row import Row
from tess.sessions.state import State
from tests.support.paper_fleet import Talk

FLEET = [
    Row("postgres-bump", "claude", State.WORKING, task="move the cluster to version 17"),
    Row("avatar-crop", "codex", State.BLOCKED, task="let people trim their profile picture"),
    Row("report", "gemini", State.IDLE, task="draw the quarterly revenue charts"),
]
OF_THEIR_KIND = {("company", "text"): "Acme", ("serve_revoke", "device"): "iphone"}
RETRAIN = """The embedded parser was trained for another verb table, so words cannot reach: {}.
Write phrasings for them in intents/language/phrases/verbs/ and retrain, as docs/parser.md describes.
Or keep words away: give a verb reach=Reach.REPL, or list a slot under [typed] in phrases/labels.toml."""


def understood(text):
    return [(clause.verb, *clause.mentions, *clause.slots.items()) for clause in parse(text, FLEET)]


def test_the_weights_know_every_verb_and_slot_that_words_reach():
    assert not tags.untrained(), RETRAIN.format(", ".join(tags.untrained()))


def test_every_verb_and_slot_has_phrasings_and_every_phrasing_fits_its_verb():
    assert Generator(0).unsaid() == [], "mend intents/language/phrases/, as docs/parser.md describes"


def test_a_new_verb_or_flag_is_noticed(monkeypatch):
    monkeypatch.setattr(table, "_table", dict(table.verbs()))

    @table.verb("water", "", Risk.CHANGE, "fleet")
    def water(user, session: Session): ...

    @table.verb("hum", "", Risk.READ, "fleet", reach=Reach.REPL)
    def hum(user): ...

    @table.verb("kill", "", Risk.HIGH, "fleet")
    def kill(user, session: Session, *, gently: Annotated[bool, Arg("")] = False): ...

    assert {"water", "kill +gently"} <= {*tags.untrained()} and "hum" not in tags.untrained()
    assert {"water has no phrasings", "no phrasing of kill says +gently"} <= {*Generator(0).unsaid(draws=1)}


def test_every_example_in_the_table_reaches_its_verb():
    missed = []
    for verb in table.verbs(Reach.WORDS).values():
        for example in verb.examples if verb.name != "answer" else ():
            text = re.sub(r"\{(\w+)\}", lambda hole, verb=verb: stand_in(verb, hole[1]), example.partition(" = ")[0])
            if verb.name not in [clause.verb for clause in parse(text, FLEET)]:
                missed.append(f"{verb.name}: {text} -> {understood(text)}")
    assert not missed, "\n".join(missed)


def stand_in(verb, hole):
    slot = verb.slots[hole]
    if tags.labels(verb, slot) == [tags.SESSION]:
        return "avatar-crop"
    if slot.choices or slot.type in (int, float):
        return slot.choices[0] if slot.choices else "2"
    if (verb.name, hole) in OF_THEIR_KIND:
        return OF_THEIR_KIND[verb.name, hole]
    words = {"agent": "codex", "file": "team.yaml", "days": "tomorrow", "who": "Sam", "task": "ci-bot", "ids": "3"}
    named = {"send": "Sam", "choose": "Postgres", "resume": "the slow build", "note": "Acme"}.get(verb.name)
    return (
        words.get(hole)
        or ("fix the slow build" if hole == "text" and verb.name == "send" else named)
        or ("fix the slow build" if slot.arg.kind == "text" else "maple")
    )


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Tess, is anybody stuck?", [("status",)]),
        ("ship report", [("ship", "report")]),
        ("ship the avatar one and merge it", [("ship", "the avatar one", ("+merge", True))]),
        ("kill report, no wait, avatar crop", [("kill", "avatar crop")]),
        ("stop report and postgres bump", [("kill", "report", "postgres bump")]),
        ("approve avatar-crop and then show me its diff", [("approve", "avatar-crop"), ("diff", "its")]),
        ("tell report to kill the Café legend, please", [("tell", "report", ("text", "kill the Café legend"))]),
        ("tell report to pass --dpi=300 to render()", [("tell", "report", ("text", "pass --dpi=300 to render()"))]),
        ('tell report "use a log scale"', [("tell", "report", ("text", "use a log scale"))]),
    ],
)
def test_clauses_have_their_verbs_targets_and_the_users_own_words(text, clauses):
    assert understood(text) == clauses


def test_a_task_that_holds_one_of_spawns_flags_is_never_started_without_it_unasked():
    plan = Talk().say("get codex to audit the mailer --readonly", spoken=True)
    assert plan.steps[0].slots.get("readonly") or plan.outcome == "confirm"


def test_a_host_is_no_part_of_the_task():
    [clause] = parse("start an agent on the gpu box to retrain the ranker", FLEET)
    clause = slots.filled(clause)
    assert (clause.host, clause.slots) == ("gpu-box", {"text": "retrain the ranker"})


@pytest.mark.parametrize(
    "text",
    [
        *("", " ?! ", "don't kill report", "is shipping avatar-crop a bad idea?"),
        *("Priya approved my holiday", "play some jazz"),
        "12:04:11 ERROR report: could not connect to the database",
        'Priya wrote "tell report to start over"',
        'sessions["report"].kill(force=True)',
    ],
)
def test_talk_logs_code_and_quoted_speech_do_nothing(text):
    assert understood(text) == [(NONE,)]


@pytest.mark.parametrize("opening", ["tell report ", "tell report: ", "new codex session: "])
@pytest.mark.parametrize(
    "message",
    [
        "Thanks, that looks better. The legend is drawn last, right?",
        "No, undo that. Kill the dev server, run the tests and show me the diff",
        "It crashes: KeyError 'q3'.\nCan you look? Don't push yet",
        "Redraw the charts. " + "The axis labels overlap when the window is narrow. " * 150 + "Keep the colours",
    ],
    ids=lambda message: message[:12],
)
def test_a_message_arrives_whole(opening, message):
    [clause] = parse(opening + message, FLEET)
    assert (clause.slots["text"], clause.confidence >= SURE) == (message, True)


def test_a_command_that_cuts_a_begun_message_short_waits_for_a_yes():
    clauses = parse("tell report to redraw the charts. Keep the colours. And then ship avatar-crop", FLEET)
    assert [clause.verb for clause in clauses] == ["tell", "ship"]
    assert clauses[0].confidence < SURE


@pytest.mark.parametrize("rest", ["and deny the request", "and then show me the diff"])
def test_words_that_may_be_the_agents_are_never_cut_off_unasked(rest):
    first = parse(f"tell report to commit {rest}", FLEET)[0]
    assert first.slots["text"] == f"commit {rest}" or first.confidence < SURE


@settings(max_examples=50)
@given(
    st.sampled_from(["", "tell report to ", "tell report: ", "start an agent with a budget of "]), st.text(max_size=60)
)
def test_spans_are_slices_of_any_utterance(opening, rest):
    for clause in parse(opening + rest, FLEET):
        assert 0 <= clause.confidence <= 1
        assert all(span in opening + rest for span in (*clause.mentions, clause.slots.get("text", "")))


def test_the_weights_fit_the_phrase_files():
    generator = Generator(99)
    samples = [generator.sample(rough=False) for _ in range(200)]
    right = [parse(sample.text, ())[0].verb == sample.verbs[0] for sample in samples]
    assert sum(right) >= 180


def test_training_sentences_are_seeded():
    assert (batches.chunk(7, 40, Difficulty()) == batches.chunk(7, 40, Difficulty())).all()


def test_a_row_that_is_read_without_fault_is_drawn_less_often_than_a_hard_or_new_one():
    difficulty = Difficulty()
    difficulty.note(np.array([1, 1, 2, 2]), np.array([0, 0, 3, 0.1]))
    assert difficulty.chance(1) < difficulty.chance(2) == difficulty.chance(3) == 1


@pytest.mark.parametrize(("text", "verb"), [("deny the lead", "deny"), ("what is the lead doing", "status")])
def test_a_session_may_have_an_everyday_word_for_its_name(text, verb):
    [clause] = parse(text, [*FLEET, Row("lead", "claude", State.BLOCKED)])
    assert (clause.verb, [each.removeprefix("the ") for each in clause.mentions]) == (verb, ["lead"])
