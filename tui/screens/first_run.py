"""The first run's offers, which also have keys: history, local models, agents, a model."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from textual import work
from textual.widgets import ProgressBar

from ...core.api import EVERYTHING
from ...core.api.recovery import find_loss
from ...core.errors import MemtuiError, RefusedError
from ..format import words
from ..format.words import NOT_IN_THE_DEMO
from ..panes.base import Pane, PaneScreen
from .local_models import LocalModels
from .past_sessions import PastSessions

NO_MODEL_IN_THE_DEMO = "The demo never calls a model. Run memtui for that."


class FirstRun(ProgressBar):
    """Makes the offers in turn. On screen, it is the progress bar while history is read."""

    def __init__(self, main_screen: PaneScreen, timeline: Pane) -> None:
        super().__init__(show_eta=False)
        self.main_screen, self.timeline = main_screen, timeline
        self.memory, self.is_demo = main_screen.memory, main_screen.is_demo
        self.past_sessions = PastSessions(main_screen, lambda: self.is_reading)
        self.local_models = LocalModels(main_screen)
        self._has_greeted = False

    @property
    def is_reading(self) -> bool:
        return self.display

    def welcome(self) -> None:
        """Greets an empty or a lost store. After that, no offer takes the keyboard."""
        if loss := find_loss(self.memory.home):
            from ..dialogs.welcome import LostStore

            self.app.push_screen(LostStore(self.memory, loss), self._after_loss)
            return
        if self.timeline.rows.items:
            return
        counts = self.memory.within(EVERYTHING).counts()
        if counts.sessions or counts.facts or counts.proposed:
            return
        from ...hooks.agents.hosts import history_by_agent
        from ..dialogs.welcome import Welcome

        found = {
            Path(os.path.commonpath(places)): sum(  # a line for each agent, so that they all fit
                map(self.memory.capture.count_transcripts, places)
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
            else:
                self._follow()
            self.local_models.offer_once(then=lambda: self.connect(asked=False))

        self._has_greeted = True
        self.app.push_screen(Welcome(found), chosen)

    def mention_local_models(self) -> None:
        """Tells a store that is past its first run, as after an upgrade."""
        if not self._has_greeted and self.screen.is_active:
            self.local_models.mention_once()

    def follow_files(self) -> None:
        """Catches up with rules files and notes. A first run waits for the person's answer."""
        if not (self._has_greeted or self.is_demo) and self.screen.is_active:
            self._follow()

    @work(exclusive=True, group="following")
    async def _follow(self) -> None:
        from ..processes import follow

        def is_due() -> bool:
            with self.memory.reopen() as memory:
                return memory.files.is_due()

        with self.main_screen.showing_refusals():
            if await asyncio.to_thread(is_due):
                news = words.followed_summary(await follow(self.memory))
                self.main_screen.reload()
                if news:
                    self.main_screen.tell(news)

    def _after_loss(self, news: str | None) -> None:
        if news:
            self.main_screen.reload()
            self.main_screen.tell(news)
            self.welcome()

    @work(exclusive=True, group="connecting")
    async def connect(self, asked: bool = True) -> None:
        """Offers to connect the agents. Unless `asked`, only if there is something to do."""
        from ...hooks.install.plan import detect, plan_install  # slow, and seldom needed
        from ..dialogs.connect import Connect

        try:
            if self.is_demo:
                raise MemtuiError(NOT_IN_THE_DEMO)
            plan = await asyncio.to_thread(plan_install, self.memory.home, detect())
            if asked and not plan.agents:
                raise MemtuiError("No agent was found on this machine.")
        except MemtuiError as error:
            self.main_screen.tell(str(error), refused=True)
            return
        if not self.screen.is_active:
            return
        if asked:
            self.app.push_screen(Connect(plan))
        elif plan.changes:
            self.app.push_screen(Connect(plan), lambda _: self._offer_a_model_once())
        elif plan.agents or self._has_history:
            self._offer_a_model_once()

    @property
    def _has_history(self) -> bool:
        return self.is_reading or self.memory.within(EVERYTHING).counts().sessions > 0

    def _offer_a_model_once(self) -> None:
        if self._has_history:
            with self.main_screen.showing_refusals():
                self.offer_or_stop_past()
        elif not self.memory.config.model.via:
            self.offer_model()

    def offer_model(self) -> None:
        from ..dialogs.model import ModelDialog

        def closed(wants_the_past: bool | None) -> None:
            self.main_screen.reload()
            if wants_the_past and not self.past_sessions.is_reading:
                with self.main_screen.showing_refusals():
                    self.offer_or_stop_past()

        self._refuse_the_demo()
        self.app.push_screen(ModelDialog(self.memory), closed)

    def offer_or_stop_past(self) -> None:
        self._refuse_the_demo()
        self.past_sessions.offer_or_stop()

    def _refuse_the_demo(self) -> None:
        if self.is_demo:
            raise RefusedError(NO_MODEL_IN_THE_DEMO)

    def on_mount(self) -> None:
        """Starts the model for sessions that fell quiet after their last hook."""
        with suppress(OSError):
            self.memory.model.wake()

    def read(self) -> None:
        """Reads what is new in the agents' history."""
        if self.is_demo:
            self.main_screen.tell(NOT_IN_THE_DEMO, refused=True)
        elif self.is_reading:
            self.main_screen.tell("Already reading.")
        elif not self.memory.capture.history():
            self.main_screen.tell("No agent's history was found on this machine.", refused=True)
            self._follow()
        else:
            self.update(total=None, progress=0)
            self.display = True
            self._read()

    @work(group="reading")
    async def _read(self) -> None:
        from ..processes import ingest

        def advance(done: int, total: int) -> None:
            self.update(total=max(total, 1), progress=done)

        try:
            report = await ingest(self.memory, advance)
        except MemtuiError as error:
            self.main_screen.tell(str(error), refused=True)
        else:
            if not self.timeline.rows.was_moved:  # it would rest on whichever was read first
                self.timeline.rows.show([], reset=True)
            self.main_screen.reload()
            news = [words.ingest_summary(report), *words.ingest_remarks(report)]
            self.main_screen.tell(
                "\n".join(news + report.problems[:3]), refused=bool(report.problems)
            )
        self.display = False
