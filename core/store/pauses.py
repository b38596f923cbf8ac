"""Pauses are recorded, so that no later ingest reads what was said during one."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .. import clock
from .database import Store
from .pause_marks import mark_files, save_marks
from .sessions import NAMED_OR_PART

OPEN = "ended_at IS NULL AND project_id IS ? AND session IS ? AND automatic = ?"
# An agent stamps a prompt a moment before it runs the hook for it.
HOOK_LAG_SECONDS = 2.0


@dataclass(frozen=True)
class Pause:
    """With no project and no session, it covers everything."""

    project_id: int | None = None
    session: str | None = None


def pause(store: Store, what: Pause, history: Iterable[Path] = ()) -> bool:
    """False if it was paused already. `history` is where agents keep their transcripts."""
    if what in open_pauses(store):
        return False
    marks = mark_files(store, history)
    save_marks(store.home, now := clock.now(), "began", marks)
    return _begin(store, what, False, now)


def unpause(store: Store, what: Pause, history: Iterable[Path] = ()) -> bool:
    """False if it wasn't paused."""
    values = (what.project_id, what.session, False)
    for (began_at,) in store.tuples(f"SELECT began_at FROM pauses WHERE {OPEN}", values):
        save_marks(store.home, began_at, "ended", mark_files(store, history))
    with store.writing():
        query = f"UPDATE pauses SET ended_at = ? WHERE {OPEN}"
        return store.db.execute(query, (clock.now(), *values)).rowcount > 0


def open_pauses(store: Store) -> list[Pause]:
    query = "SELECT project_id, session FROM pauses WHERE ended_at IS NULL AND NOT automatic"
    return [Pause(*row) for row in store.db.execute(query)]


def follow_setting(store: Store, session: str, capturing: bool, at: float) -> None:
    """A hook saw whether a setting had capture off for its session. The setting may not last."""
    values = {"session": session, "at": at, "lag": HOOK_LAG_SECONDS}
    is_open = "session = :session AND automatic AND ended_at IS NULL"
    if capturing:
        if store.db.execute(f"SELECT 1 FROM pauses WHERE {is_open}", values).fetchone():
            ending = "ended_at = max(:at - :lag, seen_at)"
            store.db.execute(
                f"UPDATE pauses SET {ending} WHERE {is_open} AND seen_at < :at", values
            )
        return
    with store.writing():
        # We can't know when the setting began, so the pause starts after the last thing we hold.
        (last_held,) = store.db.execute(
            f"SELECT max(ended_at) FROM sessions WHERE {NAMED_OR_PART} AND event_count + archived",
            {"name": session},
        ).fetchone()
        _begin(store, Pause(session=session), True, min(at, last_held or 0.0) + 0.001)
        seen = "seen_at = max(coalesce(seen_at, 0), :at)"
        store.db.execute(f"UPDATE pauses SET {seen} WHERE {is_open}", values)


def _begin(store: Store, what: Pause, automatic: bool, at: float) -> bool:
    values = (what.project_id, what.session, automatic)
    with store.writing():
        if store.db.execute(f"SELECT 1 FROM pauses WHERE {OPEN}", values).fetchone():
            return False
        query = "INSERT INTO pauses (project_id, session, automatic, began_at) VALUES (?, ?, ?, ?)"
        store.db.execute(query, (*values, at))
        return True
