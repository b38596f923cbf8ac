"""What recurs across sessions, and the bounded reading of sessions that finds it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .. import clock
from ..model import EventKind, Kind
from ..store.database import Store
from ..store.review import attended_sessions, prompts_or_errors
from ..store.view import View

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
    """Yields the first events of a kind in each latest session that a person sat through."""
    for session_id, project_id, host in attended_sessions(store, view, MOST_SESSIONS):
        rows = prompts_or_errors(store, session_id, kind, MOST_EVENTS, LONGEST_READ)
        yield [Sighting(text, id_, session_id, project_id, host, at) for text, id_, at in rows]


def recurring(sightings: Sequence[Sighting]) -> tuple[Sighting, ...]:
    """Returns the first of each session, or none if they are too few or too close together."""
    in_order = sorted(sightings, key=lambda seen: (seen.at, seen.event_id))
    firsts = {seen.session_id: seen for seen in reversed(in_order)}
    kept = tuple(seen for seen in in_order if firsts[seen.session_id] is seen)
    enough = len(kept) >= SESSIONS_NEEDED and kept[-1].at - kept[0].at >= SPREAD_NEEDED
    return kept if enough else ()


def by_project(sightings: Sequence[Sighting]) -> dict[int | None, tuple[Sighting, ...]]:
    projects = sorted({seen.project_id for seen in sightings})
    groups = {n: recurring([s for s in sightings if s.project_id == n]) for n in projects}
    return {project_id: group for project_id, group in groups.items() if group}
