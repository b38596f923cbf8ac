"""Tells which events a rewind withdrew. They stay in the log, and teach nothing.

A rewind is stored as a notice at the end of the turns that it withdrew. Its `source_id` gives
their start, so the span stays with the log through archives and exports. Format 1 gave no start:
such a notice withdraws all of its session that came before it.
"""

import json

from .database import IN_LIST, Store

NOTICE = "Rewound to an earlier turn"
_SINCE = "since:"


def rewind_mark(since: float) -> str:
    """Returns the `source_id` of a rewind's notice, rounded down: SQLite parses floats loosely."""
    return f"{_SINCE}{since - 0.0001:.5f}"


def withdrawn(event: str) -> str:
    """Returns an SQL condition on the row of `events` that has this alias."""
    return f"""EXISTS (SELECT 1 FROM events rewind WHERE rewind.kind = 'notice'
        AND rewind.session_id IN ({event}.session_id,
            (SELECT parent_id FROM sessions WHERE id = {event}.session_id))
        AND rewind.at >= {event}.at AND rewind.text = '{NOTICE}'
        AND {event}.at >= CASE WHEN rewind.source_id LIKE '{_SINCE}%'
            THEN CAST(substr(rewind.source_id, {len(_SINCE) + 1}) AS REAL) ELSE 0 END)"""


def is_withdrawn(store: Store, event_id: int) -> bool:
    return store.exists(f"SELECT 1 FROM events e WHERE id = ? AND {withdrawn('e')}", (event_id,))


def withdrawn_among(store: Store, ids: list[int]) -> list[int]:
    query = f"SELECT id FROM events e WHERE id {IN_LIST} AND {withdrawn('e')}"
    return store.column(query, (json.dumps(ids),))


def set_rewind_start(store: Store, notice_id: int, since: float) -> None:
    query = "UPDATE events SET source_id = ? WHERE id = ?"
    store.db.execute(query, (rewind_mark(since), notice_id))
