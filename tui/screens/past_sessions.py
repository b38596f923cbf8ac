"""Has the person's own model read past history, in another process, and shows how far it is."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from textual import work
from textual.content import Content

from ...core.errors import MemtuiError, RefusedError
from ...core.text.display import plural, printable
from ..keys import READ_PAST, real_names
from ..panes.base import PaneScreen
from ..widgets.bars import Button, ButtonBar, bar_of, key_button
from ..widgets.lines import fit, muted, text

if TYPE_CHECKING:
    from ...core.api.model import HistoryPlan, HistoryRun

SHOWN_SECONDS = 20
SHORTEST_BAR = 8


class PastSessions(ButtonBar):
    """The line above the panes: a reading's progress, or the offer to go on with one."""

    def __init__(self, main: PaneScreen, is_ingesting: Callable[[], bool]) -> None:
        super().__init__(id="past-sessions")
        self._main, self._memory, self._is_ingesting = main, main.memory, is_ingesting
        self._reading: asyncio.Task[HistoryRun] | None = None
        self._run: HistoryRun | None = None  # as it last reported
        self._is_stopping = False
        self._fault = ""
        self._left = 0  # of a stopped reading's sessions

    @property
    def is_reading(self) -> bool:
        return self._reading is not None

    def offer_or_stop(self) -> None:
        from ..dialogs.past_sessions import PastSessionsDialog

        if self._reading:
            if not self._is_stopping:
                self._is_stopping = self._reading.cancel()
                self.refresh()
        elif self._memory.model.is_reading_history():
            raise RefusedError("Your history is being read in another terminal.")
        else:
            self.app.clear_notifications()
            dialog = PastSessionsDialog(self._memory, self._is_ingesting, self._fault)
            self.app.push_screen(dialog, self._chosen)

    def offer_to_go_on(self) -> None:
        """Shows the line if a reading was left unfinished. Only the person's keys start it."""
        if not self._reading:
            stopped = self._memory.model.unfinished_history()
            self._left = stopped.left if stopped and not stopped.is_running else 0
            self.display = self._left > 0
            self.refresh()

    def notice_changes(self) -> None:
        """Takes the offer back if another terminal or an undo has overtaken it."""
        if self.display:
            self.offer_to_go_on()

    def _chosen(self, plan: "HistoryPlan | None") -> None:
        from ..processes import read_history

        self._fault = ""
        if plan:
            self._run, self._left = None, len(plan.sessions)
            self._reading = asyncio.create_task(read_history(self._memory, plan, self._advance))
            self._await(self._reading)
        elif self.display:
            with suppress(MemtuiError):  # it is only offered once more
                self._memory.model.decline_history()
        self.display = plan is not None
        self._main.reload()

    def _advance(self, run: "HistoryRun") -> None:
        self._run = run
        self.refresh()

    @work(group="past sessions")
    async def _await(self, reading: "asyncio.Task[HistoryRun]") -> None:
        from ..format.past_sessions import run_summary

        try:
            self._run = await reading
            self._fault = self._run.fault or ""
        except MemtuiError as error:
            self._fault = str(error)
        except asyncio.CancelledError:
            if not self._is_stopping:  # the app is closing
                raise
        self._reading, self._is_stopping = None, False
        if not self.app.is_running:
            return
        self._main.reload()
        self.offer_to_go_on()
        news = [run_summary(self._run)] if self._run else []
        if self._fault:
            self._fault = f"Reading stopped, and nothing is lost. {self._fault}"
            news.insert(0, self._fault)
        elif not self._run or self._run.left:
            news.insert(0, "Stopped. Nothing is lost.")
        else:
            news.append(f"{real_names(READ_PAST, self)[0]}, then u, takes it back.")
        self.app.clear_notifications()
        self.notify(
            printable("\n".join(news)),
            severity="warning" if self._fault else "information",
            timeout=SHOWN_SECONDS,
            markup=False,
        )
        with suppress(OSError):  # the background had to wait for this
            self._memory.model.wake()

    def render(self) -> Content:
        verb = "stop" if self._reading else "go on, or dismiss"
        self.end = [key_button(READ_PAST, self.screen, verb)]
        room = self.size.width - self.end[0].label.cell_length
        self.start = [Button(fit(text(" ", self._state(room - 1)), room))]
        return super().render()

    def _state(self, room: int) -> Content:
        from ..format.past_sessions import found_so_far

        run = self._run
        if not self._reading:
            how = "failed" if self._fault else "stopped"
            to_go = f"{plural(self._left, 'session')} to go"
            return text((f"Reading history {how}, with {to_go}.", "$text-warning"))
        if self._is_stopping:
            return muted("Stopping…")
        if run is None:
            return muted("Starting to read history…")
        if run.is_held_up:
            return muted("Waiting until your model has finished in the background…")
        count = text(("Reading ", "bold"), f"{run.read:,} of {run.sessions:,} ")
        found = text(f" {found_so_far(run)}", muted(f" · call {run.calls + bool(run.left):,} "))
        width = max(room - count.cell_length - found.cell_length, SHORTEST_BAR)
        return text(count, bar_of(run.read, run.sessions, width), found)
