"""Searches inside archives. They have no index, so each is read and matched like a snippet."""

import heapq

from ..errors import StoreError
from ..model import Event, EventKind, Session
from ..store.archive_file import ArchivedEvent, archive_path, read_archive
from ..store.database import Store
from ..store.sessions import archived_sessions
from ..store.view import EVERYTHING
from ..text.snippet import match_spans
from .plan import Plan
from .query import phrase_of


def archived_events(
    store: Store, plan: Plan, phrases: list[str], limit: int, problems: list[str]
) -> list[tuple[Event, Session]]:
    """Returns the events with the most of the phrases, then the newest. Their ids are made up."""

    def events_of(session: Session) -> list[ArchivedEvent]:
        try:
            return read_archive(archive_path(store.home, session.host, session.native_id)).events
        except StoreError as error:
            problems.append(str(error))
            return []

    def wanted(event: ArchivedEvent) -> bool:
        return (
            event.kind in bounds.kinds
            and bounds.start <= event.at < bounds.end
            and bool(match_spans(event.text, phrases))
            and plan.allows(event.text)
            and not match_spans(event.text, plan.without)
        )

    def searched(session: Session) -> list[ArchivedEvent]:
        events = events_of(session) if session.id in in_bounds else []
        edits = [event.text for event in events if event.kind is EventKind.EDIT]
        names = [phrase_of(path) for path in bounds.files]
        return events if not names or any(match_spans(edit, names) for edit in edits) else []

    bounds = plan.bounds
    query = f"SELECT id FROM sessions s WHERE {' AND '.join(('archived', *bounds.of_sessions))}"
    in_bounds = set(store.column(query))
    found = (
        (sum(bool(match_spans(e.text, [phrase])) for phrase in phrases), e.at, n, e, session)
        for session in archived_sessions(store, EVERYTHING)
        for n, e in enumerate(searched(session))
        if wanted(e)
    )
    return [
        (Event(-rank, session.id, e.kind, e.text, e.at, e.source_id), session)
        for rank, (*_, e, session) in enumerate(
            heapq.nlargest(limit, found, key=lambda hit: hit[:3]), 1
        )
    ]
