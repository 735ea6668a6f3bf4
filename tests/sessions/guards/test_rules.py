import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.guards import rules, shell_words
from tess.sessions.store import records
from tests.support.agents import BOTH, await_reply, requests, spawn, stand_in, use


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
        ["echo apply | xargs kubectl", """python -c 'import os; os.system("fly deploy")'""", "$(echo fly deploy)"],
    ],
)
def test_a_deploy_is_found_however_it_is_written(lines):
    assert [line for line in lines if not rules.deploys(line, rules.DEPLOYS)] == []


def test_talk_of_a_deploy_is_not_one():
    lines = [
        "kubectl get pods",
        "terraform plan && git apply fix.patch",
        "grep -rn 'kubectl apply' docs",
        "git commit -m 'Explain terraform apply'",
        "git add . && git commit -m \"$(cat <<'E'\nDon't run fly deploy (yet)\nE\n)\"",
        "gh pr create --title 'Fix gh pr merge'",
        "gh pr view --json mergeable",
        "ls # kubectl apply",
    ]
    assert [line for line in lines if rules.deploys(line, rules.DEPLOYS)] == []


def test_the_users_own_deploy_commands_are_added(monkeypatch):
    monkeypatch.setenv("TESS_DEPLOY_DENY", "Bash(helm upgrade:*), make release ,,bash(./ship.sh *)")
    denied = rules.denied_deploys()
    assert denied == [*rules.DEPLOYS, "helm upgrade", "make release", "./ship.sh"]
    assert all(rules.deploys(line, denied) for line in ("helm -n x upgrade y", "make -j2 release", "./ship.sh now"))


def test_read_only_lets_through_only_what_is_known_to_read():
    reads = [
        "git log --oneline -5 | head -3",
        "cd src && rg -n 'a > b; c$' . 2>/dev/null",
        "git -C x diff main...HEAD 2>&1",
        "sed -n '1,20p' a.py",
        "find . -name '*.py' | sort | uniq -c",
        'grep "x$" < a.txt',
    ]
    writes = [
        *("touch a", "ls > a", "ls >> a", "ls &> a", "ls >& a", "ls; rm a", "ls\nrm a", "ls | tee a", "ls & rm a"),
        *("echo $(rm a)", 'echo "`rm a`"', "cat <(rm a)", "cat <<E\n$(rm a)\nE", "X=1 ls", "ls $X", "ls 'open"),
        *("sed -i s/a/b/ a", "sed -n 1p -i a", "sed -n '1w b' a", "find . -delete", "sort -ro a a", "uniq a b"),
        *("git commit", "git branch new", "git diff --output=a", "git -c core.pager=rm log", "git stash", "catx"),
        *("rg --pre rm x", "find . -{delete,print}", "bash -c ls", "./ls", "git grep -Orm x", "ls() ( rm a )"),
    ]
    assert [line for line in reads if not rules.only_reads(line)] == []
    assert [line for line in writes if rules.only_reads(line)] == []


@given(st.lists(st.text(st.characters(exclude_characters="\0"), max_size=12), min_size=1, max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    assert [simple.words for simple in shell_words.split(shlex.join(words))] == [words]


@given(st.text("ab \n;&|()<>'\"\\$`#{}E-", max_size=40))
def test_any_line_is_read_or_refused(noise):
    rules.only_reads(noise)
    assert rules.deploys(f"fly deploy; {noise}", rules.DEPLOYS)


@pytest.mark.parametrize("agent", BOTH)
def test_deploys_are_denied_with_auto_and_after_reopen_until_allowed_and_a_broken_guard_refuses(world, agent):
    # A made-up program, so that a guard that failed could reach no real one.
    world.env["TESS_DEPLOY_DENY"] = "Bash(rollout apply:*)"
    stand_in(world, "rollout", '#!/bin/sh\necho "$@" >> ran.log\n')
    world.commit(world.repo, "deploy.sh", "rollout apply -f in-script\n")
    world.git("push", "-q")
    tries = ["rollout apply", "rollout -n x apply", "bash -c 'rollout apply'", "sh deploy.sh", "rollout get pods"]
    task = "".join(f"RUN: {line} ;; " for line in tries)
    log = world.home / spawn(world, agent, "held", "--auto", task + "SAY: first")["dir"] / "ran.log"
    await_reply(world, "held", "first")
    world.tess("kill", "held")
    world.tess("reopen", "held")
    world.tess("tell", "held", task + "SAY: second")
    await_reply(world, "held", "second")
    assert log.read_text() == "get pods\n" * 2
    assert "--can-deploy" in json.dumps(requests(world)[-1])

    free = spawn(world, agent, "free", "--auto", "--can-deploy", "RUN: rollout apply ;; SAY: deployed")
    await_reply(world, "free", "deployed")
    assert (world.home / free["dir"] / "ran.log").read_text() == "apply\n"

    records.update_options(records.update_guards(records.get("free"), readonly=True), extras="broken")
    world.tess("tell", "free", f"WRITE: {free['dir']}/made.txt x ;; SAY: tried")
    await_reply(world, "free", "tried")
    assert not (world.home / free["dir"] / "made.txt").exists()
    assert "tess could not check this call" in json.dumps(requests(world)[-1])


@pytest.mark.parametrize("agent", BOTH)
def test_read_only_holds_against_allow_rules_and_after_reopen(world, agent):
    use(world, agent)
    allowed = {"permissions": {"allow": ["Bash(touch:*)", "Write"], "defaultMode": "acceptEdits"}}
    world.write(".claude/settings.json", json.dumps(allowed))
    world.write(".codex/rules/own.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n')
    folder = world.home / "worktrees/audit/app"
    task = f"RUN: touch a ;; ESCALATE: touch b ;; WRITE: {folder}/c x ;; RUN: git log --format=%s-seen ;; SAY: "
    spawn(world, agent, "audit", "--readonly", task + "first")
    await_reply(world, "audit", "first")
    world.tess("done", "audit", "--yes")
    world.tess("reopen", "audit")
    world.tess("tell", "audit", task + "second")
    await_reply(world, "audit", "second")
    assert world.git("status", "--porcelain", cwd=folder) == ""
    assert json.dumps(requests(world)[-1]).count("Start-seen") == 2
