"""Starts the clean-up after an upgrade, and the local judge, if nobody has. Mentions each once."""

from contextlib import suppress

from textual.screen import Screen

from ...core.errors import MemtuiError
from ..format import words
from ..keys import real_names
from ..panes.base import PaneScreen
from .main_keys import UNDO

SHOWN_SECONDS = 30


class CleanUp:
    def __init__(self, screen: Screen[None], main: PaneScreen) -> None:
        self._screen, self._main, self._memory = screen, main, main.memory
        self._is_awaited = False

    def start(self) -> None:
        self._is_awaited = True
        with suppress(MemtuiError):
            self._memory.semantic.wake(for_turns=False)
        if self._memory.capture.is_clean_up_due():
            self._screen.run_worker(self._run(), group="clean-up")
        else:
            self.mention()

    async def _run(self) -> None:
        from ..processes import clean_up

        with self._main.showing_refusals():
            await clean_up(self._memory)
            self._main.reload()
            self.mention()

    def mention(self) -> None:
        """It waits for the end, which may be the worker's, and for any dialog to close."""
        screen = self._screen
        if not (self._is_awaited and screen.is_active):
            return
        with suppress(MemtuiError):  # the store is busy, or this isn't the person's terminal
            capture = self._memory.capture
            while done := capture.clean_up_news():
                undo = words.how_to_undo(done)
                if not done.later and capture.is_clean_up_next_to_undo():
                    undo = f"{real_names(UNDO, screen)[0]} puts it all back."
                news = f"{words.clean_up_summary(done)}\nThe Ledger lists each change, and {undo}"
                screen.notify(news, timeout=SHOWN_SECONDS, markup=False)
            if fault := self._memory.semantic.fault(only_news=True):
                screen.notify(fault, severity="warning", timeout=SHOWN_SECONDS, markup=False)
