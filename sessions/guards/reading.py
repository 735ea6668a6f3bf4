"""Shell lines that are known to change nothing. Where no sandbox holds a read-only session, it may run only these."""

import os
import re
from collections.abc import Callable, Sequence

from . import shell_words
from .shell_words import Simple

# No argument makes these write or run anything, so their arguments need not be known.
_HARMLESS = (
    r"cat|head|tail|wc|ls|pwd|echo|[ef]?grep|cut|tr|nl|tac|rev|paste|join|fold|fmt|expand|column|seq|od|hexdump|"
    r"strings|diff|cmp|comm|stat|du|df|which|type|cd|true|false|:|sleep|jq|basename|dirname|realpath|readlink|whoami|"
    r"id|uname|nproc|ps|printenv|cksum|md5sum|shasum|sha(?:1|256|512)sum|zcat"
)
_GIT = (
    r"git(?: --no-pager| -P| --no-optional-locks| -C \S+| -c (?:color\.\w+|core\.quotepath)=\w+| -c core\.pager=cat)*"
)
_OF_A_LIST = r"-[arv]+|--(?:all|remotes|verbose|show-current|no-color|(?:sort|format)=\S+)"
_FILTER = r"-l|--(?:list|contains|no-contains|merged|no-merged|points-at)"
_GIT_READS = (
    r"log|diff|show|status|blame|annotate|grep|shortlog|describe|ls-files|ls-tree|cat-file|rev-parse|rev-list|"
    r"merge-base|for-each-ref|show-ref|show-branch|diff-tree|diff-index|diff-files|range-diff|name-rev|cherry|"
    r"check-ignore|check-attr|count-objects|stash (?:list|show)|worktree list|submodule status|reflog show|"
    r"remote get-url|config(?: --global| --local| --show-origin)* (?:--get(?:-all|-regexp)?|--list|-l)|"
    rf"(?:remote(?: -v)?|reflog(?: -\d+| -n \d+)?|config \w+\.[\w.-]+|(?:branch|tag(?! -[av]))(?: (?:{_OF_A_LIST}))*"
    rf"(?: (?:{_FILTER})(?: [^-\s]\S*| (?:{_OF_A_LIST}))*)?)\Z"
)
_GH_READS = (
    r"pr (?:diff|view|list|checks|status)|issue (?:view|list|status)|(?:run|repo|release|workflow) (?:view|list)|"
    r"label list|auth status\Z|search (?:code|commits|issues|prs|repos)"
)
_TESS_READS = (
    r"status|report|digest|diff|compare|pr|queue|wait|pane|peek|spend|ls|path|help|version|--help|--version|"
    r"wt|tally|note|brief|people|companies|todo(?: list| all| --json)*\Z"
)
# Programs that only read, each with the arguments that would make it write or run something.
_READERS = {
    r"rg": r"--pre(?:=|\Z)|--hostname-bin",
    r"fd|fdfind": r"-\w*[xX]|--exec",
    r"sort": r"-\w*o|--o|--co",
    r"tree|file": r"-\w*[oCR]|--co",
    r"uniq(?: -\w+)*(?: [^-\s]\S*)?\Z": "",
    r"test|\[": r"-[vR]",
    r"command -[vV]|set(?: -[eux]+| -[eux]*o pipefail)+\Z|env\Z|date(?: -u)?(?: \+\S+)?\Z": "",
    r"(?:python[\d.]*|node|npm|cargo|rustc|ruby|git|gh|make) --version\Z|go version\Z": "",
    rf"{_GIT} (?:{_GIT_READS})": r"--ou|--op|-\w*O|--ext-diff",
    rf"gh(?: (?:-R|--repo) \S+)? (?:{_GH_READS})": r"--web|-[a-zA-Z]*w",
    r"gh api": r"-i*[XfF]|--(?:method|field|raw-field|input|cache|hostname)|(?i:.*method-override)|.*://",
    rf"tess (?:{_TESS_READS})": r"--host",
}
_FORMAT = r"(?!-)(?:[^%\0]|%-?\d*s|%%)+\Z"  # zsh works out the argument of a %d, and %n sets a variable
_BUILT_OPTION = r"\0(?:\$\w*)*-(?!-[\w-]+=)"  # even a name can be empty, or be the rest of an option
_SETTING = r"(?:LC_\w+|LANG|TZ|NO_COLOR|COLUMNS)=[\w./-]*|(?:GIT_|GH_)?PAGER=(?:cat)?|IFS="
_OF_THE_SHELL = r"(?i)\w*path|IFS|PS\d|ENV|BASH\w*|ZSH\w*|\w*RANDOM|\w*SECONDS|OPT\w+|HIST\w+|\w*NULLCMD|SHELLOPTS"
# What these print is names of files or commits, and so is as safe an argument as a glob.
_NAMES = (
    rf"(?:{_GIT} (?:merge-base|ls-files|rev-parse(?: --(?:show-toplevel|short|abbrev-ref))?|branch --show-current|"
    r"rev-list(?: --reverse)?|diff(?: [^-\s]\S*)* --name-only)|pwd|ls|(?:rg|grep) -r?l)(?: [^-\s]\S*)*"
)
_REGEX = r"(?:\\.|\[\^?\]?(?:\[:\w+:\]|[^\][{0}\n])*\]|[^\\\[{0}\n])*"
_ADDRESS = rf"(?:\d+(?:~\d+)?|\$|[+~]\d+|/{_REGEX.format('/')}/I?)"
_SUBSTITUTION = "|".join(
    rf"s{mark}{_REGEX.format(mark)}{mark}(?:\\.|[^\\{mark}\n])*{mark}[gpiI\d]*" for mark in ("/", r"\|", "#", ",", ":")
)
_SED_COMMAND = rf"\{{|(?:[pPdDnNgGhHxlq=]|{_SUBSTITUTION}) *(?=[;}}\n]|\Z)"
_SED = rf"(?:[\s;}}]*+(?:{_ADDRESS}(?:, *{_ADDRESS})?)? *!? *(?:{_SED_COMMAND}))*+"
_PRINTS_TO_SCREEN = r"""(?s)print(?:(?:"(?:\\.|[^"\\])*"|[^"/>|#;}])*+(?:[;}]|\Z)|[^>|]*\Z)"""


