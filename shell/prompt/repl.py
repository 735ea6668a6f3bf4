"""The prompt: a line to type or dictate into, with news above it and the fleet below it."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from prompt_toolkit import PromptSession
from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.styles import Style

from ...base import paths
from ...base.display import Line, Span, failed
from ...base.errors import TessError
from ...base.user import User
from ...intents.table import Reach
from ...sessions.row import Row
from .. import news
from ..conversation import Conversation
from ..help import completion
from ..ui.styled import fragments
from ..voice.dictation import TALK_KEY, Dictation
from ..voice.input.utterance import Utterance
from ..voice.output.narrator import Narrator
from ..voice.output.script import Passage
from .starts import Starts

if TYPE_CHECKING:
    from ..voice.output.speaker import Reading, Speaker

FAREWELLS = ("exit", "quit")
TICK_SECONDS = 0.1


def run(user: User, speaker: "Speaker | None" = None) -> None:
    Repl(user, speaker).run()


class Repl:
    def __init__(self, user: User, speaker: "Speaker | None") -> None:
        self._user, self._speaker = user, speaker
        self._notes: list[Line] = []
        self._starts = Starts(self._notes.append)
        self._conversation = Conversation(user, starter=self._starts.run)
        self._narrator = Narrator(self._conversation)
        self._saying: tuple[Passage, Reading] | None = None
        self._news = news.Inbox()
        self._too_late: list[Row] = []
        self._dictated: list[Utterance] = []
        self._dictation = Dictation(self._dictated.append, self._redraw, lambda why: self._notes.append(failed(why)))
        self._draft = ""
        self._started = False
        self._prompt: PromptSession[str | Utterance] = PromptSession(
            fragments(["you ", Span("▸ ", "accent")]),
            history=_History(paths.state_dir() / "prompt_history"),
            completer=_Completer(),
            complete_while_typing=False,
            reserve_space_for_menu=4,
            bottom_toolbar=self._toolbar,
            key_bindings=self._keys(),
            style=Style.from_dict({"bottom-toolbar": "noreverse"}),
        )
        if speaker:
            self._prompt.app.key_processor.before_key_press += lambda _: speaker.hush()

    def run(self) -> None:
        with closing(self._news), closing(self._dictation), suppress(EOFError):
            while True:
                try:
                    self._take(self._read())
                except KeyboardInterrupt:
                    self._dictation.cancel()
                    self._conversation.cancel()
                    self._user.show(Span("cancelled", "dim"))
                while self._too_late:
                    self._conversation.told(self._too_late.pop(0))
        self._starts.wait(self._user)
        self._user.show(*self._notes)

    def _read(self) -> str | Utterance:
        def start() -> None:
            self._prompt.app.create_background_task(self._attend())

        draft, self._draft = self._draft, ""
        return self._prompt.prompt(default=draft, pre_run=start)

    def _take(self, line: str | Utterance) -> None:
        spoken = isinstance(line, Utterance)
        heard = line if isinstance(line, Utterance) else Utterance(line)
        if not spoken and heard.text.strip().lower() in FAREWELLS:
            raise EOFError
        if not heard.text.strip():
            return
        if self._saying:
            self._narrator.heard(self._saying[0], self._saying[1].heard)
        if self._speaker and (wish := self._narrator.wish(heard.text)):
            self._speaker.hush()
            self._say(self._narrator.steer(wish))
            return
        turn = self._conversation.take(heard.text, spoken=spoken, doubtful=heard.doubtful)
        if self._speaker:
            self._say(self._narrator.reply(turn))

    def _say(self, passage: Passage) -> None:
        if self._speaker:
            self._saying = passage, self._speaker.read(passage.pieces)

    async def _attend(self) -> None:
        """While the prompt is up, bring in what the other threads have for it. They never write over a step."""
        if not self._started:  # not before the first prompt is drawn, which would wait for these threads' imports
            self._started = True
            self._news.start(self._redraw)
            self._conversation.warm()
            if self._speaker:
                self._dictation.open()
        while True:
            if self._notes or self._news.waiting:
                await run_in_terminal(self._announce)
            while self._dictated:
                self._insert(self._dictated.pop(0))
            await asyncio.sleep(TICK_SECONDS)

    def _announce(self) -> None:
        while self._notes:
            self._user.show(self._notes.pop(0))
        if self._news.waiting:
            self._conversation.withdraw_outdated(self._news.rows)
        earlier = self._conversation.pending
        events = list(self._news.take())
        for event in events:
            self._user.show(news.line(event))
            # A line that was begun before the news cannot be about it.
            late = bool(self._prompt.default_buffer.text or self._dictation.active or self._conversation.pending)
            if late:
                self._too_late.append(event.row)
            else:
                self._conversation.told(event.row)
            offered = None
            if event.offer:
                with suppress(TessError):  # the news stands without it
                    offered = self._conversation.offer(event.offer, answerable=not late, rows=self._news.rows)
            if self._speaker and not self._narrator.muted:
                self._say(self._narrator.news(event, offered))
        if events and (earlier or events[1:]):  # a yes is for the open question, not for the news under it
            self._conversation.remind()

    def _insert(self, heard: Utterance) -> None:
        buffer = self._prompt.default_buffer
        if heard.hands_off:
            self._draft, buffer.text = buffer.text, heard.text
            self._prompt.app.exit(result=heard)
        else:
            buffer.insert_text(f" {heard.text}" if buffer.document.text_before_cursor[-1:].strip() else heard.text)

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        keys.add(TALK_KEY)(lambda _: self._dictation.key())
        return keys

    def _toolbar(self) -> StyleAndTextTuples:
        hints = Span("    Ctrl-T talks · Tab completes · Ctrl-D leaves", "dim")
        return fragments(self._dictation.status or [*self._news.summary(), hints])

    def _redraw(self) -> None:
        self._prompt.app.invalidate()


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError):  # on a full or read-only disk the line still runs
            paths.private(paths.state_dir())
            super().store_string(string)


class _Completer(Completer):
    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        begun = document.get_word_before_cursor(WORD=True)
        before = document.text_before_cursor.removesuffix(begun).split()
        with suppress(TessError):  # the line meets the same fault when it runs, and reports it
            for word, meaning in completion.offers(before, begun, Reach.REPL).items():
                yield Completion(word, -len(begun), display_meta=meaning)
