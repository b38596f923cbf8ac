"""Looking inside archives, which have no index: each is read, and matched like a snippet."""

import heapq

from ..errors import StoreError
from ..model import Event, Session
from ..store.database import Store
from ..store.sessions import archived_sessions
from ..store.view import View
from ..upkeep.archive_file import ArchivedEvent, archive_path, read_archive
from .snippet import match_spans


def archived_events(
    store: Store, view: View, phrases: list[str], limit: int, problems: list[str]
) -> list[tuple[Event, Session]]:
    """Those with the most of the phrases first, then the newest. They have no id."""

    def events_of(session: Session) -> list[ArchivedEvent]:
        try:
            return read_archive(archive_path(store.home, session.host, session.native_id)).events
        except StoreError as error:
            problems.append(str(error))
            return []

    found = (
        (sum(bool(match_spans(e.text, [phrase])) for phrase in phrases), e.at, n, e, session)
        for session in archived_sessions(store, view)
        for n, e in enumerate(events_of(session))
        if match_spans(e.text, phrases)
    )
    return [
        (Event(-rank, session.id, e.kind, e.text, e.at, e.source_id), session)
        for rank, (*_, e, session) in enumerate(
            heapq.nlargest(limit, found, key=lambda hit: hit[:3]), 1
        )
    ]
