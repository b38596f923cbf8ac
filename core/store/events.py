"""Finding and moving events. `indexes.EventWriter` adds and removes them."""

import sqlite3
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from enum import Enum, auto

from ..model import PERSON, Authority, Event, EventKind
from ..text.terms import any_of
from .database import IN_LIST, Store, Values
from .indexes import EventWriter, refiling
from .sessions import EVENTS, event_from
from .view import View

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


# Of the conversation as it stands: no title, and no turn that was rewound.
_STANDS = f"kind != 'title' AND NOT {withdrawn('e')}"
_BEFORE = f"""session_id = :session AND at <= :at AND (at < :at OR id < :id) AND {_STANDS}
    ORDER BY at DESC, id DESC"""


def is_withdrawn(store: Store, event_id: int) -> bool:
    return store.exists(f"SELECT 1 FROM events e WHERE id = ? AND {withdrawn('e')}", (event_id,))


def is_persons_word(store: Store, fact_id: int) -> bool:
    """Whether the person typed a fact in a turn that still stands."""
    query = f"""SELECT 1 FROM receipts JOIN events e ON e.id = event_id WHERE fact_id = ?
        AND speaker = '{PERSON}' AND authority >= {Authority.PERSON:d} AND NOT {withdrawn("e")}"""
    return store.exists(query, (fact_id,))


def withdrawn_among(store: Store, ids: list[int]) -> list[int]:
    query = f"SELECT id FROM events e WHERE id {IN_LIST} AND {withdrawn('e')}"
    return store.column(query, (ids,))


def set_rewind_start(store: Store, notice_id: int, since: float) -> None:
    query = "UPDATE events SET source_id = ? WHERE id = ?"
    store.execute(query, (rewind_mark(since), notice_id))


class Removal(Enum):
    ARCHIVED = auto()
    FORGOTTEN = auto()


def _events(store: Store, clause: str, values: Values = ()) -> list[Event]:
    return [event_from(row) for row in store.execute(f"{EVENTS} WHERE {clause}", values)]


def _place(event: Event) -> dict[str, float]:
    return {"session": event.session_id, "at": event.at, "id": event.id}


def events_by_id(store: Store, ids: Sequence[int]) -> list[Event]:
    """Returns the events in the order given, without those that are gone."""
    found = {event.id: event for event in _events(store, f"id {IN_LIST}", ([*ids],))}
    return [found[event_id] for event_id in ids if event_id in found]


def event_ids(store: Store, session_id: int, kind: EventKind | None = None) -> list[int]:
    query = "SELECT id FROM events WHERE session_id = ?"
    return store.column(f"{query} AND kind = '{kind}'" if kind else query, (session_id,))


def find_event(store: Store, uid: bytes) -> sqlite3.Row | None:
    """Returns the `id` and `session_id` of the stored event with this uid."""
    query = "SELECT id, session_id FROM events WHERE uid = ?"
    row: sqlite3.Row | None = store.execute(query, (uid,)).fetchone()
    return row


def event_holds(store: Store, event_id: int, text: str) -> bool:
    return store.exists("SELECT 1 FROM events WHERE id = ? AND instr(text, ?)", (event_id, text))


def first_events(store: Store, session_id: int, most: int) -> list[Event]:
    clause = f"session_id = ? AND {_STANDS} ORDER BY at, id LIMIT ?"
    return _events(store, clause, (session_id, most))


def last_events(store: Store, session_id: int, most: int) -> list[Event]:
    """Returns the end of a session, the earliest first."""
    clause = f"session_id = ? AND {_STANDS} ORDER BY at DESC, id DESC LIMIT ?"
    return _events(store, clause, (session_id, most))[::-1]


def first_text(store: Store, session_id: int, kind: EventKind) -> str:
    """Returns the text of the session's first event of a kind, or nothing."""
    query = f"""SELECT text FROM events e WHERE session_id = ? AND kind = '{kind}' AND {_STANDS}
        ORDER BY at, id LIMIT 1"""
    return store.value(query, (session_id,)) or ""


def last_edits(store: Store, session_id: int, most: int) -> list[str]:
    """Returns the files of a session's latest edits, the earliest first."""
    query = """SELECT text FROM events WHERE session_id = ? AND kind = 'edit'
        ORDER BY at DESC, id DESC LIMIT ?"""
    return store.column(query, (session_id, most))[::-1]


def events_before(store: Store, event: Event, most: int) -> list[Event]:
    """Returns what led up to an event, the latest first."""
    return _events(store, f"{_BEFORE} LIMIT {most:d}", _place(event))


def follows_a_result(store: Store, event: Event, within: int) -> bool:
    """Whether `events_before` holds an error or a test run. It reads no text."""
    query = f"""SELECT 1 FROM (SELECT kind FROM events e WHERE {_BEFORE} LIMIT {within:d})
        WHERE kind IN ('error', 'test')"""
    return store.exists(query, _place(event))


def previous_prompt(store: Store, event: Event) -> Event | None:
    found = _events(store, f"kind = 'prompt' AND {_BEFORE} LIMIT 1", _place(event))
    return found[0] if found else None


