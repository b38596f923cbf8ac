"""Reading and writing sessions and their summaries, and listing a session's events."""

import json
import sqlite3
from dataclasses import dataclass
from os.path import commonprefix

from ..agents import agent_row
from ..errors import NotFoundError
from ..model import Event, EventKind, Fact, Session
from ..text.display import printable
from .database import IN_LIST, Store, Values
from .facts import select_facts
from .view import View

SESSIONS = """
    SELECT s.id, native_id, subagent, parent_id, host, project_id, p.path AS project_path,
        coalesce(title, opening, 'Untitled') AS title, branch, started_at, ended_at, scripted,
        archived, event_count,
        (SELECT count(DISTINCT fact_id) FROM receipts WHERE session_id = s.id
            AND NOT (SELECT listed FROM facts WHERE id = fact_id)) AS fact_count
    FROM sessions s JOIN projects p ON p.id = s.project_id"""
# A session whose turns were all a fork's copies is left empty, and isn't worth a row.
LISTED = """s.parent_id IS NULL AND (s.event_count OR s.archived
    OR EXISTS (SELECT 1 FROM sessions WHERE parent_id = s.id AND event_count))"""
# What a session said after it moved to another project is a session there: its id, this, and more.
PART = "@@"
NAMED_OR_PART = f"""(native_id = :name
    OR native_id BETWEEN :name || '{PART}' AND :name || '{PART}~')"""
EVENTS = "SELECT e.id, e.session_id, e.kind, e.text, e.at, e.source_id FROM events e"
LATEST_EDITS = 400  # of the session, and of each of its latest sub-agents
MOST_FILES = 30
IN_USE_SECONDS = 90 * 86400  # before the latest session of any agent


def _sessions(store: Store, clause: str, values: Values = ()) -> list[Session]:
    return [
        Session(**{**row, "scripted": bool(row["scripted"]), "archived": bool(row["archived"])})
        for row in store.execute(f"{SESSIONS} {clause}", values)
    ]


def list_sessions(store: Store, view: View) -> list[Session]:
    """Returns the main sessions, the newest first."""
    return _sessions(store, _listed(view))


def session_times(store: Store, view: View) -> list[tuple[int, float]]:
    """Returns the id and the start of each of `list_sessions`, at a small part of its cost."""
    return store.tuples(f"SELECT id, started_at FROM sessions s {_listed(view)}")


def sessions_by_id(store: Store, ids: list[int]) -> list[Session]:
    return _sessions(store, f"WHERE s.id {IN_LIST}", (ids,))


def _listed(view: View) -> str:
    return f"WHERE {LISTED} AND {view.sessions('s')} ORDER BY started_at DESC, s.id DESC"


def archived_sessions(store: Store, view: View) -> list[Session]:
    return _sessions(store, f"WHERE archived AND {view.sessions('s')}")


def count_archived(store: Store, view: View) -> int:
    query = f"SELECT count(*) FROM sessions s WHERE archived AND {view.sessions('s')}"
    return int(store.value(query))


def agents_in_use(store: Store) -> list[str]:
    """Returns the agents that the person has lately worked with, the most recent first."""
    rows = store.tuples(
        """SELECT host, max(ended_at) AS last FROM sessions
        WHERE NOT scripted AND imported_from IS NULL GROUP BY host ORDER BY last DESC"""
    )
    known = [(host, last or 0) for host, last in rows if agent_row(host).has_hooks]
    latest = min(known[0][1], store.now()) if known else 0
    return [host for host, last in known if last >= latest - IN_USE_SECONDS]


def get_session(store: Store, session_id: int) -> Session:
    for session in _sessions(store, "WHERE s.id = ?", (session_id,)):
        return session
    raise NotFoundError("That session is no longer in the store.")


def find_session(store: Store, name: str) -> Session:
    """Returns the session with this id of its agent's, or the only one whose id starts so."""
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
    """Returns the agent's own id for a session, also for its part in another project."""
    return native_id.partition(PART)[0]


def all_parts(store: Store, session: Session) -> list[Session]:
    """Returns the agent's session in each project that it worked in, the first one first."""
    clause = f"WHERE {NAMED_OR_PART} AND host = :host AND parent_id IS NULL ORDER BY s.id"
    return _sessions(store, clause, {"name": agents_id(session.native_id), "host": session.host})


