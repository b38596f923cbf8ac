"""Moves sessions' raw logs out of the store, and back. Facts, receipts and the ledger stay.

A file is written before its events leave the store and deleted after they return, so an
interruption at any point leaves each event in at least one of the two.
"""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..capture.forks import settle_copies
from ..capture.sessions import describe_session
from ..capture.write import NewEvent, write_events
from ..errors import RefusedError, StoreError
from ..model import EventKind, Session
from ..store.archive_file import (
    Archive,
    ArchivedEvent,
    archive_files,
    archive_path,
    needed_archives,
    read_archive,
    read_archives,
    remove_drafts,
    write_archive,
)
from ..store.database import IN_LIST, Store, exclusively
from ..store.events import event_ids, is_known
from ..store.indexes import writing_events
from ..store.pace import Budget, Pace, Progress
from ..store.sessions import archived_sessions, get_session, list_sessions
from ..store.view import EVERYTHING, View
from ..transcripts.base import Origin
from .space import compact, is_rebuild_pending, rebuild, session_sizes, store_size

DEFAULT_DAYS = 90
EVENTS_AT_ONCE = 1000
FAMILY = "(s.id = :id OR s.parent_id = :id)"


@dataclass(frozen=True)
class ArchivePlan:
    sessions: list[Session]
    bytes: int  # about how much the store will shrink


@dataclass
class Archived:
    sessions: int = 0
    events: int = 0
    size_before: int = 0
    size_after: int = 0
    archive_bytes: int = 0
    problems: list[str] = field(default_factory=list)


def plan_archive(
    store: Store, view: View, before: float | None = None, only: Collection[int] | None = None
) -> ArchivePlan:
    """Picks the sessions in view with a log here: those that ended `before`, or `only` these."""
    sizes = session_sizes(store)
    sessions = [
        session
        for session in list_sessions(store, view)
        if session.id in sizes
        and (before is None or session.ended_at < before)
        and (only is None or session.id in only)
    ]
    return ArchivePlan(sessions, sum(sizes[session.id] for session in sessions))


def archive(store: Store, plan: ArchivePlan, progress: Progress = lambda *_: None) -> Archived:
    """Moves each planned session's events to its file, and shrinks the store."""
    steps = len(plan.sessions) + 1
    with exclusively(store.home):
        done = Archived(size_before=store_size(store))
        pace = Pace()
        remove_drafts(store.home)
        for number, session in enumerate(plan.sessions):
            progress(number, steps)
            _archive_one(store, session, done, pace)
        progress(steps - 1, steps)
        if is_rebuild_pending(store.home):  # an erasure was cut short
            rebuild(store)
        compact(store, Budget(store.writing))
        done.size_after = store_size(store)
    progress(steps, steps)
    return done


def restore(store: Store, session: Session) -> int:
    """Brings an archived session's events back into the store, and returns how many."""
    with exclusively(store.home):
        if not get_session(store, session.id).archived:
            raise RefusedError(f"Session {session.native_id} is not archived.")
        return _restore_one(store, session)


def settle_claims(store: Store, claimants: list[int]) -> None:
    """Hands these sessions the turns that a fork of theirs took into its archive.

    Call it under `exclusively`.
    """
    query = f"SELECT uid FROM claims WHERE session_id {IN_LIST}"
    uids = {uid.hex() for uid in store.column(query, (claimants,))}
    for holder in archived_sessions(store, EVERYTHING) if uids else ():
        try:
            events = read_archive(archive_path(store.home, holder.host, holder.native_id)).events
        except StoreError:
            continue
        if any(event.uid in uids for event in events):
            _restore_one(store, holder)
            _archive_one(store, holder, Archived(), Pace())


def stray_archives(store: Store) -> list[Path]:
    """Returns archives with events that the store doesn't know, as after it was lost."""
    unneeded = sorted({*archive_files(store.home)} - needed_archives(store))
    return [path for path, held in read_archives(unneeded, []) if _unknown_events(store, held)]


def read_back_stray(store: Store, path: Path) -> None:
    """Reads such an archive like a transcript, so its facts are learned again."""
    archive = read_archive(path)
    events, pace = _unknown_events(store, archive), Pace()
    for start in range(0, len(events), EVENTS_AT_ONCE):
        pace.rest()
        with store.writing():
            write_events(store, archive.header["host"], events[start : start + EVENTS_AT_ONCE])


@contextmanager
def as_if_restored(store: Store, session: Session) -> Iterator[Store]:
    """Yields a second connection, to read from, whose events are all of one archived session's."""
    archive = read_archive(archive_path(store.home, session.host, session.native_id))
    with closing(Store(store.home, store.config)) as copy:
        copy.execute("PRAGMA temp_store = MEMORY")  # on a disk, `forget` wouldn't reach it
        family, named = f"FROM sessions s WHERE {FAMILY}", {"id": session.id}
        owners = dict(copy.tuples(f"SELECT subagent, id {family}", named))
        copy.execute(
            f"""CREATE TEMP TABLE events AS SELECT id, session_id, kind, text, at, source_id
            FROM main.events WHERE session_id IN (SELECT id {family})""",
            named,
        )
        copy.db.executemany(
            """INSERT INTO temp.events SELECT event_id, ?, ?, ?, ?, ? FROM removed_events
            WHERE uid = ? AND event_id""",
            (
                (owner, e.kind, e.text, e.at, e.source_id, bytes.fromhex(e.uid))
                for e in archive.events
                for owner in [owners.get(e.subagent, session.id)]
            ),
        )
        for number, columns in enumerate(("id", "session_id, at", "kind, session_id, at")):
            copy.execute(f"CREATE INDEX temp.events_{number} ON events ({columns})")
        yield copy


