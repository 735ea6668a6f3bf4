from concurrent.futures import ThreadPoolExecutor

import pytest

from tess.base import database
from tess.base.errors import TessError


@pytest.fixture
def reopen(world):
    """Run a statement on a new connection, as a later process would."""
    migrations = world.write("migrations/001_start.sql", "CREATE TABLE note (text); INSERT INTO note VALUES ('kept');")

    def query(statement):
        def work():
            return [tuple(row) for row in database.connect(world.home / "s/x.db", migrations.parent).execute(statement)]

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()

    return query


def test_many_first_opens_migrate_once_into_a_private_file(world, reopen):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(reopen, ["SELECT * FROM note"] * 8)) == [[("kept",)]] * 8
    assert (world.home / "s/x.db").stat().st_mode & 0o077 == 0


def test_a_migration_applies_whole_or_not_at_all(world, reopen):
    reopen("SELECT 1")
    world.write("migrations/002_more.sql", "DELETE FROM note; SELECT * FROM missing;")
    with pytest.raises(TessError):
        reopen("SELECT 1")
    world.write("migrations/002_more.sql", "ALTER TABLE note ADD age DEFAULT 1;")
    assert reopen("SELECT * FROM note") == [("kept", 1)]


def test_a_store_from_a_newer_tess_is_left_alone(reopen):
    reopen("PRAGMA user_version = 99")
    with pytest.raises(TessError, match="newer tess"):
        reopen("SELECT 1")


def test_a_damaged_store_is_named_and_kept(world, reopen):
    file = world.write("s/x.db", "not a database" * 100)
    with pytest.raises(TessError, match="is damaged"):
        reopen("SELECT 1")
    assert file.read_text() == "not a database" * 100
