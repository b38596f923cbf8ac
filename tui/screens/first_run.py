"""Getting history in: the first run's offers, reading behind a progress bar, agents, a model."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from textual import work
from textual.widgets import ProgressBar

from ...core.api import EVERYTHING
from ...core.api.recovery import find_loss
from ...core.errors import MemtuiError
from ..format import words
from ..format.words import NOT_IN_THE_DEMO
from ..panes.base import Frame, Pane

NO_MODEL_IN_THE_DEMO = "The demo never calls a model. Run memtui for that."


class Onboarding(ProgressBar):
    def __init__(self, frame: Frame, timeline: Pane, is_demo: bool) -> None:
        super().__init__(show_eta=False)
        self.frame, self.timeline, self.is_demo = frame, timeline, is_demo

    def welcome(self) -> None:
        """Only to an empty or a lost store: after that, no offer takes the keyboard."""
        if loss := find_loss(self.frame.memory.home):
            from ..dialogs.lost_store import LostStore

            self.app.push_screen(LostStore(self.frame.memory, loss), self._after_loss)
            return
        if self.timeline.main.items:
            return
        counts = self.frame.memory.within(EVERYTHING).counts()
        if counts.sessions or counts.facts or counts.proposed:
            return
        from ...hooks.agents.hosts import history_by_agent
        from ..dialogs.welcome import Welcome

        found = {
            Path(os.path.commonpath(places)): sum(  # a line for each agent, so that they all fit
                map(self.frame.memory.capture.count_transcripts, places)
            )
            for places in history_by_agent()
        }
        found = {place: files for place, files in found.items() if files}

        def chosen(choice: str | None) -> None:
            if choice == "demo" or (choice and not found):
                self.app.exit("demo")
                return
            if choice:
                self.read()
            self.connect(asked=False)

        self.app.push_screen(Welcome(found), chosen)

    def _after_loss(self, news: str | None) -> None:
        if news:
            self.frame.reload()
            self.frame.tell(news)
            self.welcome()

    @work(exclusive=True, group="connecting")
    async def connect(self, asked: bool = True) -> None:
        from ...hooks.install.plan import detect, plan_install  # slow, and seldom needed
        from ..dialogs.connect import Connect

        try:
            if self.is_demo:
                raise MemtuiError(NOT_IN_THE_DEMO)
            plan = await asyncio.to_thread(plan_install, self.frame.memory.home, detect())
            if asked and not plan.agents:
                raise MemtuiError("No agent was found on this machine.")
        except MemtuiError as error:
            self.frame.tell(str(error), refused=True)
            return
        if not self.screen.is_active:
            return
        if asked:
            self.app.push_screen(Connect(plan))
        elif plan.changes:
            self.app.push_screen(Connect(plan), lambda _: self.offer_model(asked=False))
        elif plan.agents:
            self.offer_model(asked=False)

    def offer_model(self, asked: bool = True) -> None:
        from ..dialogs.model import ModelDialog

        if self.is_demo:
            self.frame.tell(NO_MODEL_IN_THE_DEMO, refused=True)
        elif asked or not self.frame.memory.config.model.via:
            self.app.push_screen(ModelDialog(self.frame.memory), lambda _: self.frame.reload())

    def on_mount(self) -> None:
        """A session that fell quiet after its last hook has had nobody to start the model."""
        with suppress(OSError):
            self.frame.memory.model.wake()

    def read(self) -> None:

        if self.is_demo:
            self.frame.tell(NOT_IN_THE_DEMO, refused=True)
        elif self.display:
            self.frame.tell("Already reading.")
        elif not self.frame.memory.capture.history():
            self.frame.tell("No agent's history was found on this machine.", refused=True)
        else:
            self.update(total=None, progress=0)
            self.display = True
            self._read()

    @work(group="reading")
    async def _read(self) -> None:
        from ..ingest_process import read_history

        def advance(done: int, total: int) -> None:
            self.update(total=max(total, 1), progress=done)

        try:
            report = await read_history(self.frame.memory.home, advance)
        except MemtuiError as error:
            self.frame.tell(str(error), refused=True)
        else:
            if not self.timeline.main.was_moved:  # it would rest on whichever was read first
                self.timeline.main.show([], reset=True)
            self.frame.reload()
            news = [words.ingest_summary(report), *words.ingest_remarks(report)]
            self.frame.tell("\n".join(news + report.problems[:3]), refused=bool(report.problems))
        self.display = False