def only_reads(line: str, depth: int = 0) -> bool:
    """Whether a shell line is made only of commands known to change nothing."""
    commands = shell_words.split(line)
    if commands is None or depth > shell_words.MAX_DEPTH:
        return False
    commands = [simple.bare() for simple in commands]
    # A variable is tame once the line has given it a name for its value, unless `read` fills it too.
    filled = {word for simple in commands if "read" in simple.words for word in simple.words}
    tame: set[str] = set()
    for simple in commands:
        if not all(only_reads(inner, depth + 1) for inner in simple.substitutions) or not reads(simple, tame):
            return False
        tame |= {_assigned(simple)} - filled
    return True


def reads(simple: Simple, tame: set[str]) -> bool:
    """Whether one command changes nothing, leaving its substitutions aside. `tame` variables hold no option."""
    opens_a_socket = any(name.startswith(("/dev/tcp", "/dev/udp")) for name in simple.inputs)
    if set(simple.outputs) - {"/dev/null"} or "$" in simple.expands or opens_a_socket:
        return False
    known = set(simple.expands) <= tame and all(re.fullmatch(_NAMES, inner) for inner in simple.substitutions)
    if name := _assigned(simple):
        values = simple.words[3:] if simple.words[0] == "for" else simple.words[:1]
        return _is_own(name) and known and not any(re.search(r"(?:^|[\s=])-", value) for value in values)
    if not simple.words or simple.words == ["}"]:
        return True
    if simple.words[0] == "{":
        rest = simple._replace(words=simple.words[1:], unknown=[at - 1 for at in simple.unknown[1:]])
        return reads(rest._replace(expands=simple.expands[1:]), tame)
    words = [f"\0{word}" if at in simple.unknown else word for at, word in enumerate(simple.words)]
    while words[1:] and re.fullmatch(_SETTING, words[0]):
        del words[0]
    if words[0] == "timeout" and words[2:] and re.fullmatch(r"\d+[sm]?", words[1]):
        del words[:2]
    if re.fullmatch(_HARMLESS, words[0]) or (words[0] == "printf" and re.match(_FORMAT, "".join(words[1:2]))):
        return True
    # After `--`, git takes whatever comes for a path.
    options = words[: words.index("--")] if words[0] == "git" and _ends_options(words) else words
    unknown = [word for word in options if word.startswith("\0")]
    if unknown and (not known or any(re.match(_BUILT_OPTION, word) for word in unknown)):
        return False
    return _runs_a_reader(words)


