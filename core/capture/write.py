"""Writes events into the store, with their sessions, their index entries and their facts.

The distiller and the resolver are slow to import, so they wait for an event that needs them.
"""

import hashlib
from dataclasses import dataclass, replace

from ..config.load import Settings
from ..model import Event, EventKind
from ..store.database import Store
from ..store.events import (
    Removal,
    any_removed,
    claim_archived,
    drop_imported_events,
    find_event,
    is_known,
    removal_of,
    set_rewind_start,
)
from ..store.indexes import EventWriter, writing_events
from ..store.pause_marks import Verdicts
from ..store.sessions import find_session_row, parts_active_since, update_session
from ..store.tombstones import Tombstones
from ..text.display import one_line
from ..transcripts.base import Origin
from .clean import safe_text
from .gate import Pauses
from .sessions import describe_session, ensure_session, main_row, part_name, prompt_kind

AN_AGENT = "an agent"  # where a session that one handed in was imported from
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
    """Stores events in one transaction. `imported` ones are another system's, and teach nothing."""
    with writing_events(store) as writer:
        return Intake(store, writer).write(host, events, imported)


class Intake:
    """Stores the events of one transaction, which may come from many files."""

    def __init__(self, store: Store, writer: EventWriter, distill: bool = True) -> None:
        self.store, self.writer, self._distill = store, writer, distill
        # The events were chosen outside this transaction, and may have been forgotten since.
        self.tombstones, self._pauses = Tombstones(store), Pauses(store)
        self._part_names: dict[tuple[str, str, str], str] = {}

    def write(self, host: str, events: list[NewEvent], imported: bool = False) -> Written:
        """Stores the events that are new, and learns from them."""
        store, writer = self.store, self.writer
        written = Written(0, set(), [])
        sessions: dict[tuple[str, str], tuple[int, int]] = {}
        may_be_removed = any_removed(store)
        for given in [event for event in events if not self._is_held_piece(event)]:
            if not (event := self._standing_in(host, given) if given.handed_in else given):
                continue
            origin = event.origin if imported else self._placed(host, event)
            removal = removal_of(store, event.uid, event.record_uid) if may_be_removed else None
            if removal is Removal.FORGOTTEN or self._is_kept_out(host, event, origin):
                continue
            name = (origin.session, origin.subagent)
            if name not in sessions:
                sessions[name] = self._open_session(host, origin, event, imported)
            session_id, project_id = sessions[name]
            if removal is Removal.ARCHIVED:
                claim_archived(store, event.uid, session_id)
                continue
            if known := find_event(store, event.uid):
                if known["session_id"] != session_id:
                    written.copies.append((session_id, known["id"]))
                elif event.rewinds_to is not None:  # format 1 didn't say where a rewind began
                    set_rewind_start(store, known["id"], event.rewinds_to)
                continue
            if (text := self.tombstones.blanked(event.text, event.at)) != event.text:
                event = replace(event, text=text)
            kind = event.kind if imported else self._kind_to_store(event, session_id)
            event_id = writer.add(
                event.uid, session_id, event.source_id, kind, event.at, text, later=True
            )
            written.sessions.add(session_id)
            if event.kind is EventKind.TITLE:
                update_session(store, session_id, title=one_line(event.text))
                continue
            written.events += 1
            if event.kind in TEACHING and self._distill and not imported:
                _learn_from(store, host, event, event_id, session_id, project_id)
            elif event.rewinds_to is not None:
                self._rewind(host, event, event.rewinds_to, session_id)
        for session_id in written.sessions:
            describe_session(store, session_id)
        return written

    def _is_held_piece(self, event: NewEvent) -> bool:
        """Whether it is a paste from a prompt that format 1 stored whole, or that was forgotten."""
        whole = event.split_from
        return bool(whole and is_known(self.store, whole) and not is_known(self.store, event.uid))

    def _open_session(
        self, host: str, origin: Origin, event: NewEvent, imported: bool
    ) -> tuple[int, int]:
        """Returns the session's id and its project's. A real transcript ends any stand-in."""
        store, is_real = self.store, not (event.handed_in or imported)
        origin = replace(origin, branch=self.tombstones.blanked(origin.branch, event.at))
        known = find_session_row(store, host, safe_text(origin.session), safe_text(origin.subagent))
        if is_real and known and known["imported_from"] == AN_AGENT:
            update_session(store, known["id"], folder="", title=None)
        session_id, project_id = ensure_session(store, self.writer, host, origin, event.at)
        if is_real:
            drop_imported_events(store, self.writer, session_id)
        elif event.handed_in:
            update_session(store, session_id, imported_from=AN_AGENT)
        return session_id, project_id

    def _kind_to_store(self, event: NewEvent, session_id: int) -> EventKind:
        if event.by_agent and event.kind in (EventKind.PROMPT, EventKind.ANSWER):
            return EventKind.TASK
        if event.kind is not EventKind.PROMPT:
            return event.kind
        scripted, trusted = event.origin.scripted, event.settings.trust_scripted
        return prompt_kind(self.store, self.writer, session_id, scripted, trusted)

    def _is_kept_out(self, host: str, event: NewEvent, placed: Origin) -> bool:
        if not event.settings.sync:  # it mustn't start a session
            if not main_row(self.store, host, placed):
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
        """Returns a handed-in event under an id that no real one has. None if that is known."""
        main = main_row(self.store, host, event.origin)
        if main and main["imported_from"] != AN_AGENT and (main["event_count"] or main["archived"]):
            return None
        if is_known(self.store, event.uid):
            return None
        return replace(event, uid=hashlib.sha256(event.uid).digest()[:16])

    def _placed(self, host: str, event: NewEvent) -> Origin:
        """Returns an event's origin. A session that moves to another project is a new one there."""
        origin = event.origin
        if (event.kind is EventKind.TITLE or event.rewinds_to is not None) and not origin.subagent:
            return origin
        if (key := (host, origin.session, origin.folder)) not in self._part_names:
            self._part_names[key] = part_name(self.store, host, origin)
        name = self._part_names[key]
        return replace(origin, session=origin.session + name) if name else origin

    def _rewind(self, host: str, notice: NewEvent, since: float, session_id: int) -> None:
        """Takes back the turns' facts, also in the session's parts in other projects."""
        from .rewind import take_back_facts

        store, origin = self.store, notice.origin
        parts = parts_active_since(store, host, safe_text(origin.session), since)
        for part_id, name in parts.items():
            if part_id != session_id and not origin.subagent:
                uid = hashlib.sha256(notice.uid + name.encode()).digest()[:16]
                self.writer.add(uid, part_id, notice.source_id, notice.kind, notice.at, notice.text)
                take_back_facts(store, part_id, since, notice.at)
        take_back_facts(store, session_id, since, notice.at)


def _learn_from(
    store: Store, host: str, new: NewEvent, event_id: int, session_id: int, project_id: int
) -> None:
    from .learn import Source, learn_from

    event = Event(event_id, session_id, new.kind, new.text, new.at, new.source_id)
    trusted = new.settings.trust_scripted and not new.by_agent
    flags = new.origin.scripted, trusted, bool(new.origin.subagent)
    learn_from(store, event, Source(host, project_id, *flags))
