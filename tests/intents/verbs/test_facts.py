"""Questions about the work get facts."""

from contextlib import suppress
from pathlib import Path

from tess.base.errors import TessError
from tests.support.features import land_on_origin, run


def answer(world, question):
    user = run(world, "answer", question)
    assert user.data["sources"] == [], question
    return user.shown


def test_files_tests_conflicts_links_and_what_ended_are_answered_exactly(world):
    world.use_github()
    world.env["TESS_TEST_CMD"] = 'test ! -e broken || { echo "the file broken exists"; exit 1; }'
    trees = {}
    for name in ("cache", "pager"):
        world.tess("terminal", name, cwd=world.repo)
        trees[name] = Path(world.tess("path", name).stdout.strip())
        world.commit(trees[name], "orders.py", f"{name} = 1\n")
    world.commit(trees["cache"], "cache.py", "x = 1\n")
    world.commit(trees["pager"], "broken", "x")

    assert "+x = 1" in run(world, "diff", "cache").shown
    assert "+x = 1" not in world.tess("diff", "cache").stdout
    assert answer(world, "who touched cache.py?").strip() == "cache changed cache.py."
    assert "pager changed orders.py" in answer(world, "which session edited the orders file")
    assert "not been changed by cache or pager" in answer(world, "did anyone change src/app.py")
    assert "cache and pager both change orders.py" in answer(world, "what conflicts?")
    assert "pager is untested" in answer(world, "did the tests pass on pager?")
    with suppress(TessError):
        run(world, "test", "pager")
    assert "the file broken exists" in answer(world, "why did pager's tests fail?")
    ready = answer(world, "what's ready for review?")
    assert "cache is ready" in ready and "pager" not in ready
    assert "pager is not ready for review" in answer(world, "is pager ready for review?")
    assert "orders.c has not been changed" in answer(world, "who touched orders.c?")

    assert "No pull request was shipped" in answer(world, "what shipped today?")
    run(world, "ship", "cache")
    assert "/pull/1" in answer(world, "what is the link of cache's pull request?")
    land_on_origin(world, "orders.py", "theirs = 1\n")
    world.git("fetch", "-q", cwd=world.repo)
    assert "pager conflicts with main in orders.py" in answer(world, "does pager conflict with main?")
    run(world, "done", "cache")
    assert "Shipped: cache (#1" in answer(world, "what shipped today?")
    assert "Torn down: cache." in answer(world, "what did I tear down today?")
    assert "Nothing was torn down" in answer(world, "what was torn down yesterday?")
