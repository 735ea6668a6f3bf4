"""Reading an agent's screen by rules, which are data that its adapter holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...state import State

if TYPE_CHECKING:
    from ...store.records import Record
    from ...system.tmux import Pane
import re

Shows = Literal["approval", "question", "trust", "menu", "working", "idle"]
# error: a request to the model failed. refusal: a hook refused a prompt. view: Esc leads from it back to the box.
# command: its first group is a shell command that waits for a yes.
Means = Literal["", "command", "error", "refusal", "view", "sign-in", "limit"]
MENU_LINES = 14
CRAMPED = (60, 18)  # columns and lines, below which agents leave parts of their screens out
CURSORS = "❯›>●▶"
_NUMBERED = rf"[\s│┃]*([{CURSORS}])?\s*(\d{{1,2}})[.)]\s+(.*?)[\s│]*"
_GREY = r"90|38;5;(?:24\d|102|145)|38;2;(1[0-8]\d);\1;\1"
_STYLE = r"\x1b\[([0-9;:]*)m"


class Rule(NamedTuple):
    """Patterns see the screen without its blank lines, and `^` and `$` match at each line."""

    shows: Shows
    cue: str  # must be in the last `lines` lines
    lines: int = 1
    says: str = ""  # the detail; \1 is a group of `body`, or else of `cue`
    top: str = ""  # a dialog runs from the last match of this to the line of the cue
    body: str = ""  # must be in the dialog
    options: tuple[str, ...] = ()  # for a dialog that has no list
    means: Means = ""

    @property
    def state(self) -> State:
        return State(self.shows) if self.shows in ("working", "idle") else State.BLOCKED


class Dialog(NamedTuple):
    kind: Shows
    text: str
    options: tuple[str, ...] = ()
    selected: int | None = None
    folded: bool = False  # its options cannot be picked until `Keyboard.unfold` is pressed


class Match(NamedTuple):
    rule: Rule
    detail: str
    dialog: Dialog | None
    command: str = ""


# Menus that no adapter knows. They count only where no message box shows, so a reply's wording cannot match.
ANY_MENU = (
    Rule("menu", r"(?i)(?:\b(?:press )?enter (?:to )?(?:confirm|continue|select)|\besc to \w+|[(\[]y/n[)\]]).*\Z"),
    Rule("menu", r"\Z", body=rf"^[\s│┃]*[{CURSORS}] *\d[.)] .+(?:\n.*){{1,8}}\Z"),
)


def is_cramped(pane: Pane) -> bool:
    return 0 < pane.width < CRAMPED[0] or 0 < pane.height < CRAMPED[1]


def match(rules: Sequence[Rule], text: str) -> Match | None:
    """The first rule that fits."""
    lines = compact(text)
    for rule in rules:
        tail = "\n".join(lines[-rule.lines :])
        if not (cue := re.search(rule.cue, tail, re.MULTILINE)):
            continue
        if rule.state is not State.BLOCKED:
            return Match(rule, " ".join(cue.expand(rule.says).split()), None)
        below = tail.count("\n", cue.start())
        shown = _dialog_text(rule, lines[: len(lines) - below])
        if found := re.search(rule.body, shown, re.MULTILINE) if rule.body else cue:
            asked = Dialog(rule.shows, shown, rule.options) if rule.options else dialog(rule.shows, shown)
            command = "".join(found.groups("")[:1]) if rule.means == "command" else ""
            return Match(rule, " ".join(found.expand(rule.says).split()), asked, command)
    return None


def dialog(kind: Shows, text: str) -> Dialog:
    lines = compact(text)
    return Dialog(kind, text, *(_numbered(lines) or _unnumbered(lines)))


def descriptions(shown: Dialog) -> list[str]:
    """For each option, the words that stand indented below it."""
    found: list[str] = []
    column = None
    for line in compact(shown.text):
        if (option := re.fullmatch(_NUMBERED, line)) and int(option[2]) in (1, len(found) + 1):
            found, column = [*found[: int(option[2]) - 1], ""], option.start(3)
        elif column and not line[:column].strip(" │┃"):
            found[-1] = gist(f"{found[-1]} {line}")
        else:
            column = None
    return found if len(found) == len(shown.options) else [""] * len(shown.options)


def bottom(text: str) -> str:
    return "\n".join(compact(text)[-MENU_LINES:])


def compact(text: str) -> list[str]:
    return [line for line in map(str.rstrip, text.split("\n")) if line]


def gist(text: str) -> str:
    """A piece of screen as one line, without its frames."""
    return " ".join(re.sub(r"[─-▟]+", " ", text).split())


def squeezed(text: str) -> str:
    """What stays the same when text is wrapped or framed anew, or a menu's cursor moves."""
    return re.sub(rf"[\s─-▟{CURSORS}]+", "", text)


