"""Offers the local models once, and downloads them in another process while the app goes on."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from textual import work
from textual.content import Content

from ...core.errors import MemtuiError, RefusedError
from ...core.text.display import printable
from ..format.local_models import CANCELLED
from ..keys import LOCAL_MODELS
from ..panes.base import PaneScreen
from ..threads import on_a_thread
from ..widgets.bars import Button, ButtonBar, bar_of, key_button
from ..widgets.lines import fit, muted, text

if TYPE_CHECKING:
    from ...core.api import Memory
    from ...core.api.semantic import Download

SHOWN_SECONDS = 20
MEGABYTE = 10**6
ARE_ON = "The local models are on. `memtui semantic off` turns them off."
NOT_IN_THE_DEMO = "The demo downloads nothing. Run memtui for that."


class LocalModels(ButtonBar):
    """The line above the panes: the offer, the download's progress, or that it failed."""

    def __init__(self, main: PaneScreen) -> None:
        super().__init__(id="local-models")
        self._main, self._memory = main, main.memory
        self._download: asyncio.Task[None] | None = None
        self._offered: Download | None = None
        self._done = self._total = 0  # bytes
        self._is_asking = self._is_cancelling = False
        self._fault = ""

    @property
    def is_downloading(self) -> bool:
        return self._download is not None

    @work(group="local models")
    async def mention_once(self) -> None:
        """Shows the offer for this run, without taking the keyboard."""
        with suppress(MemtuiError):  # the key still opens it
            if self._is_due():
                self._offered = await on_a_thread(self._memory, _plan)
                if self._is_due():
                    self._memory.semantic.note_offer()
                    self.display = True

    def offer_once(self, then: Callable[[], object]) -> None:
        """Opens the offer as a step of the first run. A missing extra gets only the line."""
        if self._is_due() and not self._memory.semantic.missing_packages():
            self._ask(then)
        else:
            self.mention_once()
            then()

    def offer_or_cancel(self) -> None:
        if self._main.is_demo:
            raise RefusedError(NOT_IN_THE_DEMO)
        if self._download:
            self._is_cancelling = self._is_cancelling or self._download.cancel()
        elif self._memory.semantic.has_judge and not self._memory.semantic.fault():
            self.display = False
            self._main.tell(ARE_ON)
        elif not self._is_asking:
            self._ask(lambda: None)

    def _is_due(self) -> bool:
        is_busy = self._is_asking or self.display
        return not (self._main.is_demo or is_busy) and self._memory.semantic.is_offer_due()

    def _ask(self, then: Callable[[], object]) -> None:
        self._is_asking = True
        self._open_dialog(then)

    @work(group="local models")
    async def _open_dialog(self, then: Callable[[], object]) -> None:
        from ..dialogs.local_models import LocalModelsDialog

        def chosen(wanted: bool | None) -> None:
            self._is_asking, self._fault, self.display = False, "", bool(wanted)
            # A download that quitting cuts short is offered again.
            self._memory.semantic.note_offer(is_settled=not wanted)
            if wanted:
                self._start()
            then()

        with self._main.showing_refusals():
            plan = await on_a_thread(self._memory, _plan)
            if self.screen.is_active:
                self.app.clear_notifications()
                self.app.push_screen(LocalModelsDialog(plan, self._fault), chosen)
                return
        self._is_asking = False

    def _start(self) -> None:
        from ..processes import fetch_models

        self._done = self._total = 0
        self._download = asyncio.create_task(fetch_models(self._memory, self._advance))
        self._await(self._download)
        self.refresh()

    def _advance(self, done: int, total: int) -> None:
        self._done, self._total = done, total
        self.refresh()

    @work(group="local models")
    async def _await(self, download: "asyncio.Task[None]") -> None:
        news = "The local models are on, and compare your facts in the background."
        try:
            await download
            self._memory.semantic.wake()
        except MemtuiError as error:
            news = self._fault = printable(str(error))
        except asyncio.CancelledError:
            if not self._is_cancelling:  # the app is closing
                raise
            news = CANCELLED
            self._memory.semantic.note_offer()
        self._download, self._is_cancelling, self.display = None, False, bool(self._fault)
        if self.app.is_running:
            self.refresh()
            self.notify(
                news,
                severity="warning" if self._fault else "information",
                timeout=SHOWN_SECONDS,
                markup=False,
            )

    def render(self) -> Content:
        verb = "cancel" if self._download else "try again" if self._fault else "more, or dismiss"
        self.end = [key_button(LOCAL_MODELS, self.screen, verb)]
        room = self.size.width - self.end[0].label.cell_length
        self.start = [Button(fit(text(" ", self._state(room - 1)), room))]
        return super().render()

    def _state(self, room: int) -> Content:
        if self._fault:
            return text(("The local models weren't downloaded.", "$text-warning"))
        if not self._download:
            offer = self._offered
            cost = f"a {offer.megabytes:,} MB download" if offer else "an extra package"
            return text(("Find conflicts by meaning", "bold"), f", with {cost}.")
        if not self._total:
            return muted("Starting the download…")
        if self._done == self._total:
            return muted("Checking the download…")
        label = text(("Downloading models ", "bold"))
        total = f"{max(round(self._total / MEGABYTE), 1):,}"
        count = f" {self._done // MEGABYTE:>{len(total)},} of {total} MB "
        width = max(room - label.cell_length - len(count), 0)
        return text(label, bar_of(self._done, self._total, width), count)


def _plan(memory: "Memory") -> "Download | None":
    return None if memory.semantic.missing_packages() else memory.semantic.plan_download()