def stand_in_uid(host: str, session: str) -> bytes:
    """Returns the uid of the title event that stands in for an archived session's opening."""
    return hashlib.sha256(f"title:{host}:{session}".encode()).digest()[:16]


def _restore_one(store: Store, session: Session) -> int:
    path = archive_path(store.home, session.host, session.native_id)
    events, restored, pace = read_archive(path).events, 0, Pace()
    # The file is about to go, so these commits must outlast a power cut.
    store.execute("PRAGMA synchronous = FULL")
    try:
        for start in range(0, len(events), EVENTS_AT_ONCE):
            pace.rest()
            restored += _take_back(store, session, events[start : start + EVENTS_AT_ONCE])
    finally:
        store.execute("PRAGMA synchronous = NORMAL")
    query = "SELECT archived FROM sessions WHERE id = ?"
    if missing := store.value(query, (session.id,)):
        raise StoreError(f"{path} lacks {missing:,} of the session's events. The rest are back.")
    path.unlink()
    return restored


def _archive_one(store: Store, session: Session, done: Archived, pace: Pace) -> None:
    session = get_session(store, session.id)
    path = archive_path(store.home, session.host, session.native_id)
    try:
        earlier = read_archive(path).events if session.archived else []
        if not session.archived and path.exists():
            read_back_stray(store, path)  # it is about to be written over
    except StoreError as error:
        done.problems.append(str(error))
        return
    rows = store.execute(
        f"""SELECT e.id, e.uid, subagent, kind, at, source_id, text
        FROM sessions s JOIN events e ON e.session_id = s.id
        WHERE {FAMILY} AND kind != 'title' ORDER BY at, e.id""",
        {"id": session.id},
    ).fetchall()
    if not rows:
        return
    header = {
        "host": session.host,
        "session": session.native_id,
        "project": session.project_path,
        "branch": session.branch,
        "scripted": session.scripted,
    }
    events = (ArchivedEvent(r[1].hex(), r[2], EventKind(r[3]), *r[4:]) for r in rows)
    write_archive(path, Archive(header, earlier).with_events(events))
    for start in range(0, len(rows), EVENTS_AT_ONCE):
        pace.rest()
        with writing_events(store) as writer:
            if not session.archived and not start:
                _keep_title_findable(store, session)
            moved = []
            for event_id, uid, *_ in rows[start : start + EVENTS_AT_ONCE]:
                # A fork's parent may have claimed the event since we read it.
                still_ours = f"""SELECT 1 FROM events e JOIN sessions s ON s.id = e.session_id
                    WHERE e.id = :event AND {FAMILY}"""
                if store.exists(still_ours, {"event": event_id, "id": session.id}):
                    store.execute("REPLACE INTO removed_events VALUES (?, ?)", (uid, event_id))
                    moved.append(event_id)
            writer.remove(*moved)
            _count_archived(store, session, len(moved))
        done.events += len(moved)
    done.sessions += 1
    done.archive_bytes += path.stat().st_size


def _take_back(store: Store, session: Session, events: list[ArchivedEvent]) -> int:
    with writing_events(store) as writer:
        query = f"SELECT subagent, id FROM sessions s WHERE {FAMILY}"
        owners = dict(store.tuples(query, {"id": session.id}))
        restored = 0
        for event in events:
            uid = bytes.fromhex(event.uid)
            query = "SELECT event_id FROM removed_events WHERE uid = ? AND event_id"
            if event_id := store.value(query, (uid,)):
                store.execute("DELETE FROM removed_events WHERE uid = ?", (uid,))
                owner = owners.get(event.subagent, session.id)
                writer.add(uid, owner, event.source_id, event.kind, event.at, event.text, event_id)
                restored += 1
        if not _count_archived(store, session, -restored):
            query = "SELECT id FROM events WHERE uid = ?"
            writer.remove(*store.column(query, (stand_in_uid(session.host, session.native_id),)))
            for owner in owners.values():
                describe_session(store, owner)
            back = "FROM claims c JOIN events e ON e.uid = c.uid"
            settle_copies(store, store.execute(f"SELECT c.session_id, e.id {back}").fetchall())
            store.execute(f"DELETE FROM claims WHERE uid IN (SELECT c.uid {back})")
    return restored


def _count_archived(store: Store, session: Session, more: int) -> int:
    store.execute("UPDATE sessions SET archived = archived + ? WHERE id = ?", (more, session.id))
    return int(store.value("SELECT archived FROM sessions WHERE id = ?", (session.id,)))


def _keep_title_findable(store: Store, session: Session) -> None:
    """A title that came from the first prompt would leave the index with it."""
    if not event_ids(store, session.id, EventKind.TITLE):
        with writing_events(store) as writer:
            uid, at = stand_in_uid(session.host, session.native_id), session.started_at
            writer.add(uid, session.id, None, EventKind.TITLE, at, session.title)


def _unknown_events(store: Store, archive: Archive) -> list[NewEvent]:
    header, settings = archive.header, store.config.general
    events = []
    for event in archive.events:
        if not is_known(store, uid := bytes.fromhex(event.uid)):
            place = (header["project"], header.get("branch", ""), archive.events[0].at)
            origin = Origin(
                header["session"], event.subagent, *place, header.get("scripted", False)
            )
            said = (event.source_id, event.kind, event.text, event.at)
            events.append(NewEvent(uid, uid, origin, *said, settings))
    return events
