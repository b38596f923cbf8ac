"""Gives the turns that a fork copied to the session that first held them."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from ..store.database import Store
from ..store.indexing import refiling
from ..transcripts.base import Record
from ..transcripts.fields import digest
from .clean import safe_text
from .describing import describe_session
from .gate import Gate
from .report import Report


def takes_copy(
    store: Store,
    gate: Gate,
    host: str,
    record: Record,
    state: dict[str, Any],
    path: Path,
    report: Report,
) -> bool:
    """Whether to read a fork's copy of a turn whose own transcript is gone.

    Not if that transcript was read in its time: what is missing of it was paused or forgotten.
    `state` keeps the answer, which the copy's own first events would change.
    """
    origin, answers = record.origin, state.setdefault("parents", {})
    if (name := digest(origin.session)) not in answers:
        query = """SELECT 1 FROM sessions WHERE native_id = :id AND host = :host
            UNION ALL SELECT 1 FROM sources WHERE host = :host AND instr(path, :id)"""
        known = store.db.execute(query, {"id": safe_text(origin.session), "host": host}).fetchone()
        answers[name] = known is None
    if not answers[name] or not gate.reaches(origin.folder) or not gate.admit(record):
        return False
    if not record.parts:
        report.problems.append(
            f"Can't read the first turns of {path}: it is a fork, and the transcript of the"
            " session that it came from is missing."
        )
        return False
    # The copy's times can't be trusted, so any pause before it was made keeps it out.
    return not gate.pauses.cover(origin, record.copied_at, origin.opened_at)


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