def next_prompt_start(store: Store, prompt: Event) -> str:
    """Returns the first words of the session's next prompt, or nothing."""
    query = f"""SELECT substr(text, 1, 200) FROM events e WHERE session_id = :session
        AND kind = 'prompt' AND at >= :at AND (at > :at OR id > :id) AND NOT {withdrawn("e")}
        ORDER BY at, id LIMIT 1"""
    return store.value(query, _place(prompt)) or ""


def last_reply(store: Store, session_id: int, up_to_id: int) -> Event | None:
    clause = f"session_id = ? AND id <= ? AND kind = 'reply' AND {_STANDS} ORDER BY at DESC LIMIT 1"
    found = _events(store, clause, (session_id, up_to_id))
    return found[0] if found else None


def events_stored_after(
    store: Store, session_id: int, event_id: int
) -> Generator[Event, None, None]:
    """Yields a session's later events, rewound ones too. Close it: it holds a cursor open."""
    query = f"{EVENTS} WHERE session_id = ? AND kind != 'title' AND id > ? ORDER BY id"
    with closing(store.execute(query, (session_id, event_id))) as rows:
        yield from map(event_from, rows)


def count_prompts_after(store: Store, session_id: int, event_id: int) -> int:
    query = "SELECT count(*) FROM events WHERE session_id = ? AND id > ? AND kind = 'prompt'"
    return int(store.value(query, (session_id, event_id)))


def project_events(
    store: Store, project_id: int, since: float, until: float, most: int
) -> list[Event]:
    """Returns all but the replies of the sessions captured in a span, session by session."""
    clause = """kind NOT IN ('reply', 'title') AND session_id IN (
            SELECT id FROM sessions WHERE project_id = ? AND ended_at > ? AND started_at < ?
                AND imported_from IS NULL)
        ORDER BY session_id DESC, at DESC, id DESC LIMIT ?"""
    return _events(store, clause, (project_id, since, until, most))[::-1]


def prompts_with_phrase(store: Store, view: View, phrase: str, most: int) -> list[sqlite3.Row]:
    """Returns captured prompts, the latest first: rows for `event_from`, with their session's."""
    return store.execute(
        f"""SELECT e.id, e.session_id, e.kind, e.text, e.at, e.source_id,
            s.host, s.scripted, s.folder, p.path
        FROM event_index CROSS JOIN events e ON e.id = event_index.rowid
        JOIN sessions s ON s.id = e.session_id JOIN projects p ON p.id = s.project_id
        WHERE event_index MATCH ? AND kind = 'prompt' AND {view.sessions("s")}
            AND s.imported_from IS NULL AND NOT {withdrawn("e")}
        ORDER BY e.at DESC LIMIT ?""",
        (any_of([phrase], fts5=True), most),
    ).fetchall()


def session_of_event(store: Store, event_id: int) -> int | None:
    found: int | None = store.value("SELECT session_id FROM events WHERE id = ?", (event_id,))
    return found


def move_events(store: Store, ids: list[int], session_id: int) -> None:
    """Gives events to another session, with the receipts that quote them."""
    with refiling(store, ids):
        for table, column in (("events", "id"), ("receipts", "event_id")):
            query = f"UPDATE {table} SET session_id = ? WHERE {column} {IN_LIST}"
            store.execute(query, (session_id, ids))


def change_to_tasks(store: Store, prompt_ids: list[int]) -> None:
    with refiling(store, prompt_ids):
        query = f"UPDATE events SET kind = 'task' WHERE id {IN_LIST}"
        store.execute(query, (prompt_ids,))


def drop_imported_events(store: Store, writer: EventWriter, session_id: int) -> None:
    """Removes another system's copy of a session, once the agent's own transcript is read.

    Its turns have other ids than the transcript's, so they would all show twice.
    """
    query = "UPDATE sessions SET imported_from = NULL WHERE id = ? AND imported_from IS NOT NULL"
    if store.execute(query, (session_id,)).rowcount:
        writer.remove(*event_ids(store, session_id))


def is_known(store: Store, uid: bytes) -> bool:
    """Whether the event is stored, archived or forgotten."""
    query = """SELECT 1 FROM events WHERE uid = :uid
        UNION ALL SELECT 1 FROM removed_events WHERE uid = :uid"""
    return store.exists(query, {"uid": uid})


def any_removed(store: Store) -> bool:
    return store.exists("SELECT 1 FROM removed_events")


def removal_of(store: Store, uid: bytes, record_uid: bytes | None = None) -> Removal | None:
    """Tells how an event or a receipt left the store, if it or its whole record did."""
    query = "SELECT event_id FROM removed_events WHERE uid IN (?, ?) ORDER BY 1"
    if not (ids := store.column(query, (uid, record_uid))):
        return None
    return Removal.FORGOTTEN if ids[0] is None else Removal.ARCHIVED


def mark_forgotten(store: Store, uids: Iterable[bytes]) -> None:
    """Keeps any ingest or import from storing what has these uids."""
    query = "INSERT OR IGNORE INTO removed_events VALUES (?, NULL)"
    store.db.executemany(query, [(uid,) for uid in uids])


def claim_archived(store: Store, uid: bytes, session_id: int) -> None:
    """Notes that a session's file holds an archived event, unless the archive may be its own."""
    store.execute(
        """INSERT OR IGNORE INTO claims SELECT ?, s.id FROM sessions s
        JOIN sessions main ON main.id = coalesce(s.parent_id, s.id)
        WHERE s.id = ? AND NOT main.archived""",
        (uid, session_id),
    )
