"""The part of undoing an import that the journal can't do: its raw logs, archived or not."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .archive_file import Archive, archive_path, read_archive, write_archive
from .database import IN_LIST, Store, exclusively
from .indexes import writing_events
from .pace import in_batches

EVENTS_AT_ONCE = 200


def remove_added_events(store: Store, added: dict[str, Any]) -> None:
    """Does the slow part of `remove_added_logs` ahead of it, in short transactions."""
    batches = _batches(store, spans(added["events"]))
    in_batches(
        store.writing, batches, lambda ids: _remove_events(store, "id BETWEEN ? AND ?", *ids)
    )


def remove_added_logs(
    store: Store, added: dict[str, Any], describe: Callable[[Store, int], None]
) -> None:
    """Removes an import's events, sessions, pauses and tellings, inside `store.writing()`.

    A session stays if anything has come to rest on it since, and is given to `describe`.
    """
    events = spans(added["events"])
    with ExitStack() as held:
        archived = "SELECT 1 FROM removed_events WHERE event_id BETWEEN ? AND ?"
        archives: dict[Path, set[str]] = {}
        if any(store.exists(archived, span) for span in events):
            held.enter_context(exclusively(store.home, wait=0))
            archives = _unarchive(store, added["touched"], events)
        for batch in _batches(store, events):
            _remove_events(store, "id BETWEEN ? AND ?", *batch)
        for span in reversed(spans(added["sessions"])):
            _remove_empty_sessions(store, *span)
        for session_id in added["touched"]:
            if store.exists("SELECT 1 FROM sessions WHERE id = ?", (session_id,)):
                describe(store, session_id)
        store.db.executemany("DELETE FROM pauses WHERE id = ? AND began_at = ?", added["pauses"])
        told = "DELETE FROM tellings WHERE fact_id BETWEEN ? AND ?"
        store.db.executemany(told, spans(added["facts"]))
        for path, uids in archives.items():  # last, since no rollback brings a file back
            archive = read_archive(path)
            if kept := [event for event in archive.events if event.uid not in uids]:
                write_archive(path, Archive(archive.header, kept))
            else:
                path.unlink()


def _batches(store: Store, events: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Returns the first and the last id of each batch of these events that is still there."""
    batches = (
        (start, min(start + EVENTS_AT_ONCE - 1, last))
        for first, last in events
        for start in range(first, last + 1, EVENTS_AT_ONCE)
    )
    query = "SELECT 1 FROM events WHERE id BETWEEN ? AND ? LIMIT 1"
    return [batch for batch in batches if store.exists(query, batch)]


def _remove_events(store: Store, condition: str, *values: int) -> None:
    with writing_events(store) as writer:
        writer.remove(*store.column(f"SELECT id FROM events WHERE {condition}", values))


def _unarchive(
    store: Store, touched: list[int], events: list[tuple[int, int]]
) -> dict[Path, set[str]]:
    """Strikes the events from the store's books, and returns which to drop from each file."""
    mains = store.tuples(
        f"""SELECT id, host, native_id FROM sessions WHERE archived AND id IN (
            SELECT coalesce(parent_id, id) FROM sessions WHERE id {IN_LIST})""",
        (touched,),
    )
    strike = "DELETE FROM removed_events WHERE uid = ? AND event_id BETWEEN ? AND ?"
    archives = {}
    for session_id, host, native_id in mains:
        path = archive_path(store.home, host, native_id)
        uids = archives[path] = {
            event.uid
            for event in read_archive(path).events
            for span in events
            if store.execute(strike, (bytes.fromhex(event.uid), *span)).rowcount
        }
        query = "UPDATE sessions SET archived = archived - ? WHERE id = ?"
        store.execute(query, (len(uids), session_id))
    return archives


def _remove_empty_sessions(store: Store, first: int, last: int) -> None:
    is_empty = """SELECT 1 FROM sessions s WHERE id = ? AND NOT event_count AND NOT archived
        AND NOT EXISTS (SELECT 1 FROM receipts WHERE session_id = s.id)
        AND NOT EXISTS (SELECT 1 FROM sessions WHERE parent_id = s.id)"""
    for session_id in range(last, first - 1, -1):  # a sub-agent comes after its parent
        if store.exists(is_empty, (session_id,)):
            _remove_events(store, "session_id = ?", session_id)  # the title that archiving left
            store.execute("DELETE FROM sessions WHERE id = ?", (session_id,))


def spans(bounds: list[int]) -> list[tuple[int, int]]:
    """Returns the first and the last id of each run of rows that an import added."""
    return [*zip(bounds[::2], bounds[1::2], strict=True)]
