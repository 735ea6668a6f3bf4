"""A marked block of tess's own in a file of the user's. Every byte outside it stays as it is."""

import re
from pathlib import Path

from .errors import TessError
from .files import write_text

MARKDOWN, HASH = "<!-- {} -->", "# {}"


def read(file: Path, name: str, comment: str = MARKDOWN) -> str | None:
    """The block's text, if the file has the block."""
    found = _find(file, _text(file), name, comment)
    return found[1].replace("\r\n", "\n").strip("\n") if found else None


def put(file: Path, name: str, text: str, comment: str = MARKDOWN) -> bool:
    """Add the block at the end, or renew it where it is. Whether the file changed."""
    old, (begin, end) = _text(file), _marks(name, comment)
    newline = "\r\n" if "\r\n" in old else "\n"
    block = f"{begin}\n{text.strip()}\n{end}\n".replace("\n", newline)
    if found := _find(file, old, name, comment):
        new = old[: found.start()] + block + old[found.end() :]
    else:
        new = old + newline * (0 if not old else 1 if old.endswith("\n") else 2) + block
    if new != old:
        write_text(file, new)
    return new != old


def cut(file: Path, pattern: str) -> Path | None:
    """Take out text that is not a block of tess's own. If there was any, returns a copy of the file as it was."""
    if (new := re.sub(pattern, "", old := _text(file))) == old:
        return None
    copy = back_up(file)
    write_text(file, new)
    return copy


def back_up(file: Path) -> Path:
    import shutil
    import time

    return Path(shutil.copy2(file, file.with_name(f"{file.name}.before-tess-{time.strftime('%Y%m%d%H%M%S')}")))


def holds(file: Path, pattern: str) -> bool:
    return bool(re.search(pattern, _text(file)))


def remove(file: Path, name: str, comment: str = MARKDOWN) -> bool:
    """Whether the block was there."""
    old = _text(file)
    if found := _find(file, old, name, comment):
        write_text(file, re.sub(r"(?<=\n)\r?\n\Z", "", old[: found.start()]) + old[found.end() :])
    return bool(found)


def _marks(name: str, comment: str) -> tuple[str, str]:
    return comment.format(f"begin {name}"), comment.format(f"end {name}")


def _find(file: Path, text: str, name: str, comment: str) -> re.Match[str] | None:
    begin, end = _marks(name, comment)
    found = re.search(rf"(?s){re.escape(begin)}(.*){re.escape(end)}[ \t]*(?:\r?\n)?", text)
    if not text.count(begin) == text.count(end) == bool(found):
        raise TessError(f'{file} needs one "{begin}" and then one "{end}", or neither; mend it by hand')
    return found


def _text(file: Path) -> str:
    content = file.read_bytes() if file.exists() else b""
    if b"\0" in content:
        raise TessError(f"{file} is not UTF-8 text; save it as UTF-8")
    return content.decode("utf-8", "surrogateescape")
