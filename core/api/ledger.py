"""`memory.ledger`: decisions, every change to memory, and what changed between two moments."""

from collections.abc import Iterable

from ..agents import agent_named
from ..history import changes
from ..history.changes import HAS_A_TIME, TICK, WEEK, Difference, differences, last_moment, span
from ..history.snapshot import history_mark
from ..model import LedgerEntry
from ..store import ledger as stored
from .arguments import When, seconds
from .context import Area

__all__ = ["HAS_A_TIME", "TICK", "WEEK", "Difference", "Ledger", "last_moment", "span"]


class Ledger(Area):
    """The ledger is only read. Each change to memory adds its own entry."""

    def get_many(self, ids: Iterable[int]) -> list[LedgerEntry]:
        """Returns entries in the order given."""
        return stored.entries_by_id(self._store, [*ids])

    def times(
        self,
        *,
        agent: str | None = None,
        since: When | None = None,
        until: When | None = None,
        decisions_only: bool = False,
    ) -> list[tuple[int, float]]:
        """Returns the id and the time of each of `list`, at a small part of its cost."""
        return stored.entry_times(
            self._store,
            self._view,
            agent=agent,
            since=seconds(since),
            until=seconds(until),
            decisions_only=decisions_only,
        )

    def agents(self) -> list[str]:
        """Returns the agents that appear in the ledger."""
        return stored.ledger_agents(self._store)

    def last_actions(self, since: float) -> dict[int, str]:
        """Returns by fact the last thing that happened to it since a moment."""
        return stored.last_verbs(self._store, since)

    def last_change(self, before: float) -> float | None:
        """Returns the time of the last entry in view before a moment."""
        return stored.nearest_entry_time(self._store, self._view, before, later=False)

    def day_before(self, moment: float | None) -> float | None:
        """Returns the end of the last earlier day with a change. None stands for the present."""
        return changes.day_before(self._store, self._view, moment)

    def day_after(self, moment: float) -> float | None:
        """Returns the end of the next day with a change, if there is one before today."""
        return changes.day_after(self._store, self._view, moment)

    def changes(self, since: When, until: When | None = None) -> list[Difference]:
        """Returns the net change to each fact between two moments, by default up to now."""
        return differences(self._store, self._view, seconds(since) or 0, seconds(until))

    def history_mark(self) -> tuple[object, ...]:
        """Returns a value that differs once the past may have, by a late read or an erasure."""
        return history_mark(self._store)

    # Last, since from here on its name hides the built-in one.
    def list(
        self,
        *,
        agent: str | None = None,
        since: When | None = None,
        until: When | None = None,
        decisions_only: bool = False,
    ) -> list[LedgerEntry]:
        """Returns the entries in view, the newest first. `agent` is what it did or was told."""
        agent = agent and agent_named(agent)
        found = self.times(agent=agent, since=since, until=until, decisions_only=decisions_only)
        return self.get_many(entry_id for entry_id, _ in found)
