import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.personal import front_matter, notes
from tests.support.user import ScriptedUser

STAMP = rb"- \d{4}-\d\d-\d\d \d\d:\d\d \xe2\x80\x94 "


@pytest.fixture
def vault(world, monkeypatch):
    folder = world.write("my vault/hub/NOW.md", "# This week\nFinish the billing move.\n").parents[1]
    world.write(folder / "hub/Companies/Acme.md", "---\ndescription: Sells anvils\n---\nThe contract covers rockets.\n")
    world.write(folder / "hub/Companies/Acme Labs.md", "Research arm.\n")
    world.write(folder / unicodedata.normalize("NFD", "Café Rouge.MD"), "Lunch place. #vendor\n")
    world.write(folder / ".obsidian/Secret.md", "rockets")
    world.env["TESS_VAULT"] = str(folder)
    monkeypatch.setenv("TESS_VAULT", str(folder))
    return folder


def test_notes_are_off_until_there_is_a_vault(world):
    assert "set TESS_VAULT" in world.tess("brief", code=1).stderr


def test_a_note_is_found_by_name_then_part_of_it_then_content(world, vault):
    assert "covers rockets" in world.tess("acme").stdout
    assert "Research arm" in world.tess("Acme", "Labs").stdout
    assert "Lunch place" in world.tess("cafe").stdout
    assert world.json("rockets")["description"] == "Sells anvils"
    assert "billing move" in world.tess("brief").stdout
    assert 'no note "secret"' in world.tess("note", "secret", code=1).stderr


def test_a_mistyped_command_gets_the_nearest_command_though_a_note_holds_the_slip(world, vault):
    world.write(vault / "Typos.md", "stauts")
    assert "did you mean status?" in world.tess("stauts", code=2).stderr


def test_an_ambiguous_name_is_a_question(world, vault):
    first, second = (world.write(vault / folder / "Plan.md", "") for folder in ("home", "work"))
    assert "home/Plan or work/Plan" in world.tess("add", "plan", "--", "x", code=1).stderr
    notes.add(ScriptedUser(1), "plan", "chosen")
    notes.add(ScriptedUser(), "work/plan", "named in full")
    notes.add(ScriptedUser(0, 1), "Plann", "misspelt")
    assert (first.read_text(), len(second.read_text().splitlines())) == ("", 3)


@pytest.mark.parametrize(
    ("before", "between", "end"),
    [
        (b"one\n", b"", b"\n"),
        (b"one\ntwo", b"\n", b"\n"),
        (b"\xef\xbb\xbfone\r\ntwo", b"\r\n", b"\r\n"),
        (b"caf\xe9 \r\n\r\n", b"", b"\r\n"),
        (b"", b"", b"\n"),
    ],
)
def test_an_append_keeps_every_byte_and_the_line_ends(world, vault, before, between, end):
    file = world.write(vault / "Kept.md", before)
    notes.add(ScriptedUser(), "kept", "né $HOME\nmore")
    assert re.fullmatch(
        re.escape(before + between) + STAMP + re.escape("né $HOME".encode() + end + b"  more" + end), file.read_bytes()
    )


def test_a_new_name_starts_a_note_in_the_inbox_and_never_extends_one_that_only_mentions_it(world, vault):
    assert world.json("add", "Rockets: a plan", "--", "first")["new"]
    assert world.json("add", "rockets", stdin="second")["path"] == str(vault / "hub/Inbox/Rockets: a plan.md")
    assert world.json("note", "rockets")["name"] == "Rockets: a plan"
    assert world.json("add", "log", "--", "a day")["path"] == str(vault / "hub/Log.md")


@pytest.mark.parametrize("name", ["../outside", "a/../../outside", "{home}/outside", "~/outside", "link/outside"])
def test_no_name_leads_out_of_the_vault(world, vault, name):
    outside = world.write("outside.md", "private")
    (vault / "hub/link").symlink_to(world.home)
    (vault / "outside.md").symlink_to(outside)
    for attempt in (notes.find, lambda user, name: notes.add(user, name, "x")):
        with pytest.raises(TessError):
            attempt(ScriptedUser(1), name.format(home=world.home))
    assert outside.read_text() == "private"


