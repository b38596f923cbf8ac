"""Writes events into the store, with their sessions, their index entries and their facts.

The distiller and the resolver are slow to import, so they wait for an event that needs them.
"""

from dataclasses import dataclass, replace

from ..config import Settings
from ..model import Event, EventKind
from ..store.database import Store, insert
from ..store.indexing import EventWriter, refiling, writing_events
from ..text import one_line
from ..transcripts.base import Origin, Record
from .clean import safe_text
from .describing import describe_session
from .gate import Pauses
from .identity import ensure_project
from .imported import drop_imported_log
from .tombstones import Tombstones

TEACHING = (EventKind.PROMPT, EventKind.PASTE, EventKind.ANSWER, EventKind.REPLY)
LOOKING_BACK = (EventKind.TITLE, EventKind.SUMMARY)


@dataclass(slots=True)
class NewEvent:
    uid: bytes
    record_uid: bytes
    origin: Origin
    source_id: str | None
    kind: EventKind
    text: str
    at: float
    settings: Settings
    rewinds_to: float | None = None


@dataclass
class Written:
    events: int
    sessions: set[int]
    copies: list[tuple[int, int]]  # (session, an event of its file that another session holds)


def write_events(
    store: Store, host: str, events: list[NewEvent], imported: bool = False
) -> Written:
    """`imported` events are another system's copy, and teach nothing."""
    with writing_events(store) as writer:
        return Intake(store, writer).write(host, events, imported)


class Intake:
    """The events of one transaction, which may come from many files."""

    def __init__(self, store: Store, writer: EventWriter) -> None:
        self.store, self.writer = store, writer
        # The events were chosen outside this transaction, and may have been forgotten since.
        self.tombstones, self._pauses = Tombstones(store), Pauses(store)

    def write(self, host: str, events: list[NewEvent], imported: bool = False) -> Written:
        """An event that is already there changes nothing."""
        store, writer = self.store, self.writer
        written = Written(0, set(), [])
        sessions: dict[tuple[str, str], tuple[int, int]] = {}
        any_removed = store.db.execute("SELECT 1 FROM removed_events").fetchone()
        for event in events:
            origin = event.origin
            query = "SELECT event_id FROM removed_events WHERE uid IN (?, ?) ORDER BY 1"
            uids = (event.uid, event.record_uid)
            removed = any_removed and store.db.execute(query, uids).fetchone()
            # A title or a summary speaks of all that came before it.
            since = origin.opened_at if event.kind in LOOKING_BACK else None
            if (removed and removed[0] is None) or self._pauses.cover(origin, event.at, since):
                continue
            name = (origin.session, origin.subagent)
            if name not in sessions:
                origin = replace(origin, branch=self.tombstones.blanked(origin.branch, event.at))
                sessions[name] = self._ensure_session(host, origin, event.at)
                if not imported:
                    drop_imported_log(writer, sessions[name][0])
            session_id, project_id = sessions[name]
            if removed:
                _claim(store, event.uid, session_id)
                continue
            query = "SELECT id, session_id FROM events WHERE uid = ?"
            if known := store.db.execute(query, (event.uid,)).fetchone():
                if known["session_id"] != session_id:
                    written.copies.append((session_id, known["id"]))
                continue
            if (text := self.tombstones.blanked(event.text, event.at)) != event.text:
                event = replace(event, text=text)
            event_id = writer.add(
                event.uid, session_id, event.source_id, event.kind, event.at, text, later=True
            )
            written.sessions.add(session_id)
            if event.kind is EventKind.TITLE:
                query = "UPDATE sessions SET title = ? WHERE id = ?"
                store.db.execute(query, (one_line(event.text), session_id))
                continue
            written.events += 1
            if event.kind in TEACHING and not imported:
                _learn_from(store, host, event, event_id, session_id, project_id)
            elif event.rewinds_to is not None:
                from .rewind import take_back

                take_back(store, session_id, event.rewinds_to, event.at)
        for session_id in written.sessions:
            describe_session(store, session_id)
        return written

    def _ensure_session(self, host: str, origin: Origin, at: float) -> tuple[int, int]:
        """Its id and its project's. A sub-agent works for its parent's project wherever it runs."""
        store = self.store
        name = (safe_text(origin.session), host, safe_text(origin.subagent))
        known = store.db.execute(
            "SELECT id, project_id, folder FROM sessions"
            " WHERE (native_id, host, subagent) = (?, ?, ?)",
            name,
        ).fetchone()
        if known and (known["folder"] or not origin.folder):
            return known["id"], known["project_id"]
        parent_id = None
        if name[2]:
            parent_id, project_id = self._ensure_session(host, replace(origin, subagent=""), at)
        else:
            project_id = ensure_project(store, origin.folder).id
        place = (
            project_id,
            origin.folder,
            one_line(safe_text(origin.branch), 200),
            origin.scripted,
        )
        if not known:
            session_id = insert(
                store.db,
                """INSERT INTO sessions (native_id, host, subagent, parent_id, project_id, folder,
                    branch, scripted, opened_at, started_at, ended_at)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                (*name, parent_id, *place, origin.opened_at, at, at),
            )
            return session_id, project_id
        # A folder that comes late changes the session's project.
        self.writer.catch_up()
        earlier = store.tuples("SELECT id FROM events WHERE session_id = ?", (known["id"],))
        with refiling(store, [event_id for (event_id,) in earlier]):
            store.db.execute(
                "UPDATE sessions SET (project_id, folder, branch, scripted) = (?, ?, ?, ?)"
                " WHERE id = ?",
                (*place, known["id"]),
            )
        return known["id"], project_id


def _claim(store: Store, uid: bytes, session_id: int) -> None:
    """Unless the archive is most likely this session's own."""
    store.db.execute(
        """INSERT OR IGNORE INTO claims SELECT ?, s.id FROM sessions s
        JOIN sessions main ON main.id = coalesce(s.parent_id, s.id)
        WHERE s.id = ? AND NOT main.archived""",
        (uid, session_id),
    )


def note_compactions(store: Store, host: str, records: list[Record]) -> None:
    store.db.executemany(
        "UPDATE sessions SET compacted_at = max(coalesce(compacted_at, 0), ?)"
        " WHERE (native_id, host, subagent) = (?, ?, ?)",
        [(r.at, safe_text(r.origin.session), host, safe_text(r.origin.subagent)) for r in records],
    )


def _learn_from(
    store: Store, host: str, new: NewEvent, event_id: int, session_id: int, project_id: int
) -> None:
    from .learning import Source, take_in, teachings

    event = Event(event_id, session_id, new.kind, new.text, new.at, new.source_id)
    flags = new.origin.scripted, new.settings.trust_scripted, bool(new.origin.subagent)
    for teaching in teachings(store, event, Source(host, project_id, *flags)):
        take_in(store, teaching)