def starting_folder(store: Store, session: Session) -> str:
    """Returns the folder in which the session's first part began."""
    first = next(iter(all_parts(store, session)), session)
    return str(session_row(store, first.id)["folder"])


def named_sessions(store: Store, name: str) -> list[Session]:
    """Returns every part of a session for the agent's own id, and one part for that part's id."""
    session = find_session(store, name)
    return [session] if PART in session.native_id else all_parts(store, session)


def short_id(store: Store, native_id: str) -> str:
    """Returns enough of an id for `find_session`. Some agents' ids start alike, with the time."""
    native_id, mark, part = native_id.partition(PART)
    neighbours = store.execute(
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


def latest_subagent_ids(store: Store, session_id: int, most: int) -> list[int]:
    query = "SELECT id FROM sessions WHERE parent_id = ? ORDER BY id DESC LIMIT ?"
    return store.column(query, (session_id, most))


def list_events(store: Store, session_id: int) -> list[Event]:
    query = f"{EVENTS} WHERE session_id = ? AND kind != 'title' ORDER BY at, id"
    return [event_from(row) for row in store.execute(query, (session_id,))]


def event_from(row: sqlite3.Row) -> Event:
    return Event(row[0], row[1], EventKind(row[2]), row[3], row[4], row[5])


def session_row(store: Store, session_id: int) -> sqlite3.Row:
    """Returns every column of a session, at less cost than `get_session`."""
    query = "SELECT * FROM sessions WHERE id = ?"
    row: sqlite3.Row = store.execute(query, (session_id,)).fetchone()
    return row


def find_session_row(
    store: Store, host: str, native_id: str, subagent: str = ""
) -> sqlite3.Row | None:
    query = "SELECT * FROM sessions WHERE (native_id, host, subagent) = (?, ?, ?)"
    row: sqlite3.Row | None = store.execute(query, (native_id, host, subagent)).fetchone()
    return row


def main_session_id(store: Store, native_id: str) -> int | None:
    """Returns the id of the main session that any agent calls so."""
    query = "SELECT max(id) FROM sessions WHERE native_id = ? AND subagent = ''"
    session_id: int | None = store.value(query, (native_id,))
    return session_id


def has_session(store: Store, host: str, native_id: str, or_event_at: float) -> bool:
    """Whether the agent has a session of this name, or one with an event at that very time."""
    query = """SELECT 1 FROM sessions s WHERE host = ? AND (native_id = ?
        OR EXISTS (SELECT 1 FROM events WHERE session_id = s.id AND at = ?))"""
    return store.exists(query, (host, native_id, or_event_at))


def folder_at(store: Store, host: str, native_id: str, at: float) -> str:
    """Returns the folder of the part of a session that was at work then, or nothing."""
    query = f"""SELECT folder FROM sessions s WHERE {NAMED_OR_PART} AND host = :host
            AND subagent = '' AND imported_from IS NULL
        ORDER BY (SELECT max(at) FROM events WHERE session_id = s.id AND at <= :at) DESC, id"""
    return store.value(query, {"name": native_id, "host": host, "at": at}) or ""


def parts_active_since(store: Store, host: str, native_id: str, since: float) -> dict[int, str]:
    """Returns the `native_id` of each part of a session that has events since then, by its id."""
    query = f"""SELECT id, native_id FROM sessions s WHERE {NAMED_OR_PART} AND host = :host
        AND subagent = '' AND EXISTS (SELECT 1 FROM events WHERE session_id = s.id AND at >= :at)"""
    return dict(store.tuples(query, {"name": native_id, "host": host, "at": since}))


def seniority(store: Store, session_id: int, shared_ids: list[int]) -> tuple[float, float]:
    """Returns when a session's file began, and when it first had an event that isn't shared."""
    opened_at, went_on_at = store.execute(
        f"""SELECT opened_at, (SELECT min(at) FROM events
            WHERE session_id = s.id AND kind != 'title' AND id NOT {IN_LIST})
        FROM sessions s WHERE id = ?""",
        (shared_ids, session_id),
    ).fetchone()
    return opened_at, went_on_at or 0.0


def update_session(store: Store, session_id: int, **columns: object) -> None:
    """Sets columns of a session. A change of project needs `indexes.refiling` around it."""
    assignments = ", ".join(f"{name} = ?" for name in columns)
    query = f"UPDATE sessions SET {assignments} WHERE id = ?"
    store.execute(query, (*columns.values(), session_id))


def update_span(store: Store, session_id: int, opening: str | None) -> None:
    """Sets a session's times from its events, and its opening words."""
    events = "FROM events WHERE session_id = :id AND kind != 'title'"
    values = {"id": session_id, "opening": opening}
    latest = f"coalesce((SELECT at {events} ORDER BY at DESC LIMIT 1), ended_at)"
    main = "SELECT coalesce(parent_id, id) FROM sessions WHERE id = :id"
    if store.value(f"SELECT archived FROM sessions WHERE id = ({main})", values):
        # How it began is in its archive.
        assignments = f"ended_at = max(ended_at, {latest}), opening = coalesce(opening, :opening)"
    else:
        earliest = f"coalesce((SELECT at {events} ORDER BY at LIMIT 1), started_at)"
        assignments = f"ended_at = {latest}, started_at = {earliest}, opening = :opening"
    store.execute(f"UPDATE sessions SET {assignments} WHERE id = :id", values)


def note_compaction(store: Store, host: str, native_id: str, subagent: str, at: float) -> None:
    """Records that the agent summarised away what it had been told."""
    query = """UPDATE sessions SET compacted_at = max(coalesce(compacted_at, 0), ?)
        WHERE (native_id, host, subagent) = (?, ?, ?)"""
    store.execute(query, (at, native_id, host, subagent))


@dataclass(frozen=True)
class Summary:
    goal: str
    files: tuple[str, ...]  # the most edited first
    outcome: str
    decisions: tuple[Fact, ...]
    by_model: bool


def is_scripted(store: Store, session_id: int) -> bool:
    """Whether an untrusted script sent its prompts, or it is a copy that doesn't say who did."""
    query = """SELECT scripted, imported_from, folder, path
        FROM sessions s JOIN projects p ON p.id = project_id WHERE s.id = ?"""
    scripted, imported, folder, project = store.execute(query, (session_id,)).fetchone()
    return bool(
        imported or (scripted and not store.config.for_folder(folder, project).trust_scripted)
    )


def get_summary(store: Store, session_id: int) -> Summary | None:
    row = store.execute("SELECT * FROM summaries WHERE session_id = ?", (session_id,)).fetchone()
    if row is None:
        return None
    decisions = select_facts(
        store,
        """id IN (SELECT fact_id FROM receipts WHERE session_id = ?) AND kind = 'decision'
        AND status != 'rejected' AND NOT listed ORDER BY valid_from, id""",
        (session_id,),
    )
    held = tuple(fact for fact in decisions if not fact.expired)
    files = tuple(json.loads(row["files"]))
    return Summary(row["goal"], files, row["outcome"], held, bool(row["by_model"]))


def summary_state(store: Store, session_id: int) -> sqlite3.Row:
    """Returns the summary of the session, or of a sub-agent's parent, with how far the model read.

    Where there is no summary yet, its columns are None.
    """
    row: sqlite3.Row = store.execute(
        """SELECT s.id, archived, goal, files, outcome, by_model, coalesce(event_id, 0) AS read_to
        FROM sessions s LEFT JOIN summaries ON summaries.session_id = s.id
        LEFT JOIN model_progress ON model_progress.session_id = s.id
        WHERE s.id = (SELECT coalesce(parent_id, id) FROM sessions WHERE id = ?)""",
        (session_id,),
    ).fetchone()
    return row


def save_summary(
    store: Store, session_id: int, goal: str, files: list[str], outcome: str, by_model: bool
) -> None:
    """Replaces a session's summary. An empty one removes it."""
    if goal or files or outcome:
        row = (session_id, goal, json.dumps(files, ensure_ascii=False), outcome, by_model)
        store.execute("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)", row)
    else:
        store.execute("DELETE FROM summaries WHERE session_id = ?", (session_id,))


def drop_model_summary(store: Store, session_id: int) -> None:
    store.execute("DELETE FROM summaries WHERE session_id = ? AND by_model", (session_id,))


def save_model_summary(store: Store, session_id: int, goal: str, outcome: str) -> None:
    """Saves a model's goal and outcome. The files stay ours: the edits say which they were."""
    store.execute(
        """INSERT INTO summaries VALUES (?, ?, '[]', ?, 1) ON CONFLICT (session_id) DO UPDATE
        SET goal = excluded.goal, outcome = excluded.outcome, by_model = 1""",
        (session_id, goal, outcome),
    )
