import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.base.errors import TessError
from tess.sessions.launch import workplace
from tess.sessions.worktrees import feature, repos
from tests.support.features import Agreeable, branches, land_on_origin, new, run, worktrees


def nothing_is_left(world, *sources):
    assert not list(world.home.glob("worktrees/fix"))
    assert feature.names() == []
    for source in sources or [world.repo]:
        assert worktrees(world, source) == []
        assert "fix" not in branches(world, source)
    assert run(world, "recover").data == []


def test_a_feature_is_a_worktree_on_its_own_branch_and_changes_no_setting(world):
    config = (world.repo / ".git/config").read_text()
    folder = new(world)
    assert folder == world.home / "worktrees/fix/app"
    assert (folder / "README.md").exists()
    assert world.git("status", "--porcelain", "--branch", cwd=folder) == "## fix"
    assert (world.repo / ".git/config").read_text() == config
    assert world.tess("path", "fix").stdout == f"{folder}\n"
    assert world.json("ls") == [{"name": "fix", "dir": str(folder), "repos": ["app"], "sessions": []}]
    assert "already at" in run(world, "new", "fix").shown


def test_a_repo_with_no_commit_is_a_plain_error(world):
    world.git("init", "-q", world.home / "empty")
    failed = world.tess("new", "fix", cwd=world.home / "empty", code=1)
    assert "has no commit yet" in failed.stderr
    nothing_is_left(world, world.home / "empty")


@pytest.mark.parametrize("default", ["master", "trunk", "release/2"])
def test_any_default_branch_works_without_a_setting(world, default):
    repo = world.make_repo("other", default)
    if "/" not in default:
        world.git("switch", "-q", "-c", "side", cwd=repo)
        world.commit(repo, "side.txt", "not for the feature")
    [tree] = run(world, "new", "fix", cwd=repo).data["worktrees"]
    assert tree["base"] == default
    assert not (world.home / "worktrees/fix/other/side.txt").exists()


@pytest.mark.parametrize("bare", ["site.git", "site/.bare"])
def test_a_bare_repo_with_sibling_worktrees_works_from_either(world, bare):
    source, bare = world.make_repo("seed", "stable"), world.home / bare
    world.git("clone", "-q", "--bare", source, bare)
    if bare.name == ".bare":
        world.write("site/.git", "gitdir: ./.bare\n")
    sibling = bare.parent / "stable"
    world.git("worktree", "add", "-q", sibling, "stable", cwd=bare)
    world.write(sibling / ".env", "KEY=1")
    for name, cwd in (("one", sibling), ("two", bare)):
        run(world, "new", name, cwd=cwd)
        assert (world.home / "worktrees" / name / "site/.env").read_text() == "KEY=1"
        run(world, "done", name)
    assert branches(world, bare) == ["stable"]


def test_a_branch_that_is_checked_out_elsewhere_says_where(world):
    leftover = world.home / "left over"
    world.git("worktree", "add", "-q", "-b", "fix", leftover, cwd=world.repo)
    with pytest.raises(TessError, match=f"checked out at {leftover}"):
        new(world)
    shutil.rmtree(leftover)
    with pytest.raises(TessError, match=f"checked out at {leftover}.*prune"):
        new(world)
    assert feature.names() == []


def test_it_starts_from_the_newer_of_local_and_remote_main(world):
    assert world.repo
    land_on_origin(world, "theirs.txt", "x")
    world.git("fetch", "-q")
    assert (new(world, "one") / "theirs.txt").exists()
    world.git("merge", "-q", "origin/main")
    world.commit(world.repo, "mine.txt", "x")
    assert (new(world, "two") / "mine.txt").exists()


