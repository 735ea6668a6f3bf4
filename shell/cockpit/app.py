"""The cockpit's keys, its line for words, and the thread that keeps its page fresh."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from itertools import islice

from prompt_toolkit import Application
from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings

from ...base.display import Line, Span, asked, failed, unstyled
from ...base.errors import explain
from ...base.offer import Offer
from ...base.polling import ticks
from ...base.text import shorten
from ...sessions.fleet import snapshot
from .. import news
from ..conversation import Conversation
from ..voice.dictation import TALK_KEY, Dictation
from ..voice.input.utterance import Utterance
from . import actions, view
from .board import Board
from .cursor import At
from .desk import Desk, Left
from .drawing import Rows
from .page import Page, Sheet

REFRESH_SECONDS = 0.3
ASKING_SECONDS = 0.2
PAGE_ROWS = 10


class Cockpit:
    def __init__(self) -> None:
        self._inbox, self._stale = news.Inbox(), threading.Event()
        self._board, self._desk = Board(self._inbox), Desk(self._changed, self._outside)
        self._conversation, self._talking = Conversation(self._desk), threading.Lock()
        self._dictation = Dictation(self._heard, self._changed, lambda why: self._desk.show(failed(why)))
        self._line = Buffer(multiline=False, on_text_changed=self._typed)
        self._sheet: Sheet | None = None
        self._draft, self._was_typing, self._topic = "", False, ""
        rows = Rows(self._page, self._stale.set, self._enter)
        layout = view.layout(self._page, rows, self._line, self._recent, self._prompt, self._footer)
        self._resting = layout.current_window
        self._app: Application[None] = Application(
            layout, key_bindings=self._keys(), full_screen=True, mouse_support=True, before_render=self._settle
        )
        self._app.ttimeoutlen = 0.05

    def run(self, pane: str = "") -> None:
        """With a tmux pane, it shows the menu of the session there, and ends when that is over."""

        def start() -> None:
            threading.Thread(target=self._keep_fresh, daemon=True).start()
            if pane:
                self._desk.start(lambda: self._only_menu(pane))
            else:
                self._inbox.start(self._stale.set)
                self._conversation.warm()

        with closing(self._inbox), closing(self._dictation):
            self._app.run(pre_run=start)

    def _only_menu(self, pane: str) -> None:
        try:
            row = snapshot.in_pane(pane)
            actions.menu(At(self._desk, self._board, row.project, row))
        except (Left, KeyboardInterrupt):
            pass
        except Exception as error:
            self._desk.show(failed(str(explain(error))))
        if shown := self._desk.shown:
            self._desk.read("tess", shown, end=True)
        assert self._app.loop
        self._app.loop.call_soon_threadsafe(self._app.exit)

    def _keep_fresh(self) -> None:
        while True:
            page = self._page()
            before = page.title, page.choices, page.heading, page.detail
            try:
                page.refresh()
            except Exception as error:
                page.detail = [failed(str(explain(error)))]
            self._withdraw_outdated()
            for event in self._inbox.take():
                self._desk.show(news.line(event))
                if event.offer:
                    self._offer(event.offer)
            if before != (page.title, page.choices, page.heading, page.detail):
                self._app.invalidate()
            self._stale.wait(REFRESH_SECONDS)
            self._stale.clear()

    def _withdraw_outdated(self) -> None:
        if not (self._conversation.pending and self._talking.acquire(blocking=False)):
            return
        try:
            self._conversation.withdraw_outdated(None)
        except Exception as error:
            self._desk.show(failed(str(explain(error))))
        finally:
            self._talking.release()
        if not self._conversation.pending:
            self._app.invalidate()

    def _offer(self, offer: Offer) -> None:
        """Words that were begun before it, or that are being acted on, cannot be about it."""
        free = self._talking.acquire(blocking=False)
        try:
            idle = free and not (self._line.text or self._sheet or self._dictation.active)
            self._conversation.offer(offer, answerable=idle, rows=self._inbox.rows)
        except Exception as error:
            self._desk.show(failed(str(explain(error))))
        finally:
            if free:
                self._talking.release()

    def _page(self) -> Page:
        return self._sheet or self._board

    def _changed(self) -> None:
        self._app.invalidate()

    def _settle(self, _app: object) -> None:
        """Before each frame: show the oldest sheet that waits, and keep what was being typed until it has gone."""
        sheet = next(iter(self._desk.sheets[:1]), None)
        if sheet is self._sheet:
            return
        if self._sheet is None:
            self._draft, self._was_typing = self._line.text, self._typing()
        self._sheet = sheet
        self._line.reset(Document(sheet.text if sheet else self._draft))
        self._focus(typing=bool(sheet) or self._was_typing)
        self._stale.set()

    def _typing(self) -> bool:
        return self._app.layout.has_focus(self._line)

    def _focus(self, *, typing: bool) -> None:
        self._app.layout.focus(self._line if typing else self._resting)

    def _typed(self, line: Buffer) -> None:
        if self._sheet:
            self._sheet.text = line.text
            self._stale.set()

    def _recent(self) -> Sequence[Line]:
        return [] if self._sheet else list(islice(reversed(self._desk.log.copy()), view.RECENT_ROWS))[::-1]

    def _prompt(self) -> Line:
        return Span("▸ ", "accent") if self._typing() else Span("▸ " if self._line.text else "▸ / to type", "dim")

    def _footer(self) -> Line:
        busy = "working… Ctrl-C cancels · " if self._desk.jobs and not self._sheet else ""
        hint = "Enter sends · Esc leaves the line" if self._typing() and not self._sheet else self._page().hint
        if (question := self._conversation.pending) and not (self._sheet or self._dictation.status):
            return [*asked(shorten(question, 100)), Span("  answer it in the line · Esc drops it", "dim")]
        return self._dictation.status or Span(busy + hint, "dim")

    def _keys(self) -> KeyBindings:
        keys, resting = KeyBindings(), Condition(lambda: not self._typing())
        for action in actions.ACTIONS:
            for key in action.keys:
                keys.add(key, filter=resting)(lambda _, do=action.do: self._act(do))
        for key, step in {"up": -1, "c-p": -1, "down": 1, "c-n": 1}.items():
            keys.add(key)(lambda _, step=step: self._move(step))
        for key, step in {"pageup": -PAGE_ROWS, "pagedown": PAGE_ROWS}.items():
            keys.add(key)(lambda _, step=step: self._page().slide(step))
        for key in ("/", ":", "tab"):
            keys.add(key, filter=resting)(lambda _: self._focus(typing=True))
        keys.add("enter", filter=~resting)(lambda _: self._enter())
        keys.add("escape", eager=True)(lambda _: self._leave())
        keys.add("c-c")(lambda _: self._leave() if self._sheet or not self._desk.jobs else self._desk.interrupt())
        keys.add("q", filter=resting)(lambda _: self._quit())
        keys.add(TALK_KEY)(lambda _: self._dictation.key())
        return keys

    def _act(self, do: Callable[[At], object]) -> None:
        at = At(self._desk, self._board, self._board.project, self._board.row, self._conversation.pending)

        def job() -> None:
            do(at)
            self._stale.set()

        jobs = len(self._desk.jobs) + 1
        self._desk.start(job)
        self._await_sheet(jobs)

    def _await_sheet(self, jobs: int) -> None:
        """Give a job a moment to ask its question, so that words typed ahead are its answer and not keys."""
        for _ in ticks(ASKING_SECONDS, 0.002):
            if self._desk.sheets[:1] not in ([], [self._sheet]) or len(self._desk.jobs) < jobs:
                break
        self._settle(self._app)

    def _move(self, step: int) -> None:
        self._page().move(step)
        self._stale.set()

    def _enter(self) -> None:
        if self._sheet:
            jobs = len(self._desk.jobs)
            self._sheet.answer()
            self._await_sheet(jobs)
        elif self._typing() and self._line.text.strip():
            self._say(self._line.text)
            self._line.reset()
        else:
            self._act(actions.jump)

    def _leave(self) -> None:
        self._dictation.cancel()
        if self._sheet:
            self._sheet.answers.put(None)
        else:
            self._conversation.cancel()
            self._focus(typing=False)

    def _quit(self) -> None:
        if self._desk.jobs:
            self._desk.show(Span("a step is still running; wait for it, or cancel it with Ctrl-C", "warn"))
        else:
            self._app.exit()

    def _say(self, text: str, *, spoken: bool = False, doubtful: bool = False) -> None:
        """ "It" is the row under the cursor, once the cursor has moved."""
        row = self._board.row

        def job() -> None:
            self._desk.show([Span("you ▸ ", "dim"), text])
            with self._talking:
                if row and row.name != self._topic and not self._conversation.pending:
                    self._conversation.saw((), row.name)
                    self._topic = row.name
                turn, seen = self._conversation.take(text, spoken=spoken, doubtful=doubtful), 1
                while turn.question and not self._fits(unseen := self._desk.shown[seen:]):
                    seen = len(self._desk.shown)
                    turn = self._conversation.take(self._reply_to(unseen))
            if not turn.question and len(self._desk.shown[seen:]) >= view.RECENT_ROWS:
                self._desk.read(text, self._desk.shown[seen:])

        self._desk.start(job)

    def _fits(self, lines: Sequence[Line]) -> bool:
        """In the rows above the line. A yes covers only what could be seen."""
        width = max(self._app.output.get_size().columns, 1)
        rows = (len(row) // width + 1 for line in lines for row in unstyled(line).split("\n"))
        return sum(rows) < view.RECENT_ROWS

    def _reply_to(self, lines: Sequence[Line]) -> str:
        with suppress(Left):
            return self._desk.ask("your answer", "", lines)
        return "never mind"

    def _heard(self, heard: Utterance) -> None:
        def insert() -> None:
            self._focus(typing=True)
            self._line.insert_text(heard.text)

        if heard.hands_off:
            self._say(heard.text, spoken=True, doubtful=heard.doubtful)
        elif self._app.loop:
            self._app.loop.call_soon_threadsafe(insert)

    def _outside(self, program: Callable[[], int]) -> int:
        async def suspended() -> int:
            return await run_in_terminal(program, in_executor=True)

        assert self._app.loop
        return asyncio.run_coroutine_threadsafe(suspended(), self._app.loop).result()
