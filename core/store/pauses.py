"""Pauses of capture. They are recorded, so that no later ingest reads what was said in one."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .. import clock
from .database import Store
from .sessions import NAMED_OR_PART

OPEN = "ended_at IS NULL AND project_id IS ? AND session IS ? AND automatic = ?"
# An agent stamps a prompt a moment before it runs the hook for it.
HOOK_LAG_SECONDS = 2.0


@dataclass(frozen=True)
class Pause:
    """What a pause covers. With no project and no session, it covers everything."""

    project_id: int | None = None
    session: str | None = None


def pause(store: Store, what: Pause, history: Iterable[Path] = ()) -> bool:
    """Pauses capture; False if it was paused already. `history` lists the agents' own folders."""
    from .pause_marks import mark_files, save_marks  # the app starts without the readers

    if what in open_pauses(store):
        return False
    marks = mark_files(store, history)
    save_marks(store.home, now := clock.now(), "began", marks)
    return _begin(store, what, False, now)


def unpause(store: Store, what: Pause, history: Iterable[Path] = ()) -> bool:
    """Ends a pause; False if there was none."""
    from .pause_marks import mark_files, save_marks

    values = (what.project_id, what.session, False)
    for began_at in store.column(f"SELECT began_at FROM pauses WHERE {OPEN}", values):
        save_marks(store.home, began_at, "ended", mark_files(store, history))
    with store.writing():
        query = f"UPDATE pauses SET ended_at = ? WHERE {OPEN}"
        return store.execute(query, (clock.now(), *values)).rowcount > 0


def open_pauses(store: Store) -> list[Pause]:
    query = "SELECT project_id, session FROM pauses WHERE ended_at IS NULL AND NOT automatic"
    return [Pause(*row) for row in store.execute(query)]


def pauses_in_force(store: Store) -> set[Pause]:
    """Returns the open pauses, with those that a session's own setting began."""
    query = "SELECT project_id, session FROM pauses WHERE ended_at IS NULL"
    return {Pause(*row) for row in store.execute(query)}


def all_pauses(
    store: Store, never: float
) -> list[tuple[str | None, int | None, float, float, bool]]:
    """Returns each one's session, project, start and end, or `never`, and if it is automatic."""
    query = "SELECT session, project_id, began_at, coalesce(ended_at, ?), automatic FROM pauses"
    return store.tuples(query, (never,))


def pause_covering(store: Store, project_id: int | None, session: str) -> Pause | None:
    row = store.execute(
        """SELECT project_id, session FROM pauses WHERE ended_at IS NULL
            AND (project_id IS NULL OR project_id = ?) AND (session IS NULL OR session = ?)""",
        (project_id, session),
    ).fetchone()
    return Pause(*row) if row else None


def paused_session(store: Store, agent: str, project_id: int | None, since: float) -> str | None:
    """Returns a session that the person paused since then, and that may be this agent's here."""
    session: str | None = store.value(
        """SELECT p.session FROM pauses p
        LEFT JOIN sessions s ON s.native_id = p.session AND s.subagent = ''
        WHERE p.session IS NOT NULL AND p.ended_at IS NULL AND NOT automatic AND began_at > ?
            AND (s.id IS NULL OR s.host = ? AND coalesce(s.project_id = ?, 1))""",
        (since, agent, project_id),
    )
    return session


def follow_setting(store: Store, session: str, capturing: bool, at: float) -> None:
    """Begins or ends a session's automatic pause, as a hook found its setting to be."""
    values = {"session": session, "at": at, "lag": HOOK_LAG_SECONDS}
    is_open = "session = :session AND automatic AND ended_at IS NULL"
    if capturing:
        if store.exists(f"SELECT 1 FROM pauses WHERE {is_open}", values):
            ending = "ended_at = max(:at - :lag, seen_at)"
            store.execute(f"UPDATE pauses SET {ending} WHERE {is_open} AND seen_at < :at", values)
        return
    with store.writing():
        # We can't know when the setting began, so the pause starts after the last thing we hold.
        last_held = store.value(
            f"SELECT max(ended_at) FROM sessions WHERE {NAMED_OR_PART} AND event_count + archived",
            {"name": session},
        )
        _begin(store, Pause(session=session), True, min(at, last_held or 0.0) + 0.001)
        seen = "seen_at = max(coalesce(seen_at, 0), :at)"
        store.execute(f"UPDATE pauses SET {seen} WHERE {is_open}", values)


def _begin(store: Store, what: Pause, automatic: bool, at: float) -> bool:
    values = (what.project_id, what.session, automatic)
    with store.writing():
        if store.exists(f"SELECT 1 FROM pauses WHERE {OPEN}", values):
            return False
        store.insert("pauses", {**vars(what), "automatic": automatic, "began_at": at})
        return True
