from pathlib import Path
from types import SimpleNamespace

from tess.sessions.shipping import commit_text
from tests.support.ollama_server import ollama  # noqa: F401

PATCH = "--- a/retry.py\n+++ b/retry.py\n@@ -1 +1 @@\n-MAX_RETRIES = 3\n+MAX_RETRIES = 5\n"


def test_the_local_model_writes_a_subject_line(ollama, monkeypatch):  # noqa: F811
    monkeypatch.setattr(commit_text, "MODEL_SECONDS", 180)
    subject = commit_text.model_message(PATCH)
    assert "retr" in subject.lower()
    assert len(subject) <= commit_text.SUBJECT_WIDTH


def test_without_a_model_the_task_or_the_files_give_the_words():
    what = SimpleNamespace(name="retry", task="retry failed webhooks. Keep the API as it is.\n\x1b[2JSee the logs")
    assert commit_text.model_message(PATCH) == ""
    assert commit_text.plain_message(what, ["retry.py"], first=True) == "Retry failed webhooks"
    assert commit_text.plain_message(what, list("abcde"), first=False) == "Update a, b and 3 more files"
    assert commit_text.title(what, ["wip", "More"]) == "Retry failed webhooks"
    body = commit_text.body(what, [], ["wip", "More"], "make test", "1234567890")
    assert all(text in body for text in ("> See the logs", "- More", "`make test` passed on 1234567"))


def test_a_pull_request_does_not_name_the_users_home_folder():
    what = SimpleNamespace(name="retry", task="")
    body = commit_text.body(what, [], ["wip"], f"{Path.home()}/app/.venv/bin/python -m pytest", "1234567890")
    assert "`~/app/.venv/bin/python -m pytest` passed" in body
