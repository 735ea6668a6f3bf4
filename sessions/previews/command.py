"""Finding the command that serves a project on $PORT."""

import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path

from ...base.files import read_text
from ...base.program import module_command
from ..worktrees.feature import Worktree
from ..worktrees.project_commands import Place, first_found

_SCRIPTS = ("dev", "develop", "start:dev", "serve", "start")
_PORT = '--port "$PORT"'
# These heed no PORT variable, or let a port in the script outrank it.
_PORT_FLAGS = {
    r"vite|react-router dev|remix vite:dev": f"{_PORT} --strictPort",
    r"(astro|nux[it]|next|wrangler|vitepress|storybook) dev|ng serve|webpack serve|webpack-dev-server|gatsby develop"
    r"|docusaurus start|vue-cli-service serve|parcel|expo start|http-server|eleventy": _PORT,
}
_BY_FILE = {
    "bin/dev": "bin/dev",
    "bin/rails": 'bin/rails server -p "$PORT"',
    "artisan": f"php artisan serve {_PORT}",
    "config/dev.exs": "mix phx.server",
    "hugo.*ml": f"hugo server {_PORT}",
    "_config.yml Gemfile": f"bundle exec jekyll serve {_PORT}",  # the first alone only styles a README on GitHub Pages
}
_PYTHON_APPS = {"FastAPI": "-m uvicorn {} --reload", "Flask": "-m flask --app {} run --reload"}
_PYTHON_FILES = ("main.py", "app.py", "server.py", "app/main.py", "app/__init__.py", "src/main.py")


def of(tree: Worktree, started_in: Path) -> str:
    """A line for a shell, or nothing. The folder that the session was started in comes first."""
    return first_found(tree, started_in, _usual, nearest_first=True)


def _usual(place: Place) -> str:
    """A Rails or Laravel app has a package.json too, which serves only its assets."""
    finders: tuple[Callable[[Place], str], ...] = (_task_runner, _by_file, _django, _node, _procfile, _python, _static)
    return next(filter(None, (finder(place) for finder in finders)), "")


def _task_runner(place: Place) -> str:
    """`make dev` often only installs the tools, so a package's own script outranks it."""
    return "" if _node(place) else place.task("serve") or place.task("dev")


def _by_file(place: Place) -> str:
    def has(patterns: str) -> bool:
        return all(any(place.folder.glob(pattern)) for pattern in patterns.split())

    return next((command for patterns, command in _BY_FILE.items() if has(patterns)), "")


def _django(place: Place) -> str:
    return f'{_interpreter(place)} manage.py runserver "$PORT"' if (place.folder / "manage.py").is_file() else ""


def _node(place: Place) -> str:
    scripts = place.node_scripts("add a run_dev hook")
    if not (name := next((name for name in _SCRIPTS if scripts.get(name)), "")):
        return ""
    last = re.split(r"&&|\|\||;", str(scripts[name]))[-1]  # which is what gets added arguments
    runs = r"\s*(cross-env\s+|npx\s+)?(\w+=\S*\s+)*"
    flags = next((flags for tool, flags in _PORT_FLAGS.items() if re.match(rf"{runs}({tool})(\s|$)", last)), "")
    manager = place.node_manager.split()[0]
    return " ".join(filter(None, (manager, "run", name, "--" * bool(flags and manager == "npm"), flags)))


def _procfile(place: Place) -> str:
    texts = (read_text(file) for name in ("Procfile.dev", "Procfile") if (file := place.folder / name).is_file())
    return next((found[1].strip() for text in texts if (found := re.search(r"(?m)^web:[ \t]*(\S.*)", text))), "")


def _python(place: Place) -> str:
    if (place.folder / "mkdocs.yml").is_file():
        return f'{_interpreter(place)} -m mkdocs serve --dev-addr "127.0.0.1:$PORT"'
    for name in (name for name in _PYTHON_FILES if (place.folder / name).is_file()):
        if found := re.search(r"(?m)^(\w+)(?::.*)? = (FastAPI|Flask)\(", (place.folder / name).read_text("latin-1")):
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            return f"{_interpreter(place)} {_PYTHON_APPS[found[2]].format(f'{module}:{found[1]}')} {_PORT}"
    return ""


def _static(place: Place) -> str:
    folder = next((name for name in ("public", ".") if (place.folder / name / "index.html").is_file()), "")
    return folder and shlex.join([*module_command(f"{__package__}.static"), folder])


def _interpreter(place: Place) -> str:
    if place.python_runner:
        return f"{place.python_runner} python"
    own = (folder / "bin/python" for folder in place.environments)
    return shlex.quote(str(next(filter(os.path.exists, own), "python3")))
