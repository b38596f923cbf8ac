"""`memory.model`: distilling with the person's own model."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .. import clock
from ..config.keys import checked_model
from ..config.load import load_config
from ..config.model import ModelSettings
from ..errors import MemtuiError, RefusedError
from ..model import PERSON
from ..store.history_readings import (
    close_readings,
    is_running,
    last_reading,
    last_reading_action,
    open_reading,
    sole_reading,
)
from ..store.journal import Job, undo_step
from ..store.model_calls import Usage, retry_at_once, usage
from ..store.view import View
from .arguments import SessionOrId, When, seconds, session_of
from .context import Area, Progress, no_progress

if TYPE_CHECKING:
    from ..curate.undo import Undone
    from ..llm.apply import Tally as Tally
    from ..llm.history import HistoryPlan as HistoryPlan
    from ..llm.history import HistoryRun as HistoryRun
    from ..llm.history import Watch
    from ..llm.run import Run as Run
    from ..llm.submit import Request as Request
    from ..llm.submit import Submitted as Submitted

__all__ = ["Model", "ModelSettings", "Unfinished"]

NO_READER = (
    "No agent that memtui can call is on the PATH. Give a server's URL, or ask any connected agent"
    " to use its `memtui-read-history` skill."
)


@dataclass(frozen=True)
class Unfinished:
    """The rest of a reading of history."""

    view: View
    since: float
    left: int  # sessions
    is_running: bool


class Model(Area):
    """It is off until the person turns it on, since it sends their sessions to that model."""

    @property
    def settings(self) -> ModelSettings:
        """The `[model]` table."""
        return self._store.config.model

    def reread(self) -> None:
        """Reads that table again, which another process may have changed."""
        self._store.config = replace(self._store.config, model=load_config(self.home).model)

    def agents(self) -> list[str]:
        """Returns the agents on the PATH through which a model can be asked."""
        return self._agents.with_a_model()

    def usage(self) -> Usage:
        """Returns today's calls and tokens, and the last fault."""
        return usage(self._store)

    def waiting(self, settings: ModelSettings | None = None) -> int:
        """Counts the sessions in view that the model has yet to read."""
        from ..llm.queue import waiting

        return len(waiting(self._store, settings or self.settings, self._view))

    def plan(self, via: str | None = None, name: str | None = None) -> ModelSettings:
        """Returns the settings for asking an agent or a URL, once that is known to be usable."""
        current = self.settings
        if not (via := via or current.via or next(iter(self.agents()), None)):
            raise RefusedError(NO_READER)
        settings = self._agents.route(current, via, name)
        # What was agreed for one destination, or before it was turned off, isn't for the next.
        is_new = not current.is_on or settings.via != current.via
        return replace(settings, since=clock.now()) if is_new else settings

    def adjusted(
        self,
        settings: ModelSettings,
        name: str | None = None,
        daily_calls: int | None = None,
        since: When | None = None,
    ) -> ModelSettings:
        """Returns settings with another model, daily cap or earliest session."""
        given = {"name": name, "daily_calls": daily_calls}
        values = checked_model({k: v for k, v in given.items() if v is not None}, "model")
        start = seconds(since)
        return replace(settings, since=settings.since if start is None else max(start, 0), **values)

    def turn_on(self, settings: ModelSettings) -> None:
        """Saves a plan. From then on, redacted sessions are sent to that model."""
        from ..config.edit import turn_model_on

        with self._writing():
            turn_model_on(self.home, settings)
            retry_at_once(self._store)
            self.reread()

    def turn_off(self) -> bool:
        """Stops sending sessions, history too, and says whether it was on. What it found stays."""
        from ..config.edit import turn_model_off

        with self._writing():
            was_on = turn_model_off(self.home)
            self.reread()
            close_readings(self._store)
            return was_on

    def run(self, settings: ModelSettings | None = None, progress: Progress = no_progress) -> "Run":
        """Has the model read the waiting sessions in view now, up to the daily cap."""
        from ..llm.run import run_by_hand

        if not self.settings.is_on:
            raise RefusedError("No model is on. `memtui model on` says what it costs, and asks.")
        settings = settings or self.settings
        with (
            self._writing(agents_too=settings == self.settings),
            self._agents.asking(self.home) as ask,
        ):
            return run_by_hand(self._store, settings, ask, self._view, progress)

    def plan_history(
        self,
        via: str | None = None,
        name: str | None = None,
        *,
        since: When | None = None,
        view: View | None = None,
    ) -> "HistoryPlan":
        """Returns what reading the unread sessions in view would send, where, and at what cost.

        It sends nothing. Without `via`, it takes the first of `readers()`. Given a wider `view`,
        it still begins with the current project.
        """
        from ..llm.history import plan_history

        readers, current = self.readers(), self.settings
        if not (via or readers):
            raise RefusedError(NO_READER)
        via = via or readers[0][0]
        name = dict(readers).get(via) if name is None else name
        settings = self._agents.route(current, via, name)
        if current.is_on and settings.via == current.via:  # the gateway that was agreed to
            settings = replace(settings, routing=current.routing)
        settings = replace(settings, since=max(seconds(since) or 0, 0))
        return plan_history(self._store, settings, view or self._view, self.project_here())

    def project_here(self) -> int | None:
        """Returns the id of the project that is read first, if the store knows it."""
        with suppress(MemtuiError):  # the working folder may be gone
            if project := self._memory.project:
                return project.id
        return None

    def readers(self) -> list[tuple[str, str]]:
        """Returns each agent or URL that could read history, with any name for its model.

        An unfinished reading's is first, then that of the settings, then that of the last reading.
        """
        last, agents = last_reading(self._store), self.agents()
        known = [(self.settings.via, self.settings.name)]
        if last:
            known.insert(0 if last.is_open else 1, (last.via, last.name))
        names: dict[str, str] = {}
        for via, name in [*known, *((agent, "") for agent in agents)]:
            if via in agents or ("://" in via and name):
                names.setdefault(via, name)
        return [*names.items()]

    def read_history(self, plan: "HistoryPlan", watch: "Watch" = lambda _: None) -> "HistoryRun":
        """Has the model read a plan's sessions, whether or not it is on, and with no daily cap.

        `watch` is told how far it is before each call. To stop, interrupt it or raise from `watch`:
        what was answered stays, and the next plan holds the rest.
        """
        from ..llm.history import HistoryRun, read_history

        total = len(plan.sessions)
        held_up = HistoryRun(sessions=total, left=total, is_held_up=True)
        with self._writing(), sole_reading(self.home):
            if not total:
                return HistoryRun()
            job = open_reading(self._store, plan.settings, plan.view)
            with self._agents.asking(self.home, lambda: watch(held_up)) as ask:
                return read_history(self._store, plan, job, ask, watch)

    def is_reading_history(self) -> bool:
        """Whether any process is reading history now."""
        return is_running(self.home)

    def unfinished_history(self) -> Unfinished | None:
        """Returns what is left of a reading that was stopped, or that is still running."""
        if not (last := last_reading(self._store)) or not last.is_open:
            return None
        from ..llm.queue import waiting

        left = len(waiting(self._store, replace(self.settings, since=last.since), last.view))
        return Unfinished(last.view, last.since, left, is_running(self.home)) if left else None

    def decline_history(self) -> None:
        """Ends the offer to go on with a stopped reading. A new plan still holds the rest."""
        with self._writing(), sole_reading(self.home):
            close_readings(self._store)

    def can_undo_history(self) -> bool:
        """Whether a reading of history is left to undo."""
        return last_reading_action(self._store) is not None

    def undo_history(self) -> "Undone":
        """Reverses the last reading of history, with all its stops, whatever was done since."""
        from ..curate.undo import undo_history

        with self._writing():
            return undo_history(self._store)

    def next(self, limit: int | None = None, max_tokens: int | None = None) -> list["Request"]:
        """Returns a request for each unread session in view, for a model that you ask yourself.

        It works while the model is off. With `max_tokens`, the requests together stay within that,
        and a long session comes a part at a time.
        """
        from ..llm.queue import waiting
        from ..llm.submit import first_requests

        settings = replace(self.settings, since=0)
        queue = waiting(self._store, settings, self._view, self.project_here())
        return first_requests(self._store, queue, limit, max_tokens)

    def submit(self, session: SessionOrId, answer: str, through: int | None = None) -> "Submitted":
        """Checks and stores a model's answer for a whole session, or up to the event `through`."""
        from ..llm.queue import waiting
        from ..llm.submit import check_handed_out, submit_answer

        found = session_of(self._store, session)
        if by_agent := self._memory.actor != PERSON:
            queue = waiting(self._store, replace(self.settings, since=0), self._view)
            check_handed_out(self._store, found, self._view, queue)
        with self._writing(agents_too=True), undo_step(Job.MODEL, by_hand=not by_agent):
            submitted = submit_answer(self._store, found.id, answer, through, by_agent)
        submitted.conflicts = max(submitted.conflicts + self._memory.judged.conflicts, 0)
        return submitted

    def wake(self) -> None:
        """Starts it in the background, if it is on and a session is due."""
        if self.settings.is_on:
            self._agents.wake_model(self._store)

    def undo(self) -> "Undone":
        """Reverses its last batch of changes."""
        from ..llm.run import undo_last_batch

        with self._writing():
            return undo_last_batch(self._store)
