from tess.intents.names import resolve
from tess.sessions.fleet import snapshot
from tess.sessions.store import records


def test_a_stored_role_reaches_the_row_that_words_are_matched_to(world):
    records.add(records.Record("a1", "bob", "claude", dir=str(world.home), options=records.Options(role="review")))
    assert resolve.resolve("the reviewer", snapshot.take()).names == ("bob",)
