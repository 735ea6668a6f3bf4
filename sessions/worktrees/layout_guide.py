"""The AGENTS.md that explains a feature with several repositories to the agents that work in it."""

import re
from pathlib import Path

from ...base.files import read_text, write_text
from .feature import Feature, port_variable

_START, _END = "<!-- tess: layout -->", "<!-- tess: end -->"
# Claude Code and Gemini CLI read files of their own names, and both take imports.
_POINTERS = ("CLAUDE.md", "GEMINI.md")
_IMPORT = "@AGENTS.md\n"


def write(feature: Feature) -> None:
    """Write the marked block, and keep whatever else the file says."""
    if len(feature.worktrees) < 2:
        return
    file = feature.folder / "AGENTS.md"
    before, _, rest = (read_text(file) if file.exists() else "").partition(_START)
    after = rest.partition(_END)[2] or "\n"
    write_text(file, f"{before}{_START}\n{_layout(feature)}{_END}{after}")
    for pointer in (feature.folder / name for name in _POINTERS):
        if not pointer.exists():
            write_text(pointer, _IMPORT)


def is_untouched(path: Path) -> bool:
    """Whether a file beside the worktrees holds only what tess put there, or the Finder."""
    if re.fullmatch(r"\.(AGENTS|CLAUDE|GEMINI)\.md\.[0-9a-f]{8}", path.name):
        return True  # the draft of a write that was cut short
    if path.name == ".DS_Store" or (path.name.startswith(".") and path.name.endswith(".install.log")):
        return True
    if path.name not in ("AGENTS.md", *_POINTERS) or not path.is_file():
        return False
    text = path.read_text("utf-8", "replace")
    return text == _IMPORT or (text.startswith(_START) and text.endswith(f"{_END}\n"))


def _layout(feature: Feature) -> str:
    rows = "".join(
        f"| `{tree.repo}/` | `{tree.branch}` | {tree.port} (`${port_variable(tree)}`) |\n" for tree in feature.worktrees
    )
    return (
        f"# {feature.name}\n\n"
        "This folder is not a repository. Each folder below is a git worktree of a different one.\n\n"
        f"| folder | branch | port for its dev server |\n| --- | --- | --- |\n{rows}\n"
        "Run git, builds and tests inside the folder that you changed, and commit in each one separately. "
        "Follow each folder's own AGENTS.md. Stay on these branches, and never commit an env file.\n"
    )
