import json

import pytest

from tess.base.errors import TessError
from tess.sessions.previews import command
from tess.sessions.worktrees.feature import Worktree

PORT = '--port "$PORT"'


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


def found(world, files, within=""):
    for name, text in files.items():
        world.write(f"app/{name}", text)
    top = world.home / "app"
    return command.of(Worktree("app", top, top, "main"), top / within)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (package(dev="vite", start="node ."), f"npm run dev -- {PORT} --strictPort"),
        (package(dev="prisma generate && DEBUG=1 next dev -p 3000") | {"pnpm-lock.yaml": ""}, f"pnpm run dev {PORT}"),
        (package(dev="concurrently 'vite' 'node api'"), "npm run dev"),
        (package(dev="vite-node server.ts") | {"bun.lock": "", "Makefile": "dev:\n\tpip install"}, "bun run dev"),
        ({"package.json": '\ufeff{\r\n"scripts": {"start": "ng serve"}}\r\n'}, f"npm run start -- {PORT}"),
        (package(dev="vite") | {"artisan": ""}, f"php artisan serve {PORT}"),
        (package(dev="node .") | {"_config.yml": "theme: minima", "hugo.png": ""}, "npm run dev"),
        ({"_config.yml": "", "Gemfile": ""}, f"bundle exec jekyll serve {PORT}"),
        ({"manage.py": "", "uv.lock": ""}, 'uv run python manage.py runserver "$PORT"'),
        ({"app/main.py": "api = FastAPI()"}, f"python3 -m uvicorn app.main:api --reload {PORT}"),
        ({"Procfile": "worker: jobs\r\nweb: ./serve $PORT\r\n"}, "./serve $PORT"),
        ({"justfile": "dev:\n  cargo run"}, "just dev"),
        (package(test="jest"), ""),
        ({"package.json": '{"scripts": []}'}, ""),
    ],
)
def test_the_command_is_what_is_usual_for_such_a_project(world, files, expected):
    assert found(world, files) == expected


def test_in_a_monorepo_the_folder_of_the_session_comes_first(world):
    files = package(dev="turbo dev") | {"yarn.lock": "", "my web/package.json": package(dev="node .")["package.json"]}
    assert found(world, files, "my web/src") == "cd './my web' && yarn run dev"


def test_a_broken_package_file_is_named(world):
    with pytest.raises(TessError, match=r"package\.json is not valid JSON"):
        found(world, {"package.json": "{"})
