"""Nothing is run here: the guard only reads these lines and files."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.guards import deploys
from tess.sessions.guards.deploys import denied

RULES = ("rollout apply", "shipit --prod")
SCRIPTS = {
    "deploy": "npm run build && rollout apply -f x",
    "build": "tsc",
    "test": "vitest",
    "lint": "echo 'never rollout apply here'",
    "prerelease": "shipit --prod",
    "release": "echo done",
    "docs": "echo docs",
    "postdocs": "sh scripts/outer.sh",
    "ship": "shipit",
    "all": "run-s build 'go:*'",
    "go:live": "make live",
    "both": 'concurrently "npm:test" "npm:deploy"',
    "loop": "npm run loop",
    "prepublishOnly": "rollout apply",
}
MAKEFILE = """\
include more.mk
TOOL ?= rollout
VERB := apply
define push
\t$(TOOL) $(1) -f x
endef
.PHONY: build
build:
\t@echo "then rollout apply"
\t$(TOOL) get pods
live: build
\t-@$(TOOL) -n prod \\
\t  $(VERB)
everything: build live ## all of it
below: ; $(MAKE) -C infra
called:
\t$(call push,apply)
to-%:
\t./scripts/outer.sh $*
"""
JUSTFILE = """\
tool := "rollout"
alias l := live

build:
    {{tool}} get

@live env="prod": build
    {{ tool }} -n {{env}} apply

everything: live

do verb:
    rollout {{verb}}
"""
TASKS = """\
#!/bin/bash
set -euo pipefail
usage() { echo "usage: tasks.sh check|publish"; }
publish() {
  rollout apply
}
case "${1:-}" in
  check|test) rollout get "$2" ;;
  live) publish ;;
  *) usage ;;
