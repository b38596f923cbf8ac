"""Stores another system's copy of a session, until the agent's own transcript is read."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from ..capture.clean import safe_text
from ..capture.select import Selector
from ..capture.write import NewEvent, write_events
from ..store.database import Store
from ..store.sessions import update_session
from ..store.summaries import save_model_summary
from ..store.tombstones import Tombstones
from ..text.display import one_line
from .action import ImportAction
from .destination import Places
from .records import Log

EVENTS_AT_ONCE = 100


def store_log(action: ImportAction, log: Log, system: str, places: Places) -> None:
    """Stores one session. It isn't distilled, since the other system's facts come with it."""
    store, host = action.store, one_line(safe_text(log.host), 40)
    held = """SELECT 1 FROM sessions WHERE native_id = ? AND imported_from IS NOT ?
        AND (event_count OR archived)"""
    events, sessions = _events(store, log, system, places), set()
    for batch in action.in_turns(iter(lambda: [*islice(events, EVENTS_AT_ONCE)], [])):
        names = {event.origin.session for event in batch}
        ours = {name for name in names if store.exists(held, (name, system))}
        batch = [event for event in batch if event.origin.session not in ours]
        for session_id in write_events(store, host, batch, imported=True).sessions:
            update_session(store, session_id, imported_from=system)
            sessions.add(session_id)
        action.sessions |= sessions
    for session_id in sessions if log.goal and log.outcome else ():
        blanked = Tombstones(store).blanked
        goal, outcome = (blanked(safe_text(text), 0) for text in (log.goal, log.outcome))
        save_model_summary(store, session_id, one_line(goal, 300), one_line(outcome, 300))


def _events(store: Store, log: Log, system: str, places: Places) -> Iterator[NewEvent]:
    # The other system has chosen what to keep.
    settings = replace(store.config.general, sync=True, mode="full", minimize=False)
    state: dict[str, Any] = {}
    for record in log.records:
        origin = replace(record.origin, folder=places.folder(record.origin.folder))
        if places.excludes(origin.folder):
            continue
        selector = Selector(state, origin, settings)
        kept = [said for part in record.parts for said in selector.events(part)]
        for number, said in enumerate(kept):
            name = f"{system}:{record.key}:{number}".encode(errors="replace")
            uid = hashlib.sha256(name).digest()[:16]
            source_id = record.source_id and safe_text(record.source_id)
            yield NewEvent(uid, uid, origin, source_id, said.kind, said.text, record.at, settings)