def test_a_base_or_an_existing_branch_is_honoured(world):
    world.git("switch", "-q", "-c", "release", cwd=world.repo)
    world.commit(world.repo, "release.txt", "x")
    world.git("push", "-q", "origin", "release:pushed")
    world.git("switch", "-q", "main")
    assert (new(world, "fix", "--base", "release") / "release.txt").exists()
    assert run(world, "diff", "fix").data[0]["files"] == []
    made = run(world, "new", "pushed")
    assert "carries on from the remote's branch pushed" in made.shown
    assert (world.home / "worktrees/pushed/app/release.txt").exists()
    assert (new(world, "release") / "release.txt").exists()
    with pytest.raises(TessError, match="did you mean release"):
        new(world, "other", "--base", "relaese")


def test_env_files_are_copied_at_any_depth_except_samples_and_dependencies(world):
    wanted = [".env", ".env.local", "apps/my web/.env.production"]
    unwanted = [".env.example", ".env.local.sample", "node_modules/x/.env", "web/dist/.env", ".venv/.env", ".envrc"]
    world.commit(world.repo, ".gitignore", ".env\napps/\n")
    for path in wanted + unwanted:
        world.write(world.repo / path, "KEY=1", 0o600)
    folder = new(world)
    assert sorted(str(path.relative_to(folder)) for path in folder.rglob(".env*")) == wanted
    assert (folder / ".env").stat().st_mode & 0o777 == 0o600
    assert run(world, "diff", "fix").data[0]["files"] == []

    for path in (".env", ".env.local", ".env.new"):
        world.write(world.repo / path, "KEY=2")
    world.write(folder / ".env.local", "edited here")
    user = run(world, "env", "fix", user=Agreeable(False))
    assert ".env.local" in user.asked[0]
    assert [(folder / path).read_text() for path in (".env", ".env.local", ".env.new")] == [
        "KEY=2",
        "edited here",
        "KEY=2",
    ]


def test_one_feature_spans_repos_and_clones_the_missing_one(world):
    world.make_repo("api")
    world.git("clone", "-q", world.make_repo("web"), world.home / "worktrees/repos/web")
    world.write(".config/tess/config", 'TESS_REPOS="web"\nTESS_REPOS_ALL="api web"\nTESS_GIT_REMOTE=$HOME/origins\n')
    assert repos.names() == ["api", "web"]
    assert run(world, "new", "plain").data["dir"] == str(world.home / "worktrees/plain/web")
    made = run(world, "new", "fix", "--all").data
    root = world.home / "worktrees/fix"
    assert made["dir"] == str(root)
    assert (world.home / "worktrees/repos/api/.git").is_dir()
    assert "`api/`" in (root / "AGENTS.md").read_text()
    assert run(world, "path", "fix", "api").data == str(root / "api")
    world.write(root / "api/new.txt", "x\n")
    assert [(row["repo"], row["uncommitted"]) for row in run(world, "wt", "fix").data] == [("api", 1), ("web", 0)]
    assert [len(found["files"]) for found in run(world, "diff", "fix").data] == [1, 0]
    assert run(world, "new", "api", "plain").data["dir"] == str(world.home / "worktrees/plain")
    with pytest.raises(TessError, match='no repo "apo"'):
        run(world, "new", "other", "--repo", "web,apo")
    assert run(world, "rm", "fix").data["holds"] == ["1 untracked file in api"]
    assert feature.names() == ["plain"]


def test_a_failure_in_the_second_repo_leaves_no_half_made_feature(world):
    api = world.make_repo("api")
    world.git("branch", "fix/old", cwd=api)
    with pytest.raises(TessError, match="fix/old"):
        new(world, "fix", "--repo", f"app,{api}")
    nothing_is_left(world, world.repo, api)


def test_a_feature_of_another_repo_is_not_joined_by_accident(world):
    new(world)
    with pytest.raises(TessError, match="fix is a feature of app"):
        run(world, "new", "fix", cwd=world.make_repo("api"))


