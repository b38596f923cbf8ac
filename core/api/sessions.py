"""`memory.sessions`: captured sessions and their events."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..model import Event, Fact, Session
from ..store import sessions as stored
from ..store.facts import facts_by_event, facts_by_id
from ..store.sessions import Summary, get_summary
from ..store.tellings import Telling, citing_reply, latest_agent, tellings_to
from ..store.turns import Excerpt, Turn, lines_of
from .arguments import SessionOrId, session_of
from .context import Area

__all__ = ["Excerpt", "Sessions", "Summary", "Telling", "ToldFact", "Turn", "lines_of"]


@dataclass(frozen=True)
class ToldFact:
    """A fact that a session was given."""

    fact: Fact
    telling: Telling
    reply_id: int | None  # the first reply that cited it


class Sessions(Area):
    """Sessions are only read here. `memory.maintenance` archives and forgets them."""

    def get(self, session: SessionOrId) -> Session:
        """Returns a session by the store's id, or by enough of the start of the agent's own."""
        return session_of(self._store, session)

    def get_many(self, ids: Iterable[int]) -> list[Session]:
        """Returns sessions in the order given, without those that are gone."""
        return stored.sessions_by_id(self._store, [*ids])

    def times(self) -> list[tuple[int, float]]:
        """Returns the id and the start of each of `list`, at a small part of its cost."""
        return stored.session_times(self._store, self._view)

    def named(self, name: str) -> list[Session]:
        """Returns the session that an agent's id names, with its part in every project."""
        return stored.named_sessions(self._store, name)

    def parts(self, session: Session) -> list[Session]:
        """Returns the session's part in each project that it worked in, in order."""
        return stored.all_parts(self._store, session)

    def short_id(self, native_id: str) -> str:
        """Returns enough of an agent's id for `get`."""
        return stored.short_id(self._store, native_id)

    def events(self, session: SessionOrId) -> list[Event]:
        """Returns its prompts, replies and tool events, in order."""
        return stored.list_events(self._store, self.get(session).id)

    def subagents(self, session: SessionOrId) -> list[Session]:
        """Returns its sub-agents' sessions."""
        return stored.list_subagents(self._store, self.get(session).id)

    def summary(self, session: SessionOrId) -> Summary | None:
        """Returns its goal, files, outcome and decisions."""
        return get_summary(self._store, self.get(session).id)

    def facts(self, session_id: int) -> dict[int, list[Fact]]:
        """Returns the facts that it produced, by the id of their event."""
        return facts_by_event(self._store, session_id)

    def told(self, session: SessionOrId) -> list[ToldFact]:
        """Returns the facts that it was given, in order."""
        tellings = {t.fact_id: t for t in tellings_to(self._store, self.get(session).native_id)}
        told = []
        for fact in facts_by_id(self._store, tellings) if tellings else ():
            reply = citing_reply(self._store, tellings[fact.id])
            told.append(ToldFact(fact, tellings[fact.id], reply[1] if reply else None))
        return told

    def agents(self) -> Sequence[str]:
        """Returns the agents that the person has lately worked with, in any project."""
        return stored.agents_in_use(self._store)

    def latest_agent(self, among: Sequence[str]) -> str:
        """Returns the one of these agents that last worked in the project, or else the first."""
        return latest_agent(self._store, self._view.project_id or 0, among)

    # Last, since from here on its name hides the built-in one.
    def list(self) -> list[Session]:
        """Returns the main sessions in view, the newest first."""
        return stored.list_sessions(self._store, self._view)