def _ends_options(words: Sequence[str]) -> bool:
    """It has a `--` that no option in front takes for its value."""
    return "--" in words and not re.fullmatch(
        r"-[a-zA-Z]+|--(?!oneline|stat|follow)[\w-]+", words[words.index("--") - 1]
    )


def _assigned(simple: Simple) -> str:
    if simple.words[:1] == ["for"] and simple.words[2:3] == ["in"]:
        return simple.words[1] if simple.words[1].isidentifier() else ""
    found = re.match(r"([A-Za-z_]\w*)=", simple.words[0]) if len(simple.words) == 1 else None
    return found[1] if found else ""


def _runs_a_reader(words: Sequence[str]) -> bool:
    """A word that is known only to be a name starts with a NUL."""
    if check := _OWN_CHECKS.get(words[0]):
        return check(words[1:])
    plain = [word.lstrip("\0") for word in words]
    line = " ".join(re.sub(r"\s", "_", word) or "_" for word in plain)
    if words[0] == "uniq" and (plain != list(words) or re.search(r"[*?\[]", line)):  # a second file is its output
        return False
    unsafe = next((unsafe for start, unsafe in _READERS.items() if re.match(rf"(?:{start})(?: |\Z)", line)), None)
    return unsafe is not None and not (unsafe and any(re.match(unsafe, word) for word in plain[1:]))


def _sed(words: Sequence[str]) -> bool:
    scripts = [words[at + 1] for at, word in enumerate(words[:-1]) if re.fullmatch(r"-[nEr]*e", word)]
    operands = [word for word in words if not word.lstrip("\0").startswith("-")]
    options_read = all(re.fullmatch(r"-[nErs]*e?|--quiet", word) for word in words if word not in operands)
    # BSD's sed takes a first operand for the script even when -e follows.
    return options_read and all(
        "\0" not in script and re.fullmatch(rf"{_SED}[\s;}}]*", script) for script in (*scripts, *operands[:1])
    )


def _awk(words: Sequence[str]) -> bool:
    while words and re.match(r"-[Fv]", words[0]):
        words = words[2 if len(words[0]) == 2 else 1 :]
    if not words or any(word.lstrip("\0").startswith("-") for word in words):
        return False
    program = words[0]
    prints = (program[found.start() :] for found in re.finditer("print", program))
    return not re.search(r"system|getline|[\0@]|\\\n", program) and all(
        re.match(_PRINTS_TO_SCREEN, rest) for rest in prints
    )


def _find(words: Sequence[str]) -> bool:
    return all(
        re.fullmatch(_HARMLESS, after) if word == "-exec" else not re.match(r"\0?-(?:exec|ok|delete|fprint|fls)", word)
        for word, after in zip(words, [*words[1:], ""], strict=False)
    )


def _xargs(words: Sequence[str]) -> bool:
    line = " ".join(word.replace(" ", "_") for word in words)
    return bool(re.match(rf"(?:-[0r]+ |-[nLP] ?\d+ |-I ?(?:\{{\}}|%) )*(?:{_HARMLESS})(?: |\Z)", line))


def _read(words: Sequence[str]) -> bool:
    return all(word == "-r" or _is_own(word) for word in words)


def _is_own(variable: str) -> bool:
    """No program is steered by it."""
    return variable.isidentifier() and variable not in os.environ and not re.fullmatch(_OF_THE_SHELL, variable)


_OWN_CHECKS: dict[str, Callable[[Sequence[str]], bool]] = {
    "sed": _sed,
    "awk": _awk,
    "find": _find,
    "xargs": _xargs,
    "read": _read,
}
