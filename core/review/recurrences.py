"""What recurs across sessions, and the bounded reading of sessions that finds it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .. import clock
from ..model import EventKind, Kind
from ..store.database import Store
from ..store.view import EVERYTHING, View

MOST_SESSIONS = 300  # of the view, and as many of the whole store
MOST_EVENTS = 40  # of one kind, from each session
LONGEST_READ = 2_000
SESSIONS_NEEDED = 3
SPREAD_NEEDED = clock.DAY / 2  # a burst of sessions is one task, or a test rig


@dataclass(frozen=True)
class Sighting:
    quote: str
    event_id: int
    session_id: int
    project_id: int
    agent: str
    at: float


@dataclass(frozen=True)
class Recurrence:
    """A candidate rule, with one sighting from each session, the earliest first."""

    text: str
    kind: Kind
    source: EventKind
    project_id: int | None  # None: it recurs in several projects
    sightings: tuple[Sighting, ...]
    command: str = ""  # the one that fails


def recent_events(store: Store, view: View, kind: EventKind) -> Iterator[list[Sighting]]:
    """The first events of a kind in each of the latest sessions that a person sat through."""
    latest = """SELECT * FROM (SELECT id, project_id, host FROM sessions s
        WHERE parent_id IS NULL AND NOT scripted AND event_count AND {}
        ORDER BY started_at DESC LIMIT {})"""
    query = " UNION ".join(
        latest.format(v.sessions("s"), MOST_SESSIONS) for v in (view, EVERYTHING)
    )
    for session_id, project_id, host in store.db.execute(query).fetchall():
        rows = store.db.execute(
            # The first condition is the one that lets SQLite use the partial index.
            """SELECT substr(text, 1, ?), id, at FROM events
            WHERE kind IN ('prompt', 'error') AND kind = ? AND session_id = ?
            ORDER BY at LIMIT ?""",
            (LONGEST_READ, kind, session_id, MOST_EVENTS),
        )
        yield [Sighting(text, id_, session_id, project_id, host, at) for text, id_, at in rows]


def recurring(sightings: Sequence[Sighting]) -> tuple[Sighting, ...]:
    """The first of each session, or none if they are too few or too close together."""
    in_order = sorted(sightings, key=lambda seen: (seen.at, seen.event_id))
    firsts = {seen.session_id: seen for seen in reversed(in_order)}
    kept = tuple(seen for seen in in_order if firsts[seen.session_id] is seen)
    enough = len(kept) >= SESSIONS_NEEDED and kept[-1].at - kept[0].at >= SPREAD_NEEDED
    return kept if enough else ()


def by_project(sightings: Sequence[Sighting]) -> dict[int | None, tuple[Sighting, ...]]:
    projects = sorted({seen.project_id for seen in sightings})
    groups = {n: recurring([s for s in sightings if s.project_id == n]) for n in projects}
    return {project_id: group for project_id, group in groups.items() if group}