def test_a_folder_in_the_way_is_left_alone(world):
    mine = world.write("worktrees/fix/notes.txt", "mine")
    with pytest.raises(TessError, match="in the way"):
        new(world)
    assert mine.read_text() == "mine"
    with pytest.raises(TessError, match="source repositories"):
        new(world, "repos")


def test_worktrees_of_the_earlier_tess_work_unchanged(world):
    old = world.home / "worktrees/old/app"
    world.git("worktree", "add", "-q", "-b", "old", old, cwd=world.repo)
    world.commit(old, "a.txt", "a\n", "Old work")
    assert [each["name"] for each in run(world, "ls").data] == ["old"]
    assert run(world, "diff", "old").data[0]["commits"] == ["Old work"]
    with workplace.for_session(Agreeable(), "joiner", "old", cwd=world.repo) as joined:
        assert (joined.dir, bool(joined.port)) == (old, True)
    run(world, "merge", "old", "--done")
    assert not old.exists()
    assert branches(world) == ["main", "old"]


def test_ten_are_made_side_by_side_each_with_a_free_port(world, monkeypatch):
    def start(number):
        with workplace.for_session(Agreeable(), f"s{number}", f"f{number % 10}", cwd=repo) as made:
            assert (made.dir / "README.md").exists()
            return int(made.environment()["PORT"])

    repo = world.repo
    with socket.create_server(("127.0.0.1", 0)) as busy, ThreadPoolExecutor(12) as pool:
        taken = busy.getsockname()[1]
        monkeypatch.setenv("TESS_FIRST_PORT", str(taken))
        ports = set(pool.map(start, range(12)))
    assert len(ports) == len(worktrees(world)) == 10
    assert taken not in ports


def test_a_failed_launch_removes_what_it_made_but_never_work(world):
    def fail(work=False):
        with pytest.raises(KeyboardInterrupt), workplace.for_session(Agreeable(), "s", "fix", cwd=world.repo) as made:
            if work:
                world.write(made.dir / "work.txt", "work")
            raise KeyboardInterrupt

    world.write(world.repo / ".env", "KEY=1")
    fail()
    nothing_is_left(world)
    assert run(world, "clean").data["kept"] == []
    fail(work=True)
    run(world, "reopen", "fix")
    fail()
    assert (world.home / "worktrees/fix/app/work.txt").read_text() == "work"


def test_an_outer_git_environment_is_ignored(world):
    other = world.make_repo("other")
    world.env |= {"GIT_DIR": str(other / ".git"), "GIT_INDEX_FILE": str(other / ".git/index")} if world.repo else {}
    new(world)
    del world.env["GIT_DIR"], world.env["GIT_INDEX_FILE"]
    assert (len(worktrees(world)), worktrees(world, other)) == (1, [])


@given(st.text("aA1é._-/ @{lock", max_size=7) | st.sampled_from(["HEAD", "a.lock", "a..b", "a.", "a\n"]))
def test_every_accepted_name_is_a_legal_branch(world, name):
    if feature.is_name(name):
        assert "/" not in name
        world.git("check-ref-format", "--branch", name)


def test_a_name_that_tess_makes_up_is_no_branch_of_anybody_elses(world):
    world.git("branch", "flaky-login", cwd=world.repo)
    world.git("push", "-q", "origin", "main:flaky-retry", "main:terminal-first")
    [plan] = run(world, "terminal", "--dry-run", "--", "flaky login retry").data
    assert plan["branch"] == "login-retry"
    assert run(world, "ritual", "terminal-first", "--dry-run").data[0]["branch"] == "terminal-first-2"


def test_a_plan_allows_for_a_sibling_that_makes_the_feature_meanwhile(world, monkeypatch):
    choose = repos.choose

    def overtaken(*given):
        monkeypatch.setattr(repos, "choose", choose)
        new(world)
        return choose(*given)

    monkeypatch.setattr(repos, "choose", overtaken)
    assert workplace.plan("fix", cwd=world.repo).dir == world.home / "worktrees/fix/app"
