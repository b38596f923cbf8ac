"""Writes events into the store, with their sessions, their index entries and their facts.

The distiller and the resolver are slow to import, so they wait for an event that needs them.
"""

import hashlib
from dataclasses import dataclass, replace
from sqlite3 import Row

from ..config import Settings
from ..model import Event, EventKind
from ..store.database import Store, insert
from ..store.indexing import EventWriter, refiling, writing_events
from ..store.sessions import NAMED_OR_PART, PART
from ..text import one_line
from ..transcripts.base import Origin, Record
from ..transcripts.fields import digest
from .clean import safe_text
from .describing import describe_session
from .gate import Pauses
from .identity import ensure_project, find_project, project_root
from .imported import drop_imported_log
from .pause_marks import Verdicts
from .tombstones import Tombstones

TEACHING = (EventKind.PROMPT, EventKind.PASTE, EventKind.ANSWER, EventKind.REPLY)
LOOKING_BACK = (EventKind.TITLE, EventKind.SUMMARY)
AN_AGENT = "an agent"  # where a session that one handed in was imported from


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
    by_agent: bool = False  # an agent wrote what stands in the person's place
    handed_in: bool = False  # and the rest too, so it only stands in for the real transcript
    in_pauses: Verdicts | None = None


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
        self._part_names: dict[tuple[str, str, str], str] = {}

    def write(self, host: str, events: list[NewEvent], imported: bool = False) -> Written:
        """An event that is already there changes nothing."""
        store, writer = self.store, self.writer
        written = Written(0, set(), [])
        sessions: dict[tuple[str, str], tuple[int, int]] = {}
        any_removed = store.db.execute("SELECT 1 FROM removed_events").fetchone()
        for given in events:
            if not (event := self._standing_in(host, given) if given.handed_in else given):
                continue
            origin = self._placed(host, event)
            query = "SELECT event_id FROM removed_events WHERE uid IN (?, ?) ORDER BY 1"
            uids = (event.uid, event.record_uid)
            removed = any_removed and store.db.execute(query, uids).fetchone()
            if (removed and removed[0] is None) or self._is_kept_out(host, event, origin):
                continue
            name = (origin.session, origin.subagent)
            if name not in sessions:
                origin = replace(origin, branch=self.tombstones.blanked(origin.branch, event.at))
                if not event.handed_in:
                    self._unsettle_stand_in(host, origin)
                sessions[name] = self._ensure_session(host, origin, event.at)
                if event.handed_in:
                    query = "UPDATE sessions SET imported_from = ? WHERE id = ?"
                    store.db.execute(query, (AN_AGENT, sessions[name][0]))
                elif not imported:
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
            kind = event.kind if imported else self._kind_to_store(event, session_id)
            event_id = writer.add(
                event.uid, session_id, event.source_id, kind, event.at, text, later=True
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
                self._rewind(host, event, event.rewinds_to, session_id)
        for session_id in written.sessions:
            describe_session(store, session_id)
        return written

    def _is_kept_out(self, host: str, event: NewEvent, placed: Origin) -> bool:
        if event.rewinds_to is not None and not event.settings.sync:  # it mustn't start a session
            return not self._main_session(host, placed)
        # A title or a summary speaks of all that came before it.
        since = placed.opened_at if event.kind in LOOKING_BACK else None
        return any(
            self._pauses.cover(origin, event.at, since, event.in_pauses)
            for origin in (event.origin, placed)
        )

    def _main_session(self, host: str, origin: Origin) -> Row | None:
        query = "SELECT * FROM sessions WHERE (native_id, host, subagent) = (?, ?, '')"
        row: Row | None = self.store.db.execute(query, (safe_text(origin.session), host)).fetchone()
        return row

    def _standing_in(self, host: str, event: NewEvent) -> NewEvent | None:
        """Under an id that no real event has. None if the real one, or its session, is known."""
        main = self._main_session(host, event.origin)
        if main and main["imported_from"] != AN_AGENT and (main["event_count"] or main["archived"]):
            return None
        query = """SELECT 1 FROM events WHERE uid = :uid
            UNION ALL SELECT 1 FROM removed_events WHERE uid = :uid"""
        if self.store.db.execute(query, {"uid": event.uid}).fetchone():
            return None
        return replace(event, uid=hashlib.sha256(event.uid).digest()[:16])

    def _unsettle_stand_in(self, host: str, origin: Origin) -> None:
        """The real transcript says anew where the session ran and what it is called."""
        self.store.db.execute(
            "UPDATE sessions SET folder = '', title = NULL"
            " WHERE (native_id, host, subagent, imported_from) = (?, ?, ?, ?)",
            (safe_text(origin.session), host, safe_text(origin.subagent), AN_AGENT),
        )

    def _placed(self, host: str, event: NewEvent) -> Origin:
        """What is said in another project than the session began in is a session of its own."""
        origin = event.origin
        if (event.kind is EventKind.TITLE or event.rewinds_to is not None) and not origin.subagent:
            return origin
        if (key := (host, origin.session, origin.folder)) not in self._part_names:
            self._part_names[key] = self._part_name(host, origin)
        name = self._part_names[key]
        return replace(origin, session=origin.session + name) if name else origin

    def _part_name(self, host: str, origin: Origin) -> str:
        main = self._main_session(host, origin)
        if not main or main["imported_from"] or not origin.folder:
            return ""
        if main["folder"] in ("", origin.folder):
            return ""
        project = find_project(self.store, origin.folder)
        if project and project.id == main["project_id"]:
            return ""
        return PART + digest(project.path if project else project_root(origin.folder))[:6]

    def _rewind(self, host: str, notice: NewEvent, since: float, session_id: int) -> None:
        """The session's parts in other projects get the notice too, if it reaches them."""
        from .rewind import take_back

        native_id = safe_text(notice.origin.session)
        parts = self.store.db.execute(
            f"""SELECT id, native_id FROM sessions s WHERE {NAMED_OR_PART} AND host = :host
            AND subagent = '' AND id != :id
            AND EXISTS (SELECT 1 FROM events WHERE session_id = s.id AND at >= :since)""",
            {"name": native_id, "host": host, "id": session_id, "since": since},
        ).fetchall()
        for part_id, name in () if notice.origin.subagent else parts:
            uid = hashlib.sha256(notice.uid + name.encode()).digest()[:16]
            self.writer.add(uid, part_id, notice.source_id, notice.kind, notice.at, notice.text)
            take_back(self.store, part_id, since, notice.at)
        take_back(self.store, session_id, since, notice.at)

    def _kind_to_store(self, event: NewEvent, session_id: int) -> EventKind:
        """What later reads a prompt goes by its session's mark, so the two must agree.

        A prompt that the mark would pass off as the person's is stored as a task.
        """
        if event.by_agent and event.kind in (EventKind.PROMPT, EventKind.ANSWER):
            return EventKind.TASK
        if event.kind is not EventKind.PROMPT:
            return event.kind
        db, scripted = self.store.db, event.origin.scripted
        query = "SELECT scripted, archived FROM sessions WHERE id = ?"
        marked, archived = db.execute(query, (session_id,)).fetchone()
        if marked == scripted or (archived and marked):
            return event.kind
        query = "SELECT id FROM events WHERE session_id = ? AND kind = 'prompt'"
        earlier = [event_id for (event_id,) in db.execute(query, (session_id,))]
        if scripted and (earlier or archived):
            return event.kind if event.settings.trust_scripted else EventKind.TASK
        if earlier and not event.settings.trust_scripted:  # the person takes over from a script
            self.writer.catch_up()
            with refiling(self.store, earlier):
                query = "UPDATE events SET kind = 'task' WHERE session_id = ? AND kind = 'prompt'"
                db.execute(query, (session_id,))
        db.execute("UPDATE sessions SET scripted = ? WHERE id = ?", (scripted, session_id))
        return event.kind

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
    trusted = new.settings.trust_scripted and not new.by_agent
    flags = new.origin.scripted, trusted, bool(new.origin.subagent)
    for teaching in teachings(store, event, Source(host, project_id, *flags)):
        take_in(store, teaching)
