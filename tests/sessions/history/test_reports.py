"""What counts as a session's last words."""

from tess.sessions.history import reports
from tess.sessions.store import records
from tests.support.world import until


def test_a_screen_stands_for_the_words_only_of_what_has_no_hooks(world):
    world.cwd = world.repo
    world.tess("terminal", "job", "--", "echo the logo; sleep 60")
    until(lambda: "the logo" in "".join(reports.last_messages(records.get("job"))))
    before_its_first_hook = records.get("job")._replace(agent="codex")
    assert reports.last_messages(before_its_first_hook) == []
