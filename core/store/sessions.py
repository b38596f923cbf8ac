"""Reading sessions and their events."""

import json
import sqlite3
from collections.abc import Sequence
from os.path import commonprefix

from ..errors import NotFoundError
from ..model import Event, EventKind, Session
from ..text.display import printable
from .database import Store
from .view import View

SESSIONS = """
    SELECT s.id, native_id, subagent, parent_id, host, project_id, p.path AS project_path,
        coalesce(title, opening, 'Untitled') AS title, branch, started_at, ended_at, scripted,
        archived, event_count,
        (SELECT count(DISTINCT fact_id) FROM receipts WHERE session_id = s.id) AS fact_count
    FROM sessions s JOIN projects p ON p.id = s.project_id"""
# A session whose turns were all a fork's copies is left empty, and isn't worth a row.
LISTED = """s.parent_id IS NULL AND (s.event_count OR s.archived
    OR EXISTS (SELECT 1 FROM sessions WHERE parent_id = s.id AND event_count))"""
# What a session said after it moved to another project is a session there: its id, this, and more.
PART = "@@"
NAMED_OR_PART = f"""(native_id = :name
    OR native_id BETWEEN :name || '{PART}' AND :name || '{PART}~')"""
EVENTS = "SELECT e.id, e.session_id, e.kind, e.text, e.at, e.source_id FROM events e"


def _sessions(
    store: Store, clause: str, values: Sequence[object] | dict[str, str] = ()
) -> list[Session]:
    return [
        Session(**{**row, "scripted": bool(row["scripted"]), "archived": bool(row["archived"])})
        for row in store.db.execute(f"{SESSIONS} {clause}", values)
    ]


def list_sessions(store: Store, view: View) -> list[Session]:
    """Main sessions, the newest first."""
    return _sessions(store, _listed(view))


def session_times(store: Store, view: View) -> list[tuple[int, float]]:
    """The id and the start of each of `list_sessions`, at a small part of its cost."""
    return store.tuples(f"SELECT id, started_at FROM sessions s {_listed(view)}")


def sessions_by_id(store: Store, ids: list[int]) -> list[Session]:
    return _sessions(store, "WHERE s.id IN (SELECT value FROM json_each(?))", (json.dumps(ids),))


def _listed(view: View) -> str:
    return f"WHERE {LISTED} AND {view.sessions('s')} ORDER BY started_at DESC, s.id DESC"


def archived_sessions(store: Store, view: View) -> list[Session]:
    return _sessions(store, f"WHERE archived AND {view.sessions('s')}")


def count_archived(store: Store, view: View) -> int:
    query = f"SELECT count(*) FROM sessions s WHERE archived AND {view.sessions('s')}"
    return int(store.db.execute(query).fetchone()[0])


def get_session(store: Store, session_id: int) -> Session:
    for session in _sessions(store, "WHERE s.id = ?", (session_id,)):
        return session
    raise NotFoundError("That session is no longer in the store.")


def find_session(store: Store, name: str) -> Session:
    """By the agent's own id, or by as much of its start as tells it from the others."""
    name = printable(name)
    found = _sessions(store, "WHERE parent_id IS NULL AND native_id = ?", (name,))
    start, mark, part = name.partition(PART)
    begins = f"WHERE {LISTED} AND instr(native_id, ?) = 1 AND instr(native_id, ?)"
    found = found or _sessions(store, begins, (start, mark + part))
    if len({agents_id(session.native_id) for session in found}) == 1:
        found = [session for session in found if PART not in session.native_id] or found
    if not found or not name:
        raise NotFoundError(f"There is no session {name}. `memtui sessions --all` lists them.")
    if len(found) > 1:
        raise NotFoundError(f"{len(found)} sessions start with {name}. Give more of the id.")
    return found[0]


def agents_id(native_id: str) -> str:
    """The agent's own id for a session, also for its part in another project."""
    return native_id.partition(PART)[0]


def all_parts(store: Store, session: Session) -> list[Session]:
    """The agent's session in each project that it worked in, beginning where it began."""
    clause = f"WHERE {NAMED_OR_PART} AND host = :host AND parent_id IS NULL ORDER BY s.id"
    return _sessions(store, clause, {"name": agents_id(session.native_id), "host": session.host})


def named_sessions(store: Store, name: str) -> list[Session]:
    """The agent's own id names every part of a session; a part's id names only that."""
    session = find_session(store, name)
    return [session] if PART in session.native_id else all_parts(store, session)


def short_id(store: Store, native_id: str) -> str:
    """Enough of an id for `find_session`. Some agents' ids start with the time, and so alike."""
    native_id, mark, part = native_id.partition(PART)
    neighbours = store.db.execute(
        """SELECT (SELECT max(native_id) FROM sessions WHERE native_id < :id),
            (SELECT min(native_id) FROM sessions WHERE native_id > :id
                AND NOT instr(native_id, :id || :part))""",
        {"id": native_id, "part": PART},
    ).fetchone()
    shared = max(len(commonprefix([native_id, other or ""])) for other in neighbours)  # noqa: RUF071
    return native_id[: max(8, shared + 2)] + mark + part


def list_subagents(store: Store, session_id: int) -> list[Session]:
    clause = "WHERE parent_id = ? AND event_count ORDER BY started_at, s.id"
    return _sessions(store, clause, (session_id,))


def list_events(store: Store, session_id: int) -> list[Event]:
    query = f"{EVENTS} WHERE session_id = ? AND kind != 'title' ORDER BY at, id"
    return [event_from(row) for row in store.db.execute(query, (session_id,))]


def event_from(row: sqlite3.Row) -> Event:
    return Event(row[0], row[1], EventKind(row[2]), row[3], row[4], row[5])
