"""Writes events into the store, with their sessions, their index entries and their facts.

The distiller and the resolver are slow to import, so they wait for an event that needs them.
"""

import hashlib
from dataclasses import dataclass, replace

from ..config.load import Settings
from ..model import Event, EventKind
from ..store.database import Store
from ..store.indexes import EventWriter, writing_events
from ..store.pause_marks import Verdicts
from ..store.sessions import NAMED_OR_PART
from ..store.tombstones import Tombstones
from ..text.display import one_line
from ..transcripts.base import Origin, Record
from .clean import safe_text
from .gate import Pauses
from .imported import drop_imported_log
from .session_details import describe_session
from .session_rows import AN_AGENT, SessionRows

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
    by_agent: bool = False  # an agent wrote what stands in the person's place
    handed_in: bool = False  # and the rest too, so it only stands in for the real transcript
    in_pauses: Verdicts | None = None
    split_from: bytes | None = None  # the prompt that it came in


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
        self._rows = SessionRows(store, writer)
        self._part_names: dict[tuple[str, str, str], str] = {}

    def write(self, host: str, events: list[NewEvent], imported: bool = False) -> Written:
        """An event that is already there changes nothing."""
        store, writer = self.store, self.writer
        written = Written(0, set(), [])
        sessions: dict[tuple[str, str], tuple[int, int]] = {}
        any_removed = store.db.execute("SELECT 1 FROM removed_events").fetchone()
        for given in self._without_held_pieces(events):
            if not (event := self._standing_in(host, given) if given.handed_in else given):
                continue
            origin = event.origin if imported else self._placed(host, event)
            query = "SELECT event_id FROM removed_events WHERE uid IN (?, ?) ORDER BY 1"
            uids = (event.uid, event.record_uid)
            removed = any_removed and store.db.execute(query, uids).fetchone()
            if (removed and removed[0] is None) or self._is_kept_out(host, event, origin):
                continue
            name = (origin.session, origin.subagent)
            if name not in sessions:
                sessions[name] = self._open_session(host, origin, event, imported)
            session_id, project_id = sessions[name]
            if removed:
                _claim(store, event.uid, session_id)
                continue
            query = "SELECT id, session_id FROM events WHERE uid = ?"
            if known := store.db.execute(query, (event.uid,)).fetchone():
                if known["session_id"] != session_id:
                    written.copies.append((session_id, known["id"]))
                elif event.rewinds_to is not None:  # format 1 didn't say where a rewind began
                    query = "UPDATE events SET source_id = ? WHERE id = ?"
                    store.db.execute(query, (event.source_id, known["id"]))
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

    def _without_held_pieces(self, events: list[NewEvent]) -> list[NewEvent]:
        """Format 1 stored a prompt whole, so its pastes would be doubled, or be unforgotten."""
        return [
            event
            for event in events
            if not (event.split_from and self._knows(event.split_from)) or self._knows(event.uid)
        ]

    def _knows(self, uid: bytes) -> bool:
        """Whether the event is stored, archived or forgotten."""
        query = """SELECT 1 FROM events WHERE uid = :uid
            UNION ALL SELECT 1 FROM removed_events WHERE uid = :uid"""
        return self.store.db.execute(query, {"uid": uid}).fetchone() is not None

    def _open_session(
        self, host: str, origin: Origin, event: NewEvent, imported: bool
    ) -> tuple[int, int]:
        """Its id and its project's. A real transcript's first event ends any stand-in."""
        origin = replace(origin, branch=self.tombstones.blanked(origin.branch, event.at))
        is_real = not (event.handed_in or imported)
        if is_real:
            self._rows.unsettle_stand_in(host, origin)
        session_id, project_id = self._rows.ensure(host, origin, event.at)
        if is_real:
            drop_imported_log(self.writer, session_id)
        elif event.handed_in:
            query = "UPDATE sessions SET imported_from = ? WHERE id = ?"
            self.store.db.execute(query, (AN_AGENT, session_id))
        return session_id, project_id

    def _kind_to_store(self, event: NewEvent, session_id: int) -> EventKind:
        if event.by_agent and event.kind in (EventKind.PROMPT, EventKind.ANSWER):
            return EventKind.TASK
        if event.kind is not EventKind.PROMPT:
            return event.kind
        scripted, trusted = event.origin.scripted, event.settings.trust_scripted
        return self._rows.prompt_kind(session_id, scripted, trusted)

    def _is_kept_out(self, host: str, event: NewEvent, placed: Origin) -> bool:
        if not event.settings.sync:  # it mustn't start a session
            if not self._rows.main(host, placed):
                return True
            if event.rewinds_to is not None:
                return False
        # A title or a summary speaks of all that came before it.
        since = placed.opened_at if event.kind in LOOKING_BACK else None
        return any(
            self._pauses.cover(origin, event.at, since, event.in_pauses)
            for origin in (event.origin, placed)
        )

    def _standing_in(self, host: str, event: NewEvent) -> NewEvent | None:
        """Under an id that no real event has. None if the real one, or its session, is known."""
        main = self._rows.main(host, event.origin)
        if main and main["imported_from"] != AN_AGENT and (main["event_count"] or main["archived"]):
            return None
        if self._knows(event.uid):
            return None
        return replace(event, uid=hashlib.sha256(event.uid).digest()[:16])

    def _placed(self, host: str, event: NewEvent) -> Origin:
        """What is said in another project than the session began in is a session of its own."""
        origin = event.origin
        if (event.kind is EventKind.TITLE or event.rewinds_to is not None) and not origin.subagent:
            return origin
        if (key := (host, origin.session, origin.folder)) not in self._part_names:
            self._part_names[key] = self._rows.part_name(host, origin)
        name = self._part_names[key]
        return replace(origin, session=origin.session + name) if name else origin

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
    from .learn import Source, learn_from

    event = Event(event_id, session_id, new.kind, new.text, new.at, new.source_id)
    trusted = new.settings.trust_scripted and not new.by_agent
    flags = new.origin.scripted, trusted, bool(new.origin.subagent)
    learn_from(store, event, Source(host, project_id, *flags))
