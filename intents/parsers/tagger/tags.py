"""What the embedded model says of each word: its clause's verb, its role, and whether a clause starts there."""

from ...plan.clause import NONE, OTHER, TASK

VERBS = (
    *(NONE, OTHER, TASK),
    *("spawn", "tell", "approve", "deny", "ship", "kill", "done", "todo_add"),
    *("status", "report", "digest", "diff", "attach", "resume", "todo_list", "spend"),
)
CARRIER, SESSION, MORE_SESSION, TEXT = "carrier", "session", "more_session", "text"
OPTIONS = ("name", "agent", "model", "effort", "readonly", "budget", "merge", "repo", "host")
ROLES = (CARRIER, SESSION, MORE_SESSION, TEXT, *OPTIONS)

# Where each answer lies in the model's output for a word.
VERB_SCORES = slice(0, len(VERBS))
ROLE_SCORES = slice(len(VERBS), len(VERBS) + len(ROLES))
START_SCORE = len(VERBS) + len(ROLES)
OUTPUTS = START_SCORE + 1
