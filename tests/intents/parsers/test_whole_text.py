import pytest

from tess.base.words import split_pieces
from tess.intents.parsers.tagger import whole_text
from tess.intents.parsers.tagger.decoding import Reading
from tess.intents.parsers.tagger.tags import CARRIER, TEXT
from tess.intents.plan.clause import SURE, Clause


def reading(text, verb, held):
    words, start = split_pieces(text), text.index(held)
    roles = [TEXT if start <= word.start < start + len(held) else CARRIER for word in words]
    return Reading(Clause(verb, slots={TEXT: held}, confidence=1, said=text), words, roles, (), 1.0)


@pytest.mark.parametrize("verb", ["spawn", "todo_add"])
def test_a_list_after_a_colon_is_offered_item_by_item(verb):
    text, items = "add these two: bump node and email legal", ["bump node", "email legal"]
    found = [reading(text, verb, item) for item in items]
    clauses = whole_text.clauses(
        text, found, lambda alone: [reading(alone, verb, whole_text.STAND_IN)], lambda _: False
    )
    assert [(each.slots[TEXT], each.confidence < SURE) for each in clauses] == [(item, True) for item in items]
