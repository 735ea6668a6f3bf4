"""Repositories as people really have them: with husky, git-crypt, LFS, submodules or a lock file."""

import json
import os

from tests.support.world import TOOLS

EXTRA = TOOLS / "tools/extra/bin"
FROM_DISK = ("-c", "protocol.file.allow=always")


def put_on_path(world, *programs):
    """Programs that only some tests want, such as a git that knows reftable."""
    folder = world.home / "bin"
    folder.mkdir(exist_ok=True)
    for program in programs:
        world.write(folder / program, f'#!/bin/sh\nexec {EXTRA / program} "$@"\n', 0o755)
    world.env["PATH"] = os.pathsep.join([str(folder), world.env["PATH"]])


def fake_program(world, name, script):
    put_on_path(world)
    world.write(f"bin/{name}", f"#!/bin/sh\n{script}\n", 0o755)


def commit_all(world, checkout, message="Work", push=True):
    world.git("add", "--all", cwd=checkout)
    world.git("commit", "-qm", message, cwd=checkout)
    if push:
        world.git("push", "-q", cwd=checkout)


def with_git_crypt(world):
    world.run("git-crypt", "init", cwd=world.repo)
    world.write(world.repo / ".gitattributes", "*.secret filter=git-crypt diff=git-crypt\n")
    world.write(world.repo / "keys.secret", "in the clear\n")
    commit_all(world, world.repo)


def with_lfs(world):
    world.git("lfs", "install", cwd=world.repo)
    world.git("lfs", "track", "*.bin")
    world.write(world.repo / "model.bin", b"weights\0" * 500)
    commit_all(world, world.repo)


def with_submodules(world):
    """`vendor/lib`, which has `inner`, and `unused`, which the main checkout leaves empty."""
    lib = world.make_repo("lib")
    world.git(*FROM_DISK, "submodule", "add", "-q", world.make_repo("inner"), cwd=lib)
    commit_all(world, lib)
    world.git(*FROM_DISK, "submodule", "add", "-q", world.home / "origins/lib.git", "vendor/lib", cwd=world.repo)
    world.git(*FROM_DISK, "submodule", "add", "-q", world.make_repo("unused"))
    world.git(*FROM_DISK, "submodule", "update", "-q", "--init", "--recursive")
    commit_all(world, world.repo)
    world.git("submodule", "deinit", "-q", "unused")


def with_npm_workspace(world):
    """The real npm installs it offline: one package from a tarball, and one of the workspace."""
    world.write("pad/package/package.json", '{"name": "pad", "version": "1.0.0"}')
    world.write("pad/package/index.js", "module.exports = 'pad'\n")
    world.run("tar", "czf", world.repo / "pad.tgz", "-C", world.home / "pad", "package")
    world.write(world.repo / "packages/lib/package.json", '{"name": "lib", "version": "1.0.0"}')
    world.write(world.repo / "packages/lib/index.js", "module.exports = 'main'\n")
    package = {"name": "app", "workspaces": ["packages/*"], "dependencies": {"pad": "file:pad.tgz"}}
    world.write(world.repo / "package.json", json.dumps(package))
    world.write(world.repo / ".gitignore", "node_modules\n")
    world.write(".npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n")
    world.run("npm", "install")
    commit_all(world, world.repo)
