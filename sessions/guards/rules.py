"""Which tool calls a session may not make."""

import json
import re
from collections.abc import Sequence

from ...base import settings
from ..agents.base.hooks import Hook
from ..store.records import ENDED, Record
from . import shell_words
from .shell_words import Simple

DEPLOYS = (
    "gcloud run deploy",
    "gcloud app deploy",
    "gcloud builds submit",
    "vercel deploy",
    "vercel --prod",
    "kubectl apply",
    "terraform apply",
    "fly deploy",
    "flyctl deploy",
    "gh pr merge",
)
SHIPS = ("git push", "gh pr create", "gh pr merge")
MAX_NESTING = 8
# Their arguments are only text, unless something else on the line may run it.
_ONLY_TEXT = (
    r"(?:echo|printf|cat|[ef]?grep|rg|man|which|git (?:commit|log|grep|tag)|gh (?:pr|issue) (?:create|comment))\b"
)
_RUNS_TEXT = r"(?:ba|z|da|k|fi)?sh|eval|source|\.|xargs|ssh|python[\d.]*|node|perl|ruby"
_GIT_READS = (
    "log|diff|show|status|blame|grep|shortlog|describe|ls-files|ls-tree|cat-file|rev-parse|rev-list|merge-base|"
    r"for-each-ref|show-ref|(?:branch(?: -[arv]+| --show-current| --list)*|remote(?: -v)?|stash list|worktree list)\Z"
)
# Programs that only read, each with the arguments that would make it write or run something.
_READERS = {
    r"cat|head|tail|wc|ls|pwd|echo|[ef]?grep|cut|tr|nl|diff|cmp|comm|stat|du|df|which|cd|true|sleep|jq": "",
    r"basename|dirname|realpath|readlink|whoami|uname": "",
    r"rg": r"--pre|--hostname-bin",
    r"find": r"-exec|-ok|-delete|-fprint|-fls",
    r"sort": r"-\w*o|--o|--co",
    r"tree|file": r"-\w*[oCR]|--co",
    r"uniq(?: -\w+)*\Z": "",
    r"sed -n [\d,$;p]+": r"-(?!n\Z)",
    rf"git(?: --no-pager| -C \S+)* (?:{_GIT_READS})": r"--ou|--op|-\w*O|--ext-diff",
}


def denied_deploys() -> list[str]:
    """The built-in commands, and those of TESS_DEPLOY_DENY, where `Bash(terraform apply:*)` is `terraform apply`."""
    entries = (
        re.sub(r"^Bash\(|\)$", "", entry.strip(), flags=re.I) for entry in settings.get("DEPLOY_DENY").split(",")
    )
    added = (" ".join(re.sub(r":?\*", " ", entry).split()) for entry in entries)
    return list(dict.fromkeys([*DEPLOYS, *filter(None, added)]))


def refusal(record: Record, hook: Hook) -> str:
    if record.guards.readonly and not _changes_nothing(record, hook):
        return "tess: this session is read-only. Use the reading tools, or plain commands such as cat, rg and git log."
    if found := deploys(hook.command, record.guards.deploy_deny.splitlines()):
        return deploy_refusal(found)
    if record.owner and not record.owner.endswith(ENDED) and deploys(hook.command.replace("stash push", ""), SHIPS):
        return f"tess: the work of {record.owner} leaves this machine only through tess ship, with the user's yes."
    return ""


def deploy_refusal(command: str) -> str:
    return f"tess: {command} is a deploy command, and this session was not started with --can-deploy."


def deploys(line: str, denied: Sequence[str], depth: int = 0) -> str:
    """The denied command that a shell line would run, if any. Where it is unclear, the answer errs towards one."""
    bare = re.sub(r"""\\\n|["'\\]""", "", line)
    suspects = [command for command in denied if all(_name(word) in bare for word in command.split())]
    if not suspects:
        return ""
    commands = shell_words.split(line)
    if commands is None or depth > MAX_NESTING:
        return suspects[0]
    feeds = any(_runs_text(simple) for simple in commands)
    for simple in commands:
        if simple.words[:1] == ["$"] and simple.substitutions:  # it runs what another command prints
            return suspects[0]
        inert = not feeds and re.match(_ONLY_TEXT, " ".join(simple.words))
        if not inert and (found := next((command for command in suspects if _runs(simple, command)), "")):
            return found
        texts = [] if inert else [text for text in (*simple.words, *simple.inputs) if len(text.split()) > 1]
        for inner in (*simple.substitutions, *texts):
            if found := deploys(inner, suspects, depth + 1):
                return found
    return ""


def only_reads(line: str) -> bool:
    """Whether a shell line is made only of commands known to change nothing."""
    commands = shell_words.split(line)
    return commands is not None and all(map(_reads, commands))


def _changes_nothing(record: Record, hook: Hook) -> bool:
    if hook.tool == "shell":
        return only_reads(hook.command)
    given = tuple(f"mcp__{server}__" for server in json.loads(record.options.extras).get("mcp", ()))
    return hook.tool != "other" or hook.tool_name.startswith(given)


def _reads(simple: Simple) -> bool:
    if simple.expands or simple.substitutions or set(simple.outputs) - {"/dev/null"}:
        return False
    line = " ".join(word.replace(" ", "_") for word in simple.words)
    unsafe = next((unsafe for start, unsafe in _READERS.items() if re.match(rf"(?:{start})(?: |\Z)", line)), None)
    return unsafe is not None and not (unsafe and any(re.match(unsafe, word) for word in simple.words[1:]))


def _runs_text(simple: Simple) -> bool:
    if re.match(_ONLY_TEXT, " ".join(simple.words)):
        return False
    return any(re.fullmatch(_RUNS_TEXT, word.rpartition("/")[2]) for word in simple.words[:3] if word != ".")


def _runs(simple: Simple, command: str) -> bool:
    """The command's words are there in order, whatever stands between. A variable may stand for any of them."""
    names = map(_name, [*simple.words, *(["$"] if "xargs" in simple.words else [])])
    words = list(map(_name, command.split()))
    found = [next((name for name in names if name == word or "$" in name), None) for word in words]
    return None not in found and (any(name in words for name in found) or "$" in simple.words[0])


def _name(word: str) -> str:
    """Without a folder, a version or a value."""
    return re.sub(r"^.*/(?=[^/]+$)|(?<=.)[@=].*", "", word)
