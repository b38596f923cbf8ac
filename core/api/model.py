"""`memory.model`: distilling with the person's own model."""

from dataclasses import replace
from typing import TYPE_CHECKING

from .. import clock
from ..config.keys import checked_model
from ..config.load import load_config
from ..config.model import ModelSettings
from ..errors import RefusedError
from ..model import PERSON
from ..store.journal import Job, undo_step
from ..store.model_calls import Usage, retry_at_once, usage
from .arguments import SessionOrId, When, seconds, session_of
from .context import Area, Progress, no_progress

if TYPE_CHECKING:
    from ..curate.undo import Undone
    from ..llm.apply import Tally as Tally
    from ..llm.run import Run as Run
    from ..llm.submit import Request as Request

__all__ = ["Model", "ModelSettings"]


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
            raise RefusedError("No agent that can do this is on the PATH. Name one, or a URL.")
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
        """Stops sending sessions, and says whether it was on. What it found stays."""
        from ..config.edit import turn_model_off

        with self._writing():
            was_on = turn_model_off(self.home)
            self.reread()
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

    def next(self, limit: int | None = None, max_tokens: int | None = None) -> list["Request"]:
        """Returns a request for each unread session in view, for a model that you ask yourself.

        It works while the model is off. With `max_tokens`, the requests together stay within that,
        and a long session comes a part at a time.
        """
        from ..llm.queue import waiting
        from ..llm.submit import first_requests

        here = self._memory.project
        settings = replace(self.settings, since=0)
        queue = waiting(self._store, settings, self._view, here.id if here else None)
        return first_requests(self._store, queue, limit, max_tokens)

    def submit(self, session: SessionOrId, answer: str, through: int | None = None) -> "Tally":
        """Checks and stores a model's answer for a whole session, or up to the event `through`."""
        from ..llm.submit import submit_answer

        found = session_of(self._store, session)
        by_agent = self._memory.actor != PERSON
        with self._writing(agents_too=True), undo_step(Job.MODEL, by_hand=not by_agent):
            return submit_answer(self._store, found.id, answer, through, by_agent)

    def wake(self) -> None:
        """Starts it in the background, if it is on and a session is due."""
        if self.settings.is_on:
            self._agents.wake_model(self._store)

    def undo(self) -> "Undone":
        """Reverses its last batch of changes."""
        from ..llm.run import undo_last_batch

        with self._writing():
            return undo_last_batch(self._store)
