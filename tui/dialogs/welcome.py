"""What the app offers as it opens on an empty store, or on one that was lost."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.api import Memory
from ...core.api.recovery import Loss, inspect_backup
from ...core.errors import MemtuiError
from ...core.text.display import plural
from ...hooks.memory import restore_backup
from ..format import words
from ..keys import IMPORT, key, real_names
from ..threads import on_a_thread
from ..widgets.bars import KEY, ButtonBar, key_button
from ..widgets.lines import muted, text
from .base import dialog_box

READ = key("enter", "dismiss('read')", "read it", "Read the history.", "welcome.read")
DEMO = key("d", "dismiss('demo')", "see the demo", "Open the demo.", "welcome.demo")
LATER = key("escape", "dismiss", "not now", "Go on with an empty store.", "welcome.later")
IMPORTING = " to import a CLAUDE.md or another tool's memory."
RESTORE = key("enter", "restore", "restore it", "Go back to the backup.", "lost.restore")
AFRESH = key("s", "start_afresh", "start afresh", "Go on without it.", "lost.afresh")
DECIDE_LATER = key("escape", "later", "not now", "Decide later.", "lost.later")


class Welcome(ModalScreen[str]):
    """Offers to read the history that was found, or else the demo."""

    BINDINGS = [READ, DEMO, LATER, key("q", "app.quit", "quit", "Quit.", "welcome.quit")]

    def __init__(self, found: Mapping[Path, int]) -> None:
        super().__init__()
        self.found = found  # the number of files in each place that holds history

    def compose(self) -> ComposeResult:
        if self.found:
            places = (
                text("  ", (words.from_home(place), "bold"), muted(f"  {plural(files, 'file')}\n"))
                for place, files in self.found.items()
            )
            news = text(
                "Your agents have left history here:\n",
                *places,
                "\nmemtui keeps its own copy with secrets removed, and never changes the"
                " originals. Nothing leaves this machine unless you ask.",
            )
        else:
            news = text(
                "No agent's history was found on this machine.\n\nThe demo shows a few weeks of"
                " made-up work in a throwaway store. To read transcripts from elsewhere, run"
                " `memtui ingest PATH`."
            )
        news = text(news, "\n\nAfterwards, press ", (real_names(IMPORT, self)[0], KEY), IMPORTING)
        bar = ButtonBar()
        offers = [READ, DEMO] if self.found else [DEMO]
        bar.show([key_button(binding, self) for binding in (*offers, LATER)])
        yield dialog_box("Welcome to memtui", Static(news, id="news"), bar)


class LostStore(ModalScreen[str]):
    """Says that the store was lost, and offers its backup. Its result says what it did."""

    BINDINGS = [RESTORE, AFRESH, DECIDE_LATER, key("q", "app.quit", "quit", "Quit.", "lost.quit")]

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
        offers = [RESTORE, AFRESH, DECIDE_LATER] if backup else [AFRESH, DECIDE_LATER]
        bar.show([key_button(binding, self) for binding in offers])
        self.progress.display = False
        yield dialog_box("Memory was lost", Static(news, id="news"), self.progress, bar)

    def action_restore(self) -> None:
        if (folder := self.loss.backup) is None:
            return

        def restore() -> str:
            restore_backup(self.memory.home, inspect_backup(folder), self.memory.caller)
            return "Restored. `memtui ingest` reads what was said since."

        self._start("Restoring…", lambda: asyncio.to_thread(restore))

    def action_start_afresh(self) -> None:
        def start_afresh(memory: Memory) -> str:
            kept = memory.maintenance.start_afresh()
            return f"Started afresh. The backup stays in {kept}" if kept else "Started afresh."

        self._start("Starting afresh…", lambda: on_a_thread(self.memory, start_afresh))

    def action_later(self) -> None:
        if not self.is_busy:
            self.dismiss()

    def _start(self, label: str, task: Callable[[], Awaitable[str]]) -> None:
        if not self.is_busy:
            self.is_busy = self.progress.display = True
            self.progress.update(text("\n", label))
            self._finish(task)

    @work
    async def _finish(self, task: Callable[[], Awaitable[str]]) -> None:
        try:
            self.dismiss(await task())
        except MemtuiError as error:
            self.is_busy = False
            self.progress.update(text("\n", (str(error), "$text-error")))
