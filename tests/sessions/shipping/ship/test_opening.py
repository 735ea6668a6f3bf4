"""Where `ship` pushes, and the pull request that it opens."""
# ruff: noqa: F811

import shutil

import pytest

from tess.base.errors import TessError
from tests.support.agents import stand_in
from tests.support.features import Agreeable, branches, land_on_origin, new, run
from tests.support.shipping import as_reviewer, files, hub, shipped, tree  # noqa: F401
from tests.support.user import ScriptedUser


@pytest.mark.parametrize(
    ("base", "push", "settings"),
    [
        ("upstream", "origin", {"branch.main.remote": "upstream"}),
        ("upstream", "origin", {"remote.upstream.gh-resolved": "base"}),
        ("origin", "mine", {"remote.pushDefault": "mine"}),
    ],
)
def test_a_fork_ships_to_where_gits_configuration_says(world, hub, base, push, settings):
    world.git("clone", "-q", "--bare", world.origin, fork := world.home / "origins/fork.git")
    world.on_github("dev/app", fork, world.repo, push)
    world.git("remote", "add", "upstream", "http://github.localhost/acme/app.git")
    for name, value in settings.items():
        world.git("config", name, value)
    land_on_origin(world, "theirs.txt", "x")
    world.git("fetch", "-q", "--all")
    world.commit(tree := new(world), "cache.py", "x = 1\n", "Cache the orders")
    assert (tree / "theirs.txt").exists()
    assert "1 commit, 1 file" in run(world, "diff", "fix").shown
    assert f"to {push}/fix" in run(world, "ship", "fix").shown
    assert [(given["repositoryId"], given["headRefName"]) for given in world.github.inputs("PullRequestCreate")] == [
        ("acme/app", "dev:fix")
    ]
    assert (branches(world, world.origin), branches(world, fork)) == (["main"], ["fix", "main"])
    world.git("pull", "--ff-only", cwd=tree)
    assert run(world, "ship", "fix", "--merge", "--done").data["torn_down"]["holds"] == []


def test_a_local_main_that_tracks_another_name_ships_into_that(world, hub):
    world.git("branch", "-m", "main", "trunk", cwd=world.origin)
    world.git("fetch", "-q", "--prune")
    world.git("branch", "-u", "origin/trunk", "main")
    world.commit(new(world), "a.txt", "x")
    assert shipped(world, hub).base == "trunk"


def test_an_unpushed_commit_of_the_local_base_is_shown_and_left_out(world, hub):
    world.commit(world.repo, "private.txt", "x", "My experiment")
    trees = {name: new(world, name) for name in ("apart", "wanted", "tangled")}
    for name, path in trees.items():
        world.commit(path, "private.txt" if name == "tangled" else f"{name}.txt", "y")
    assert '1 commit of your local main that origin lacks: "My experiment"' in run(world, "diff", "apart").shown
    assert "leaving out 1 commit" in world.tess("ship", "apart", "--merge", "--yes").stdout
    assert files(world) == ["README.md", "apart.txt"]
    assert "cannot be parted" in world.tess("ship", "tangled", "--yes", code=1).stderr
    assert "My experiment" in run(world, "ship", "wanted", user=ScriptedUser(True, True)).asked[1]
    assert "private.txt" in files(world, "wanted")
    assert "tangled" not in branches(world, world.origin)
    assert (world.repo / "private.txt").read_text() == "x"


def test_flags_and_the_template_make_the_pull_request(world, hub, tree):
    land_on_origin(world, "docs/Pull_Request_Template.md", "\ufeff## Checklist\r\n- [ ] Signed the CLA\r\n")
    pull = shipped(world, hub, "--draft", "--title", "@a $(title)", "--reviewer", "@maintainer, acme/core")
    assert (pull.draft, pull.title, pull.asked) == (True, "@a $(title)", ["maintainer", "core"])
    assert pull.body.endswith("## Checklist\n- [ ] Signed the CLA\n")
    pull.body = "Edited by hand"
    shipped(world, hub, "--ready", "--title", "Better")
    assert (pull.draft, pull.title, pull.body) == (False, "Better", "Edited by hand")
    with pytest.raises(TessError, match=r"is open, but no review was requested.*only be requested from collab"):
        run(world, "ship", "fix", "--reviewer", "nobody")
    for flags in (["--draft", "--merge"], ["--reviewer", "a b"], ["--title", "x" * 300]):
        with pytest.raises(TessError, match=r"contradict|not a reviewer|one line"):
            run(world, "ship", "fix", *flags)


def test_a_message_that_a_hook_refuses_can_be_given_or_edited(world, hub, tree):
    world.write(
        world.repo / ".git/hooks/commit-msg", '#!/bin/sh\ngrep -q ^feat: "$1" || { echo use feat; exit 1; }\n', 0o755
    )
    world.write(tree / "a.txt", "x")
    with pytest.raises(TessError, match=r"use feat.*--message"):
        run(world, "ship", "fix")
    run(world, "ship", "fix", "--message", "feat: a")

    class Editor(ScriptedUser):
        def hand_over(self, command, env=None, cwd=None):
            return world.run(*command).returncode

    world.env["GIT_EDITOR"] = "perl -0pi -e s/^/feat:/"
    for name, answers in {"b": (True, True, True), "c": (True, False, True)}.items():
        world.write(tree / name, "x")
        run(world, "ship", "fix", user=Editor(*answers))
    subjects = world.git("log", "-3", "--format=%s", "fix", cwd=world.origin).split("\n")
    assert subjects == ["feat:Update c", "feat:Update b", "feat: a"]


def test_another_host_gets_the_push_and_its_own_link_is_given(world):
    link = "https://git.example/acme/app/-/merge_requests/new?merge_request%5Bsource_branch%5D=fix"
    world.write(
        world.origin / "hooks/post-receive", f"#!/bin/sh\necho 'See https://git.example/news'; echo '  {link}'\n", 0o755
    )
    world.git("config", f"url.{world.origin}.insteadOf", "git@git.example:acme/app.git")
    world.git("remote", "set-url", "origin", "git@git.example:acme/app.git")
    world.commit(tree := new(world), "a.txt", "x")
    with pytest.raises(TessError, match="--merge needs GitHub"):
        run(world, "ship", "fix", "--merge")
    assert branches(world, world.origin) == ["main"]
    for _ in range(2):
        user = run(world, "ship", "fix", user=Agreeable())
        assert (link in user.shown, "gh " in user.shown, user.data["repos"][0]["url"]) == (True, False, link)
    assert "is pushed" in user.result.spoken
    as_reviewer(world, "fix", "commit -q --allow-empty -m Theirs")
    world.git("pull", "-q", "--ff-only", cwd=tree)


def test_no_title_is_on_a_command_line(world, hub, tree):
    real = shutil.which("gh", path=world.env["PATH"])
    stand_in(world, "gh", f'#!/bin/sh\necho "$@" >> {world.home}/gh.log\nexec {real} "$@"\n')
    for title in ("Secret plan", "Secret café"):
        assert shipped(world, hub, "--title", title).title == title
    assert "Secret" not in (world.home / "gh.log").read_text()
