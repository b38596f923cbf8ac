"""The record of each reading of past history: by which model, of what, and if it is unfinished."""

import os
import sqlite3
import uuid
from collections.abc import Collection
from dataclasses import dataclass

from ..config.model import ModelSettings
from ..errors import RefusedError
from ..locking import Lock, try_lock
from ..paths import Home
from .database import IN_LIST, Store
from .journal import STANDING
from .view import View

LOCK_WAIT_SECONDS = 1.0  # another process may only be looking at the lock
# The first condition lets the index of prompts and errors answer.
IS_PROMPT = "kind IN ('prompt', 'error') AND kind = 'prompt'"


@dataclass(frozen=True)
class Reading:
    """What the person asked for."""

    job: str
    view: View
    via: str
    name: str
    since: float
    is_open: bool  # it is running, or was stopped and is still on offer


def sole_reading(home: Home) -> Lock:
    """Returns the lock that a reading holds while it runs."""
    busy = RefusedError("Your history is already being read, in another terminal.")
    return Lock(home.data / "history.lock", LOCK_WAIT_SECONDS, busy)


def is_running(home: Home) -> bool:
    if (lock := try_lock(str(home.data / "history.lock"))) is not None:
        os.close(lock)
    return lock is None


def last_reading(store: Store) -> Reading | None:
    row = store.execute("SELECT * FROM history_readings ORDER BY id DESC LIMIT 1").fetchone()
    if row is None:
        return None
    view, is_open = View(row["project_id"]), bool(row["is_open"])
    return Reading(row["job"], view, row["via"], row["name"], row["since"], is_open)


def open_reading(store: Store, settings: ModelSettings, view: View) -> str:
    """Begins a reading, or goes on with the unfinished one of the same model. Returns its job."""
    with store.writing():
        last = last_reading(store)
        goes_on = last and last.is_open and (last.via, last.name) == (settings.via, settings.name)
        job = last.job if last and goes_on else uuid.uuid4().hex
        close_readings(store)
        store.execute("DELETE FROM history_readings WHERE job = ?", (job,))
        place = store.value("SELECT coalesce(max(id), 0) FROM changes")
        row = {"job": job, "place": place, "project_id": view.project_id, "is_open": True}
        asked = {"via": settings.via, "name": settings.name, "since": settings.since}
        store.insert("history_readings", row | asked)
    return job


def is_open(store: Store, job: str) -> bool:
    return store.exists("SELECT 1 FROM history_readings WHERE job = ? AND is_open", (job,))


def close_readings(store: Store) -> None:
    """Ends the offer to go on. A reading that is running makes no further call."""
    with store.writing():
        store.execute("UPDATE history_readings SET is_open = 0 WHERE is_open")


def last_reading_action(store: Store) -> int | None:
    """Returns the step of undo of the latest reading that was answered and isn't undone."""
    query = f"SELECT max(a.id) FROM history_readings JOIN actions a ON a.uid = job WHERE {STANDING}"
    action_id: int | None = store.value(query)
    return action_id


def job_of(store: Store, action_id: int) -> str:
    return str(store.value("SELECT uid FROM actions WHERE id = ?", (action_id,)))


def note_sent(store: Store, action_id: int, session_id: int, read_from: int, read_to: int) -> None:
    """Records how far an answer took the reading of a session, for its undo."""
    query = """INSERT INTO history_sent SELECT a.uid, s.id, ?, ? FROM actions a, sessions s
        WHERE a.id = ? AND s.id = ?"""
    store.execute(query, (read_from, read_to, action_id, session_id))


def last_answer(store: Store) -> int | None:
    """Returns the action of the latest answer that isn't undone, even if it changed no fact."""
    query = f"SELECT max(a.id) FROM history_sent JOIN actions a ON a.uid = job WHERE {STANDING}"
    action_id: int | None = store.value(query)
    return action_id


def sessions_last_read_by(store: Store, action_ids: Collection[int]) -> list[sqlite3.Row]:
    """Returns the sessions that these answers read, and that no model has read further since."""
    return store.execute(
        f"""SELECT s.id, ended_at, archived, min(read_from) AS read_from
        FROM history_sent JOIN model_progress USING (session_id)
        JOIN sessions s ON s.id = session_id
        WHERE job IN (SELECT uid FROM actions WHERE id {IN_LIST})
        GROUP BY s.id HAVING max(event_id) <= max(read_to)""",
        ([*action_ids],),
    ).fetchall()


def unread_prompts(store: Store, session_ids: Collection[int]) -> dict[int, int]:
    """Counts each session's prompts that the model has yet to read."""
    query = f"""SELECT s.id, (SELECT count(*) FROM events e
            WHERE e.session_id = s.id AND {IS_PROMPT} AND e.id > coalesce(p.event_id, 0))
        FROM sessions s LEFT JOIN model_progress p ON p.session_id = s.id WHERE s.id {IN_LIST}"""
    return dict(store.tuples(query, ([*session_ids],)))
