"""Gives the turns that a fork copied to the session that first held them."""

import json
from collections import defaultdict

from ..store.database import Store
from ..store.indexing import refiling
from .describing import describe_session


def settle_copies(store: Store, copies: list[tuple[int, int]]) -> None:
    """`copies` pairs a session with an event of its file that another session holds."""
    shared = defaultdict(list)
    for claimant, event_id in copies:
        query = "SELECT session_id FROM events WHERE id = ?"
        for (holder,) in store.db.execute(query, (event_id,)).fetchall():
            shared[claimant, holder].append(event_id)
    for (claimant, holder), event_ids in shared.items():
        ids = json.dumps(event_ids)
        if _seniority(store, claimant, ids) < _seniority(store, holder, ids):
            with refiling(store, event_ids):
                for table, column in (("events", "id"), ("receipts", "event_id")):
                    store.db.execute(
                        f"UPDATE {table} SET session_id = ?"
                        f" WHERE {column} IN (SELECT value FROM json_each(?))",
                        (claimant, ids),
                    )
            describe_session(store, claimant)
            describe_session(store, holder)


def _seniority(store: Store, session_id: int, shared_ids: str) -> tuple[float, float]:
    """The file that began first is the original. If both begin alike, the first to go on is."""
    opened_at, went_on_at = store.db.execute(
        """SELECT opened_at, (SELECT min(at) FROM events WHERE session_id = s.id
            AND kind != 'title' AND id NOT IN (SELECT value FROM json_each(?)))
        FROM sessions s WHERE id = ?""",
        (shared_ids, session_id),
    ).fetchone()
    return opened_at, went_on_at or 0.0
