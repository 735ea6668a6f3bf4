"""One device's dealings with tess: its jobs, and its own conversation."""

import json
import re
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from ...base.errors import TessError
from ...base.text import shorten
from ...base.user import User
from ...intents import dispatch
from ...intents.plan.plan import Outcome
from ...intents.render.rows import whole_dialogs
from ...intents.table.result import Result
from ...intents.table.step import only_reads
from ..conversation import Conversation, Turn, live_rows
from ..voice.output.narrator import Narrator
from . import speech
from .board import Board
from .jobs import Job
from .orders import Key, Order, Press, Review, Sentence
from .views import actions, review, terminal

MAX_RUNNING = 16
JOBS_KEPT = 30


class Visitor:
    def __init__(self, board: Board, ears: speech.Ears) -> None:
        self.jobs: dict[str, Job] = {}
        self._board, self._ears = board, ears
        self._taken: set[str] = set()
        self._listener = _Listener()
        self._conversation = Conversation(cast(User, self._listener))
        self._narrator = Narrator(self._conversation)
        self._talking = threading.Lock()
        self._last = ""
        self._screen: tuple[str, dict[str, str]] = ("", {})

    def take(self, order: Order) -> Job:
        """Start it, unless it has been started before."""
        if job := self.jobs.get(order.id):
            return job
        if order.id in self._taken:
            raise TessError("that was done earlier, and was not done again")
        if sum(job.running for job in self.jobs.values()) >= MAX_RUNNING:
            raise TessError(f"{MAX_RUNNING} things are running for this device; wait for one, or stop it")
        title, work = self._work(order)
        self._taken.add(order.id)
        finished = [key for key, job in self.jobs.items() if not job.running]
        job = Job(order.id, title, self._changed)
        job.view["kind"] = order.kind
        self.jobs = {key: kept for key, kept in self.jobs.items() if key not in finished[:-JOBS_KEPT]} | {order.id: job}
        job.start(work)
        return job

    def warm(self) -> None:
        self._conversation.warm()

    def dismiss(self) -> None:
        """Its questions get a no. What it has begun is not cut short."""
        for job in self.jobs.values():
            if job.view.get("question"):
                job.cancel()

    def _changed(self) -> None:
        self._board.stir()
        self._board.ring()

    def _work(self, order: Order) -> tuple[str, Callable[[Job], int]]:
        if isinstance(order, Sentence):
            return shorten(order.text, 200), partial(self._say, order)
        if isinstance(order, Key):
            return order.key, partial(self._key, order)
        return "review" if isinstance(order, Review) else order.verb.replace("_", " "), partial(self._press, order)

    def _key(self, order: Key, job: Job) -> int:
        terminal.press(order.session, order.key, order.dialog)
        return 0

    def _press(self, order: Press | Review, job: Job) -> int:
        row = self._board.row(order.session) if order.session else None
        if isinstance(order, Review):
            step = actions.step("tell", {"text": review.message(order.comments, order.text)}, row)
        else:
            step = actions.step(order.verb, order.slots, row)
        job.tell(title=f"{actions.label(step.verb)} {row.name if row else ''}".strip(), reads=only_reads(step))
        first = dispatch.picked(job, step, [row.id] if row and not row.host else None)
        if step.verb == "unsend" and not first.code:
            job.tell(unsent=json.loads(first.json())["text"])
        result: Result[Any] | None = first
        while result:
            job.show(*result.screen)
            result = dispatch.offer(job, result.offer) if result.offer else None
        return first.code

    def _say(self, order: Sentence, job: Job) -> int:
        if not self._talking.acquire(blocking=False):
            raise TessError("tess is still at your last sentence; wait for it, or stop it")
        try:
            self._listener.job = job
            talk = self._conversation
            if talk.pending and order.after != self._last:
                talk.cancel()
            self._note_screen(order)
            text, doubtful = order.text, False
            if order.sound:
                rows = live_rows()
                heard = self._ears.hear(order.sound, rows, partial(talk.preview, spoken=True, rows=rows))
                text, doubtful = heard.text, heard.doubtful
                job.tell(title=shorten(text, 2000))
            self._last = order.id
            if order.sound and (wish := self._narrator.wish(text)):
                passage, asked = self._narrator.steer(wish), talk.asked
                job.show(passage.text)
                turn = Turn(question=talk.pending, wants_yes=bool(asked and asked.outcome is Outcome.CONFIRM))
            else:
                turn = talk.take(text, spoken=bool(order.sound), doubtful=doubtful)
                passage = self._narrator.reply(turn)
            spoken = speech.reply(self._narrator, passage) if order.sound else ""
            job.tell(asks=bool(turn.question), yes_or_no=turn.wants_yes, spoken=spoken)
            return turn.code
        finally:
            self._talking.release()

    def _note_screen(self, order: Sentence) -> None:
        """The dialogs that the page showed count as shown, and "it" is the session that was opened.

        Only while tess's last reply is still in sight can that have moved "it" on.
        """
        screen = (order.session, order.shown)
        if screen == self._screen and order.after == self._last and self._reply_holds_it(order.session):
            return
        self._screen, rows = screen, self._board.rows
        dialogs = whole_dialogs(
            [rows[key] for key, shown in order.shown.items() if key in rows and rows[key].dialog == shown]
        )
        alone = dialogs[0][0] if len(dialogs) == len(order.shown) == 1 else None
        self._conversation.saw(dialogs, rows[order.session].name if order.session in rows else alone)

    def _reply_holds_it(self, session: str) -> bool:
        """Against a session's own screen, it has to name the other session, and not this one as well."""
        if session not in (rows := self._board.rows):
            return True
        lines = self.jobs[self._last].view["lines"] if self._last in self.jobs else []
        reply = "\n".join("".join(text for _, text in line) for line in lines)
        it, own = self._conversation.last, rows[session].name
        return it == own or bool(it and _names(reply, it) and not _names(reply, own))


class _Listener:
    """The User of a conversation, which outlasts its jobs: the job of the sentence that is being taken."""

    job: Job

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self)["job"], name)


def _names(text: str, session: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(session)}(?![\w-])", text))
