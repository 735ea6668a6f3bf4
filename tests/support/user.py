"""A scripted User, for calling verbs and the engine in the test's own process."""

from tess.base.display import unstyled


def text_of(lines):
    return "\n".join(map(unstyled, lines))


class ScriptedUser:
    """Gives its answers in order, and keeps what it was shown and asked."""

    interactive = True

    def __init__(self, *answers, stdin=""):
        self.answers, self.stdin = list(answers), stdin
        self.shown, self.asked, self.handed = "", [], []

    def _answer(self, question):
        self.asked.append(question)
        assert self.answers, f"unexpected question: {question}"
        return self.answers.pop(0)

    def show(self, *lines):
        self.shown += text_of(lines) + "\n"

    def stream(self, text):
        self.shown += text

    def confirm(self, question, flag="--yes"):
        return self._answer(question)

    def choose(self, question, options):
        return self._answer(question)

    def pick(self, query, search):
        index = self._answer(query)
        return None if index is None else search(query)[index]

    def piped(self):
        return self.stdin

    def hand_over(self, command, env=None, cwd=None):
        self.handed.append(list(command))
        return 0
