"""Gives the turns that a fork copied to the session that first held them."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..model import Event
from ..store.database import Store
from ..store.indexes import refiling
from ..store.rewinds import withdrawn
from ..store.sessions import EVENTS, event_from
from ..transcripts.base import Record
from ..transcripts.fields import digest
from .clean import safe_text
from .gate import Gate
from .report import Report
from .session_details import describe_session
from .write import TEACHING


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
        answers[name] = not _was_read(store, host, record)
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


def _was_read(store: Store, host: str, copy: Record) -> bool:
    """By its session's name or, where a fork doesn't give that, by the turn's time."""
    query = """SELECT 1 FROM sessions s WHERE host = :host AND (native_id = :id
            OR EXISTS (SELECT 1 FROM events WHERE session_id = s.id AND at = :at))
        UNION ALL SELECT 1 FROM sources WHERE host = :host AND instr(path, :id)"""
    values = {"id": safe_text(copy.origin.session), "host": host, "at": copy.at}
    return store.db.execute(query, values).fetchone() is not None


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
            query = f"{EVENTS} WHERE id IN (SELECT value FROM json_each(?)) AND {withdrawn('e')}"
            rewound = [event_from(row) for row in store.db.execute(query, (ids,))]
            with refiling(store, event_ids):
                for table, column in (("events", "id"), ("receipts", "event_id")):
                    store.db.execute(
                        f"UPDATE {table} SET session_id = ?"
                        f" WHERE {column} IN (SELECT value FROM json_each(?))",
                        (claimant, ids),
                    )
            describe_session(store, claimant)
            describe_session(store, holder)
            if rewound:
                _learn_again(store, claimant, rewound)


def _learn_again(store: Store, session_id: int, events: list[Event]) -> None:
    """A fork that was read first rewound these turns, but they stand in the original."""
    from .learn import Source, take_in, teachings

    query = "SELECT host, project_id, scripted, 0, subagent != '' FROM sessions WHERE id = ?"
    source = Source(*store.db.execute(query, (session_id,)).fetchone())
    for event in sorted(events, key=lambda event: event.at):
        if event.kind in TEACHING:
            for teaching in teachings(store, replace(event, session_id=session_id), source):
                take_in(store, teaching)


def _seniority(store: Store, session_id: int, shared_ids: str) -> tuple[float, float]:
    """The file that began first is the original. If both begin alike, the first to go on is."""
    opened_at, went_on_at = store.db.execute(
        """SELECT opened_at, (SELECT min(at) FROM events WHERE session_id = s.id
            AND kind != 'title' AND id NOT IN (SELECT value FROM json_each(?)))
        FROM sessions s WHERE id = ?""",
        (shared_ids, session_id),
    ).fetchone()
    return opened_at, went_on_at or 0.0
