import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.personal import todos
from tests.support import agents
from tests.support.features import run
from tests.support.world import until

FILE = ".config/tess/state/todos.md"
BY_HAND = """# Mine

- [ ] (1a3) renew the domain  ·  #site  ·  2026-07-19
- [x] (2b4) write the release notes  ·  2026-07-20
  * [ ] call José · about the invoice
    a remark under it
- [X] (1a3) a copied line
- [a link](https://example.com)
"""


def texts(items):
    return [item["text"] for item in items]


def test_an_item_is_added_ticked_reopened_and_removed(world):
    added = world.json("todo", "add", "-p", "api", "rotate", "the", "keys")
    line = rf"- \[ \] \({added['id']}\) rotate the keys  ·  #api  ·  \d{{4}}-\d\d-\d\d\n"
    assert re.fullmatch(line, todos.file().read_text())
    assert "rotate the keys" in world.tess("todo").stdout
    run(world, "todo", "done", added["id"].upper())
    assert (run(world, "todo").data, texts(run(world, "todo", "all").data)) == ([], ["rotate the keys"])
    run(world, "todo", "reopen", "the", "keys")
    assert run(world, "todo", "clear").data == []
    assert texts(run(world, "todo", "rm", added["id"]).data) == ["rotate the keys"]
    assert todos.file().read_text() == ""


@pytest.mark.parametrize("saved", [BY_HAND, "\ufeff" + BY_HAND.replace("\n", "\r\n"), BY_HAND.rstrip()])
def test_lines_written_by_hand_are_read_and_kept(world, saved):
    world.write(FILE, saved)
    first, _, call, copied = todos.everything()
    assert first[:5] == ("1a3", "renew the domain", False, "site", "2026-07-19")
    assert (call.text, copied.done) == ("call José · about the invoice", True)
    assert len({todo.id for todo in todos.everything()}) == 4
    todos.mark([call.id], done=True)
    assert todos.file().read_text() == BY_HAND.replace("* [ ]", "* [x]")
    assert len(todos.clear()) == 3
    assert "a remark under it\n- [a link]" in todos.file().read_text()


@pytest.mark.parametrize(
    ("words", "message"), [(["1a3", "fff"], 'no todo "fff"'), (["the"], "no todo"), ([], "no todo")]
)
def test_an_unknown_id_changes_nothing(world, words, message):
    world.write(FILE, BY_HAND)
    with pytest.raises(TessError, match=message):
        todos.remove(words)
    assert todos.file().read_text() == BY_HAND


def test_a_place_in_the_list_is_not_taken_for_a_word_of_another_item(world):
    todos.add("call the bank"), todos.add("order 1 cable")
    with pytest.raises(TessError, match="give an id"):
        todos.remove(["1"])
    assert [todo.text for todo in todos.mark(["1", "cable"], done=True)] == ["order 1 cable"]


def test_all_is_not_taken_for_a_word_of_one_item(world):
    todos.add("call the bank"), todos.add("run all the tests")
    with pytest.raises(TessError, match='no todo "all"'):
        todos.remove(["all"])
    assert [todo.text for todo in todos.mark(["all", "the", "tests"], done=True)] == ["run all the tests"]


def test_words_that_fit_two_items_are_a_question(world):
    todos.add("test the login"), todos.add("fix the login")
    with pytest.raises(TessError, match="several todos fit"):
        todos.mark(["login"], done=True)


def test_writers_at_once_lose_nothing(world):
    first = todos.add("first")
    writers = [world.start("tess", "todo", "add", f"item {number}") for number in range(8)]
    writers.append(world.start("tess", "todo", "done", first.id))
    assert [writer.wait() for writer in writers] == [0] * 9
    assert sorted(todo.text for todo in todos.open_items()) == [f"item {number}" for number in range(8)]


def test_what_changes_while_the_editor_is_open_survives_its_save(world):
    ticked, reworded, removed = todos.add("one"), todos.add("two"), todos.add("three")

    def editor(copy):
        todos.mark([ticked.id, reworded.id], done=True), todos.remove([removed.id]), todos.add("meanwhile")
        copy.write_text(copy.read_text().replace("two", "second") + "- [ ] typed\n")
        return 0

    todos.edit(editor)
    found = [(todo.text, todo.done) for todo in todos.everything()]
    assert found == [("one", True), ("second", False), ("typed", False), ("meanwhile", False)]


@given(st.text(st.characters(exclude_characters="·"), max_size=30))
def test_any_text_comes_back_as_one_item(text):
    todos.file().unlink(missing_ok=True)
    added = todos.add(f"x{text}", "a project")
    assert todos.everything() == [added]


@given(
    st.lists(st.sampled_from(["- [ ] a", "- [x] (1a3) b", "- [ ] (1a3) ·", "- []", "", "* [ ] · #x ·"]), max_size=20)
)
def test_ids_are_never_shared(lines):
    found = todos.parse(lines)
    assert len({todo.id for todo in found}) == len(found)


@pytest.mark.parametrize("agent", agents.BOTH)
def test_open_items_reach_a_new_agent(world, agent):
    world.write(FILE, BY_HAND)
    row = agents.spawn(world, agent, "fix", "SAY: hello")
    assert row["task"] == "SAY: hello"
    first = json.dumps(until(lambda: agents.requests(world))[0])
    assert (first.count("renew the domain"), first.count("write the release notes")) == (1, 0)
