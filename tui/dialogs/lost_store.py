"""Says that the store was lost, and offers its backup."""

import asyncio
from collections.abc import Callable

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.api import Memory
from ...core.api.recovery import Loss, inspect_backup
from ...core.errors import MemtuiError
from ...hooks.memory import restore_backup
from ..format import words
from ..keys import key
from ..widgets.bars import ButtonBar, key_button
from ..widgets.lines import muted, text

RESTORE = key("enter", "restore", "restore it", "Go back to the backup.", "lost.restore")
AFRESH = key("s", "start_afresh", "start afresh", "Go on without it.", "lost.afresh")
LATER = key("escape", "later", "not now", "Decide later.", "lost.later")


class LostStore(ModalScreen[str]):
    """Ends with what it did, or with nothing."""

    BINDINGS = [RESTORE, AFRESH, LATER, key("q", "app.quit", "quit", "Quit.", "lost.quit")]

    def __init__(self, memory: Memory, loss: Loss) -> None:
        super().__init__()
        self.memory, self.loss, self.is_busy = memory, loss, False
        self.progress = Static()

    def compose(self) -> ComposeResult:
        backup, bar = self.loss.backup, ButtonBar()
        if backup:
            advice = muted(words.from_home(backup))
        else:
            advice = text("If you have one, run `memtui backup --restore FOLDER`.")
        news = text(
            (words.from_home(self.memory.home.store), "bold"),
            " was deleted or emptied. Your agents now know only what was captured since.\n\n",
            f"{self.loss.offer}\n",
            advice,
        )
        offers = [RESTORE, AFRESH, LATER] if backup else [AFRESH, LATER]
        bar.show([key_button(binding, self) for binding in offers])
        self.progress.display = False
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Memory was lost"
            yield Static(news, id="news")
            yield self.progress
            yield bar

    def action_restore(self) -> None:
        if backup := self.loss.backup:

            def restore() -> str:

                restore_backup(self.memory.home, inspect_backup(backup), self.memory.caller)
                return "Restored. `memtui ingest` reads what was said since."

            self._start("Restoring…", restore)

    def action_start_afresh(self) -> None:
        def afresh() -> str:
            with self.memory.reopen() as memory:
                kept = memory.maintenance.start_afresh()
            return "Started afresh." + (f" The backup stays in {kept}" if kept else "")

        self._start("Starting afresh…", afresh)

    def action_later(self) -> None:
        if not self.is_busy:
            self.dismiss()

    def _start(self, label: str, task: Callable[[], str]) -> None:
        if not self.is_busy:
            self.is_busy = self.progress.display = True
            self.progress.update(text("\n", label))
            self._finish(task)

    @work
    async def _finish(self, task: Callable[[], str]) -> None:
        try:
            self.dismiss(await asyncio.to_thread(task))
        except MemtuiError as error:
            self.is_busy = False
            self.progress.update(text("\n", (str(error), "$text-error")))
