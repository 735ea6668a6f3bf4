"""Running the worktree verbs in the test's own process, and looking at what they did."""

import json
import os
from pathlib import Path

from tess.base.user import OFFER
from tess.intents import dispatch
from tess.intents.table import command_line
from tests.support.user import ScriptedUser, text_of

ODD_GITCONFIG = """
[color]
ui = always
diff = always
status = always
[status]
showUntrackedFiles = no
relativePaths = true
branch = true
[diff]
noprefix = true
external = false
renames = false
ignoreSubmodules = all
context = 0
orderFile = /nonexistent
autoRefreshIndex = false
[core]
ignoreStat = true
splitIndex = true
quotePath = true
editor = false
pager = false
abbrev = 12
[log]
showSignature = true
decorate = full
[format]
pretty = oneline
[branch]
autoSetupMerge = always
autoSetupRebase = always
[push]
default = matching
followTags = true
[merge]
ff = false
autoStash = true
verifySignatures = true
[commit]
cleanup = strip
verbose = true
[clone]
defaultRemoteName = elsewhere
[fetch]
prune = true
[safe]
bareRepository = explicit
[submodule]
recurse = true
"""


class Agreeable(ScriptedUser):
    """Says yes to whatever the script leaves open, as `--yes` does."""

    def confirm(self, question, flag="--yes"):
        return flag != OFFER and super().confirm(question, flag)

    def _answer(self, question):
        self.answers = self.answers or [True]
        return super()._answer(question)


def run(world, *words, user=None, cwd=None):
    """Run a command. The user that it returns has all that was `shown`, and the `result`."""
    user, outside = user or Agreeable(), dict(os.environ)
    os.environ.update(world.env)
    os.chdir(cwd or world.cwd)
    try:
        user.result = dispatch.command(user, *command_line.read(list(map(str, words))))
    finally:
        os.chdir(world.home)
        os.environ.clear()
        os.environ.update(outside)
    user.shown += text_of(user.result.screen)
    user.data = json.loads(user.result.json())
    return user


def new(world, name="fix", *flags):
    """Make a feature of the usual repository, and return where an agent would run."""
    return Path(run(world, "new", name, *flags, cwd=world.repo).data["dir"])


def contents(folder):
    """Every file, link and folder with its mode, except git's own."""
    return {
        str(path.relative_to(folder)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in folder.rglob("*")
        if ".git" not in path.relative_to(folder).parts
    }


def worktrees(world, repo=None):
    listed = world.git("worktree", "list", "--porcelain", cwd=repo or world.repo).splitlines()
    return [Path(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree ")][1:]


def branches(world, repo=None):
    return world.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", cwd=repo or world.repo).split()


def land_on_origin(world, path, text):
    """Somebody else pushes a commit to main."""
    other = world.home / "colleague"
    if not other.exists():
        world.git("clone", "-q", "-o", "origin", world.origin, other)
    world.git("pull", "-q", "--ff-only", "--no-verify-signatures", cwd=other)
    world.commit(other, path, text, "Somebody else's work")
    world.git("push", "-q", "origin", "main", cwd=other)


def github_calls(world, operation):
    return world.github.inputs(operation)
