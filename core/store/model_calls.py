"""The record of the person's own model: its calls, for the daily cap, and how far it has read."""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile

from .. import clock
from .database import IN_LIST, Store
from .view import View

FIRST_PAUSE, LONGEST_PAUSE = 300, 6 * 3600
KEPT_SECONDS = 30 * clock.DAY


@dataclass(frozen=True)
class Usage:
    calls_today: int
    tokens_today: int
    faults_today: int
    fault: str | None  # of the latest call
    retry_at: float  # no call starts by itself before this


def usage(store: Store) -> Usage:
    """Returns today's calls, and how long to hold off after a fault."""
    calls, tokens, faults = store.execute(
        "SELECT count(*), coalesce(sum(tokens), 0), count(fault) FROM model_calls WHERE at >= ?",
        (clock.parse_date("today"),),
    ).fetchone()
    latest = store.execute("SELECT at, fault FROM model_calls ORDER BY id DESC LIMIT 10")
    if not (failed := [*takewhile(lambda call: call["fault"], latest.fetchall())]):
        return Usage(calls, tokens, faults, None, 0)
    pause = min(FIRST_PAUSE * 2 ** (len(failed) - 1), LONGEST_PAUSE)
    return Usage(calls, tokens, faults, failed[0]["fault"], failed[0]["at"] + pause)


def begin_call(store: Store, cap: int, tokens: int) -> int | None:
    """Counts a call before it is made, in case it dies. Returns its id, or None at the cap."""
    with store.writing():
        store.execute("DELETE FROM model_calls WHERE at < ?", (clock.now() - KEPT_SECONDS,))
        if usage(store).calls_today >= cap:
            return None
        return store.insert("model_calls", {"at": clock.now(), "tokens": tokens})


def end_call(store: Store, call_id: int, tokens: int, fault: str | None = None) -> None:
    query = "UPDATE model_calls SET tokens = tokens + ?, fault = ? WHERE id = ?"
    store.execute(query, (tokens, fault, call_id))


def retry_at_once(store: Store) -> None:
    """Clears earlier faults, which say nothing once the settings have changed."""
    with store.writing():
        store.execute("UPDATE model_calls SET fault = NULL")
        store.execute("UPDATE model_progress SET failures = 0")


def unread_sessions(store: Store, view: View, since: float) -> list[sqlite3.Row]:
    """Returns the sessions with events that it hasn't read, the earliest first."""
    return store.execute(
        f"""SELECT s.id, native_id, host, project_id, ended_at, folder, p.path, scripted,
            coalesce(event_id, 0) AS read_to, coalesce(failures, 0) AS failed,
            (SELECT id FROM events e WHERE e.session_id = s.id AND kind != 'title'
                ORDER BY at DESC, id DESC LIMIT 1) AS last_event
        FROM sessions s JOIN projects p ON p.id = s.project_id
        LEFT JOIN model_progress ON session_id = s.id
        WHERE parent_id IS NULL AND NOT archived AND ended_at >= ? AND {view.sessions("s")}
            AND read_to < last_event
        ORDER BY started_at, s.id""",
        (since,),
    ).fetchall()


def read_so_far(store: Store, session_id: int) -> int:
    """Returns the id of the last event of a session that it has read, or 0."""
    query = "SELECT event_id FROM model_progress WHERE session_id = ?"
    return int(store.value(query, (session_id,)) or 0)


def read_so_far_of(store: Store, session_ids: Collection[int]) -> dict[int, int]:
    """Returns that for each of several sessions that it has begun."""
    query = f"SELECT session_id, event_id FROM model_progress WHERE session_id {IN_LIST}"
    return dict(store.tuples(query, ([*session_ids],)))


def has_unread_receipt(store: Store, fact_id: int) -> bool:
    """Whether a fact was also said in a turn that it has yet to read."""
    query = """SELECT 1 FROM receipts r LEFT JOIN model_progress p USING (session_id)
        WHERE fact_id = ? AND r.event_id > coalesce(p.event_id, 0)"""
    return store.exists(query, (fact_id,))


def note_progress(store: Store, session_id: int, read_to: int, failures: int = 0) -> None:
    """Records how far it has read a session, unless that was forgotten meanwhile."""
    query = "REPLACE INTO model_progress SELECT id, ?, ? FROM sessions WHERE id = ?"
    store.execute(query, (read_to, failures, session_id))