@pytest.mark.parametrize(
    "tags",
    [
        "tags: [person, x]",
        "tags: x, Person",
        "Tags:\n  - x\n  - person/client",
        "tags:\n- '#person'",
        "tags: #person #x",
        "title: Re: broken\ntag: contact",
    ],
)
def test_people_are_known_by_a_tag_in_any_usual_form_or_by_folder(world, vault, tags):
    world.write(vault / "Tagged.md", f"\ufeff---\n{tags}\ncreated: 2026-13-45\n---\n".replace("\n", "\r\n"))
    world.write(vault / "hub/People/Filed.md", "")
    world.write(vault / "Essay.md", "---\ntags: [personal]\n---\nOne person said so.")
    assert {page.path.rpartition("/")[2] for page in notes.of_kind("people")} == {"Filed.md", "Tagged.md"}
    assert len(notes.of_kind("companies")) == 3


@given(st.lists(st.sampled_from(["tags:", "title: ", "\n", "- ", "[", "'", "*a", "{", "? "]) | st.text()), st.text())
def test_any_front_matter_leaves_the_body_readable(pieces, body):
    assert front_matter.split(f"---\n{''.join(pieces)}\n---\n{body}").body.endswith(body)


def test_notes_are_added_to_and_asked_about_in_words(world, vault):
    world.tess("ask", "--yes", "add to the Acme note that the renewal is in March")
    assert (vault / "hub/Companies/Acme.md").read_text().endswith("— the renewal is in March\n")
    answer = world.tess("ask", "when is the Acme renewal?").stdout
    assert "in March" in answer
    assert world.json("resume") == []


def test_the_log_takes_words_or_standard_input_and_is_shown_without(world, vault):
    assert "tess log TEXT" in world.tess("log", code=1).stderr
    world.tess("log", "--", "picked", "--force", "Postgres")
    world.tess("log", "demo", "went", "well")
    world.tess("log", stdin="piped\n")
    lines = re.findall(STAMP + rb"(.*)", (vault / "hub/Log.md").read_bytes())
    assert lines == [b"picked --force Postgres", b"demo went well", b"piped"]
    assert "demo went well" in world.tess("log").stdout


def test_a_person_is_started_added_to_and_looked_up(world, vault):
    assert "tess person NAME -- TEXT" in world.tess("person", "Dentist", code=1).stderr
    assert world.json("person", "Dentist", "Downtown", "--", 'Open: "Mondays" #1')["new"]
    assert not world.json("person", "dentist downtown", "--", "moved")["new"]
    assert world.json("person", "Dentist", "--", "another one")["path"] == str(vault / "hub/People/Dentist.md")
    page = world.json("person", "Dentist", "Downtown")
    assert (page["description"], page["tags"], page["text"][-7:]) == ('Open: "Mondays" #1', ["person"], "— moved")
    assert notes.one_of(ScriptedUser(), "people", "downtown").name == "Dentist Downtown"
    assert not world.json("company", "Acme", "Labs", "--", "hiring")["new"]
    assert world.json("add", "Acme", "Labs", "--", "still hiring")["name"] == "Acme Labs"
    with pytest.raises(TessError, match="cannot name a note"):
        notes.describe(ScriptedUser(), "people", "../../outside", "x")


def test_the_hub_is_its_own_note_or_else_a_listing(world, vault):
    assert world.json("hub")["text"].split("\n") == ["Companies/Acme", "Companies/Acme Labs", "NOW"]
    world.write(vault / "hub/Hub.md", "Start here.")
    assert world.json("hub")["text"] == "Start here."


def test_reminders_are_the_unticked_boxes_outside_code(world, vault):
    boxes = "\ufeff- [ ] call back\n- [x] paid\n  * [ ] nested\n- [ ] \n```\n- [ ] sample\n```\n1. [ ] last"
    world.write(vault / "Plan.md", boxes.replace("\n", "\r\n"))
    world.write(vault / ".trash/Old.md", "- [ ] thrown away")
    assert [(one["text"], one["where"]) for one in world.json("reminders")] == [
        ("call back", "Plan"),
        ("nested", "Plan"),
        ("last", "Plan"),
    ]


def test_the_usual_vault_needs_no_setting(world):
    world.write("Documents/tess-vault/hub/NOW.md", "Found.")
    assert world.json("brief")["text"] == "Found."
