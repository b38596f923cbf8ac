"""Stores another system's copy of a session, until the agent's own transcript is read."""

import hashlib
from dataclasses import replace
from typing import Any

from ..capture.clean import safe_text
from ..capture.select import Selector
from ..capture.tombstones import Tombstones
from ..capture.write import NewEvent, write_events
from ..summary.keeping import take_models_words
from ..text import one_line
from .found import Log
from .import_action import ImportAction
from .placing import Places


def store_log(action: ImportAction, log: Log, system: str, places: Places) -> None:
    """It isn't distilled: the system has done that, and its facts come with it."""
    store, host = action.store, one_line(safe_text(log.host), 40)
    held = """SELECT 1 FROM sessions WHERE native_id = ? AND imported_from IS NOT ?
        AND (event_count OR archived)"""
    sessions = {record.origin.session for record in log.records}
    ours = {name for name in sessions if store.db.execute(held, (name, system)).fetchone()}
    settings = replace(store.config.general, mode="full", minimize=False)  # it chose already
    state: dict[str, Any] = {}
    events = []
    for record in (record for record in log.records if record.origin.session not in ours):
        origin = replace(record.origin, folder=places.folder(record.origin.folder))
        selector = Selector(state, origin, settings)
        kept = [said for part in record.parts for said in selector.events(part)]
        for number, said in enumerate(kept):
            name = f"{system}:{record.key}:{number}".encode(errors="replace")
            uid = hashlib.sha256(name).digest()[:16]
            source_id = record.source_id and safe_text(record.source_id)
            events.append(
                NewEvent(uid, uid, origin, source_id, said.kind, said.text, record.at, settings)
            )
    written = write_events(store, host, events, imported=True)
    action.sessions |= written.sessions
    for session_id in written.sessions:
        query = "UPDATE sessions SET imported_from = ? WHERE id = ?"
        store.db.execute(query, (system, session_id))
        if log.goal and log.outcome:
            blanked = Tombstones(store).blanked
            goal, outcome = (blanked(safe_text(text), 0) for text in (log.goal, log.outcome))
            take_models_words(store, session_id, one_line(goal, 300), one_line(outcome, 300))