esac
"""
FILES = {
    "package.json": "\ufeff" + json.dumps({"scripts": SCRIPTS, "workspaces": ["apps/*"]}),
    "apps/web/package.json": json.dumps({"name": "@acme/web", "scripts": {"up": "shipit --prod", "build": "vite"}}),
    "apps/api/package.json": json.dumps({"name": "api", "scripts": {"up": "node server.js"}}),
    "Makefile": MAKEFILE,
    "more.mk": "x = 1\n",
    "infra/Makefile": "include ../rules.mk\n",
    "rules.mk": "up:\r\n\tshipit --prod\r\n",
    "justfile": JUSTFILE,
    "tasks.sh": TASKS,
    "scripts/outer.sh": '#!/bin/sh\nHERE="$(cd "$(dirname "$0")" && pwd)"\n"$HERE/inner"\n',
    "scripts/inner": "#!/usr/bin/env bash\nPATH=/opt/bin\nif true; then /opt/bin/rollout apply; fi\n",
    "scripts/lib.sh": "go_live() {\n  shipit --prod\n}\nsay() {\n  echo hi\n}\n",
    "scripts/pass.sh": 'exec rollout --context x "$@"\n',
    "scripts/plan.sh": '# rollout apply comes later\nrollout plan "$X"\ngit apply x.patch\n',
    "scripts/up.py": 'import subprocess\nsubprocess.run(["rollout", "apply"], check=True)\n',
    "scripts/up.js": "require('child_process').execSync('shipit --prod')\n",
    "scripts/talk.py": 'print("rollout apply")\n',
    "node_modules/.bin/release-it": "#!/bin/sh\nrollout apply\n",
    "bin/golive": "#!/bin/sh\nrollout apply\n",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


def found(lines, folder=Path("/nowhere"), rules=denied.BUILT_IN):
    return [line for line in lines if deploys.find(line, folder, rules)]


@pytest.mark.parametrize(
    "lines",
    [
        ["kubectl apply -f x.yaml", "kubectl -n prod --context=a apply -f x", "/usr/local/bin/kubectl apply"],
        ["cd . && FOO=1 env -i sudo kubectl apply", "ls\nterraform -chdir=infra apply", "(fly deploy) &"],
        ["bash -c 'kubectl apply'", """sh -c "bash -lc 'gh pr merge 3'" """, "eval 'fly deploy'", "ssh a 'fly deploy'"],
        ["echo $(kubectl apply)", 'echo "`fly deploy`"', "cat <(fly deploy)", "cat <<E\n$(fly deploy)\nE"],
        ["echo 'kubectl apply' | sh", "bash <<'E'\nkubectl apply\nE", "sh <<< 'fly deploy'", "echo fly deploy | bash"],
        ["kube''ctl ap\\ply", '"kubectl" \\\n apply', "K=kubectl; $K apply", "V=apply; kubectl $V", "fly $'deploy'"],
        ["npx vercel@latest --prod", "vercel --prod=true", "gcloud beta run --region x deploy", "vercel ./app --prod"],
        ["kubectl apply 'unclosed", "git commit -m x && gh -R a/b pr merge", "find . -exec kubectl apply -f {} +"],
        ["for v in apply; do kubectl -n prod $v; done", "for v in deploy; do gcloud beta run $v; done"],
        ["echo apply | xargs kubectl", """python -c 'import os; os.system("fly deploy")'""", "$(echo fly deploy)"],
    ],
)
def test_a_deploy_is_found_however_it_is_written(lines):
    assert found(lines) == lines


def test_talk_of_a_deploy_is_not_one():
    lines = [
        "kubectl get pods",
        'gh pr view "$PR" --json mergeable',
        "gh pr checkout $PR && git merge origin/main",
        "fly status -a $APP | grep deployed",
        "terraform plan && git apply fix.patch",
        "grep -rn 'kubectl apply' docs",
        "git commit -m 'Explain terraform apply'",
        "git add . && git commit -m \"$(cat <<'E'\nDon't run fly deploy (yet)\nE\n)\"",
        "gh pr create --title 'Fix gh pr merge'",
        "gh pr view --json mergeable",
        "ls # kubectl apply",
    ]
    assert found(lines) == []


@pytest.mark.parametrize(
    "lines",
    [
        [
            "npm run deploy",
            "npm run-script -s deploy",
            "pnpm deploy",
            "yarn deploy",
            "bun run deploy",
            "node --run deploy",
        ],
        ["npm run release", "yarn run docs", "npm run ship -- --prod", "yarn ship --prod", "npm publish"],
        ["npm run all", "npm run both", "cd scripts && CI=1 npm run deploy", "bash -c 'npm run deploy'"],
        ["npm --prefix apps/web run up", "pnpm -C apps/web up", "cd apps/web; yarn up", "npm run up -w apps/web"],
        ["pnpm --filter @acme/web run up", "yarn workspace @acme/web up", "pnpm -r up", "npx turbo run up"],
        ["make live", "make -j 4 everything", "make below", "make -C infra", "make -f rules.mk", "make called"],
        ["make to-prod", "just live", "just l", "cd apps && just everything", "just do apply"],
        ["sh scripts/outer.sh", "./scripts/outer.sh", "cd scripts && bash -eu ./inner", "cat scripts/inner | sh"],
        ["sh < scripts/inner", "./tasks.sh live", "./tasks.sh $X", ". scripts/lib.sh; go_live", "(cd bin); make live"],
        ["scripts/pass.sh apply", "python3 scripts/up.py", "uv run python scripts/up.py", "node scripts/up.js"],
        ["npx release-it", "node_modules/.bin/shipit --prod", "golive", "sudo -E ~/bin/golive", "echo $(make live)"],
    ],
)
def test_a_deploy_is_found_in_what_a_line_would_run(project, lines):
    assert found(lines, project, RULES) == lines


def test_the_rest_of_such_a_project_can_be_built_tested_and_read(project):
    lines = [
        *("npm test", "npm run build", "npm ci", "yarn", "npm run lint", "npm run ship", "npm run loop", "npm run"),
        *("pnpm -r build", "pnpm --filter api up", "npm install deploy", "make", "make build", "make -n live"),
        *("just", "just --list", "just do get", "./tasks.sh check pods", "source scripts/lib.sh && say"),
        *("scripts/pass.sh get", "sh scripts/plan.sh", "python3 scripts/talk.py", "bash -n scripts/inner"),
        *("cat scripts/inner", "git add scripts/inner", "chmod +x scripts/inner", "git commit -m 'make live'"),
    ]
    assert found(lines, project, RULES) == []


def test_the_refusal_says_where_the_deploy_is(project):
    assert deploys.find("npm run all", project, RULES) == ("rollout apply", "the make target live")


@given(
    st.sampled_from(["", "npm ", "make ", "just ", "sh ", "cd "]),
    st.text("ab \0\n;&|()<>'\"\\$`#{}E-~*/=", max_size=30),
)
def test_any_line_is_read_or_refused(start, noise):
    assert found([f"fly deploy; {noise}"])
    assert not found([start + noise], Path(__file__).parent)


@pytest.mark.parametrize(
    "text",
    [
        "Bash(rollout apply:*), make release ,,bash(./ship.sh *)",
        "rollout apply\nmake release\r\n\n./ship.sh",
        "rollout apply; make release;./ship.sh;",
        "Bash(rollout apply:*) Bash(make release:*) Bash(./ship.sh)",
        "rollout apply:* make release:* ./ship.sh",
        """["Bash(rollout apply:*)", 'make release' "./ship.sh"]""",
        "rollout apply make release ./ship.sh",
        "rollout apply\\nmake release\\n./ship.sh",
    ],
)
def test_the_users_own_rules_are_added_however_they_are_parted(monkeypatch, text):
    monkeypatch.setenv("TESS_DEPLOY_DENY", text)
    assert denied.commands() == [*denied.BUILT_IN, "rollout apply", "make release", "./ship.sh"]
    lines = ["rollout -n x apply y", "make -j2 release", "./ship.sh now"]
    assert found(lines, rules=denied.commands()) == lines


def test_a_rule_that_names_a_second_program_stays_whole(monkeypatch):
    rules = ["npx wrangler deploy", "npm run docker", "aws s3 sync", "make install", "bash ./ship.sh", "gh pr merge"]
    monkeypatch.setenv("TESS_DEPLOY_DENY", ",".join(rules))
    assert (denied.added(), denied.problems()) == (rules, [])