def unstyled(text: str) -> str:
    return re.sub(rf"{_STYLE}|\x1b\][^\x1b\x07]*(?:\x07|\x1b\\)|[\x0e\x0f]", "", text)


def box(pattern: str, styled: str) -> str | None:
    """What is typed in a message box. Dim or grey text there is a hint that the agent drew."""
    text = "\n".join(map(str.rstrip, unstyled(_without_hints(styled)).split("\n"))).rstrip()
    found = re.search(pattern, text, re.MULTILINE)
    return (found[found.re.groupindex.get("typed", 1)] or "").replace("\0", "").strip() if found else None


def _without_hints(styled: str) -> str:
    """With a NUL for each dim or grey letter, so that lines keep their shape."""
    first, *rest = re.split(_STYLE, styled)
    kept, dim, grey, reverse, cursor = [first], False, False, False, False
    for codes, text in zip(rest[::2], rest[1::2], strict=True):
        for code in re.findall(r"[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|\d+", codes) or ["0"]:
            dim = code == "2" or (dim and code not in ("0", "22"))
            reverse = code == "7" or (reverse and code not in ("0", "27"))
            grey = bool(re.fullmatch(_GREY, code)) or (grey and not re.fullmatch(r"0|[39]\d(?:;.*)?", code))
        if text and (dim or grey):
            # A drawn cursor shows the first letter of a hint in reverse video.
            text = (kept.pop() if cursor else "") + text  # noqa: PLW2901
        if text:
            kept.append(re.sub(rf"[^\s─-▟{CURSORS}]", "\0", text) if dim or grey else text)
            cursor = reverse and len(text) == 1
    return "".join(kept)


def _dialog_text(rule: Rule, lines: list[str]) -> str:
    if not rule.top:
        return "\n".join(lines[-MENU_LINES:])
    start = max((at for at, line in enumerate(lines) if re.search(rule.top, line)), default=0)
    return "\n".join(lines[start:-1])  # the cue's line holds hints, which change while the dialog stays


def _numbered(lines: list[str]) -> tuple[tuple[str, ...], int | None] | None:
    options: list[str] = []
    selected = None
    for found in filter(None, (re.fullmatch(_NUMBERED, line) for line in lines)):
        if found[2] == "1":
            options, selected = [], None
        if int(found[2]) == len(options) + 1:
            selected = len(options) if found[1] else selected
            options.append(found[3])
    return (tuple(options), selected) if len(options) > 1 else None


def _unnumbered(lines: list[str]) -> tuple[tuple[str, ...], int | None]:
    """The line with the cursor, and its neighbours that start in the same column."""
    marked = [(at, found.end()) for at, line in enumerate(lines) if (found := re.match(rf" *[{CURSORS}] +", line))]
    if not marked:
        return (), None
    at, column = marked[-1]
    aligned = [len(line) - len(line.lstrip()) == column for line in lines]
    first, last = at, at
    while first > 0 and aligned[first - 1]:
        first -= 1
    while last + 1 < len(lines) and aligned[last + 1]:
        last += 1
    return tuple(line[column:] for line in lines[first : last + 1]), at - first


class Sign(NamedTuple):
    """One source's word on a session's state."""

    state: State
    evidence: str
    detail: str = ""
    key: str = ""  # differs from one dialog to the next, if the source can tell them apart
    starting: bool = False
    error: str = ""  # why its last request to the model failed
    resets_at: float = 0  # when the limit that the error names will end
    delegating: bool = False  # its own turn is over, and sub-agents work on


class Screen:
    """How its state and its message box are read."""

    rules: Sequence[Rule] = ()
    box_pattern = ""
    """Finds the message box on its screen, blank lines included. The group `typed`, or else 1, is its text."""
    quiet_seconds = 3.0
    """After this long, a screen that no rule knows is taken to be waiting for somebody."""

    def has_begun(self, record: Record, pane: Pane, boxed: bool) -> bool:
        """Without hooks: whether it has taken the prompt on its command line. `boxed`: its message box shows."""
        return squeezed(record.task)[-20:] in squeezed(pane.text)

    def own_status(self, record: Record, pane: Pane) -> Sign | None:
        """What the agent itself says now, in a file, a title or a port. This outranks its screen and its hooks."""
        return None

    def was_interrupted(self, record: Record) -> bool:
        """The user ended its last turn, and no hook said so. This is known even after its pane has gone."""
        return False

    def legible(self, text: str) -> str:
        """Its screen as the rules are to see it."""
        return text

    def completed(self, dialog: Dialog) -> Dialog:
        """With what its rule could not read."""
        return dialog

    def cursor(self, styled: str, dialog: Dialog) -> int | None:
        """The option that is chosen, where only styles show it."""
        return None

    def box(self, pane: Pane) -> str | None:
        """What is typed in its message box, or None when no box shows. `pane.text` has its styles."""
        return box(self.box_pattern, pane.text) if self.box_pattern else None
