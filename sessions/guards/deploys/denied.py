"""The commands that count as a deploy: the built-in ones, and those of TESS_DEPLOY_DENY."""

import os
import re

from ....base import settings

BUILT_IN = (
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
SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
# A rule that is written without a mark at its end ends before one of these.
_PROGRAMS = (
    r"ansible-playbook|aws|az|cargo|cdk|docker|firebase|fly|flyctl|gcloud|gh|git|helm|heroku|just|kubectl|make|netlify|"
    r"npm|npx|pnpm|pulumi|railway|rsync|sam|scp|serverless|terraform|tofu|twine|vercel|wrangler|yarn|\./\S+"
)
_TAKES_A_PROGRAM = r"npx|bunx|uvx|sudo|env|(?:ba|z)?sh|node|python[\d.]*|run|exec|dlx|x|-.*"
_ENTRY = r"""(?i)bash\(([^()]*)\)|"(?![,;\s])([^"()]*)"|'(?![,;\s])([^'()]*)'|((?:(?!bash\()[^,;\n"'\[\]])+)"""


def commands() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *added()]))


def added() -> list[str]:
    """Parted by commas, `;`, new lines or spaces. `Bash(terraform apply:*)` is `terraform apply`."""
    rules = []
    for found in re.finditer(_ENTRY, settings.get("DEPLOY_DENY").replace("\\n", "\n")):
        if found[4] is None:
            rules.append(_words(found[found.lastindex or 0]))
        else:
            rules += [rule for part in re.split(r":\*", found[4]) for rule in _parted(_words(part))]
    return [" ".join(words) for words in rules if words]


def problems() -> list[str]:
    """The user's rules that would match nothing."""
    found = []
    for rule in added():
        program, *words = rule.split()
        if re.search(r"[()|&]", rule):
            found.append(f'"{rule}" is no command')
        elif "/" not in program and not (re.fullmatch(_PROGRAMS, program) or _installed(program, [])):
            found.append(f'"{rule}" starts with no program on the PATH')
        elif sum(word.isalpha() for word in words) > 2 and program not in ("aws", "az", "gcloud"):
            found.append(f'"{rule}" looks like two rules')
    return found


def refusal(command: str, where: str = "") -> str:
    inside = f" (in {where})" if where else ""
    return f"tess: {command}{inside} is a deploy command, and this session was not started with --can-deploy."


def _words(entry: str) -> list[str]:
    return re.sub(r":?\*", " ", entry).split()


def _parted(words: list[str]) -> list[list[str]]:
    """`helm upgrade make release` is two rules, as a new one starts at the name of a program."""
    starts = [bool(re.fullmatch(_PROGRAMS, word) or _installed(word, SYSTEM_FOLDERS)) for word in words]
    rules: list[list[str]] = []
    for at, word in enumerate(words):
        whole = at and (len(rules[-1]) > 1 or all(starts) or "/" in words[at - 1])
        if not at or (starts[at] and whole and not re.fullmatch(_TAKES_A_PROGRAM, words[at - 1])):
            rules.append([])
        rules[-1].append(word)
    return rules


def _installed(program: str, leaving_out: tuple[str, ...] | list[str]) -> bool:
    import shutil

    folders = [folder for folder in (*os.get_exec_path(), "node_modules/.bin") if folder not in leaving_out]
    return "/" not in program and shutil.which(program, path=os.pathsep.join(folders)) is not None
