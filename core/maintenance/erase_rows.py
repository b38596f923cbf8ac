"""Carries out an erasure in each table, as store/tables.py declares."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from .. import clock
from ..capture.sessions import describe_session
from ..capture.summary.update import summarise, summarise_afresh
from ..errors import StoreError
from ..model import Event
from ..store.archive_file import Archive, archive_path, read_archive
from ..store.columns import SESSION, TEXT_LIST
from ..store.database import IN_LIST, Store
from ..store.events import mark_forgotten
from ..store.indexes import writing_events
from ..store.pace import in_turns
from ..store.sessions import get_session
from ..store.tables import TABLES, Forget, Table, table_named
from ..store.tombstones import bury_wording
from .erase_history import erase_history
from .erasure import Erasure, with_list

EVENTS_AT_ONCE = 100


def erase_events(store: Store, erasure: Erasure, events: list[int]) -> None:
    """Removes and blanks most events, in short transactions. `events` hold the pattern.

    Each session keeps one event for `erase_rows`, so that it can be named after an interruption.
    """
    doomed = with_list(
        store,
        f"""SELECT id FROM events e WHERE session_id {IN_LIST} AND kind != 'title' AND id != (
            SELECT id FROM events WHERE session_id = e.session_id AND kind != 'title'
            ORDER BY at LIMIT 1)""",
        erasure.sessions,
    )
    for ids, step in ((doomed, _remove_events), (events, partial(_blank_events, erasure=erasure))):
        batches = [ids[at : at + EVENTS_AT_ONCE] for at in range(0, len(ids), EVENTS_AT_ONCE)]
        in_turns(store.writing, batches, partial(step, store))


def erase_rows(store: Store, erasure: Erasure, events: Iterable[int]) -> None:
    """Erases all the rest. Call it inside `store.writing()`. `events` hold the pattern."""
    _erase_positions(store, erasure)
    erase_history(store, erasure)
    _bury_facts(store, erasure)
    _bury_sessions(store, erasure)
    _delete_rows(store, erasure)
    if erasure.blanks:
        for table in TABLES:
            if table.forget is Forget.BLANK:
                _blank_text(store, erasure, table)
            elif table.forget is Forget.DELETE:
                for row, key, _ in _rows_with_text(store, erasure, table, "1"):
                    store.db.execute(f"DELETE FROM {table.name} WHERE {row}", key)
        _blank_events(store, events, erasure)
        # A summary can hold the text though no event does: it drops Markdown, or a model wrote it.
        _blank_text(store, erasure, table_named("summaries"), also="by_model")
    # A fault may quote what an agent's program printed.
    store.db.execute("UPDATE model_calls SET fault = 'The call failed.' WHERE fault IS NOT NULL")


def _bury_facts(store: Store, erasure: Erasure) -> None:
    """Deletes the receipts. Their uids stay, so that no import brings them back."""
    uids = with_list(store, f"SELECT uid FROM receipts WHERE id {IN_LIST}", erasure.receipts)
    mark_forgotten(store, map(bytes.fromhex, uids))
    if erasure.within is not None:  # the words are blanked only where we know that they stand
        for fact_id in erasure.facts:
            bury_wording(store, fact_id)
    with_list(store, f"DELETE FROM receipts WHERE id {IN_LIST}", erasure.receipts)


def _bury_sessions(store: Store, erasure: Erasure) -> None:
    """Removes their events, and leaves a pause that covers what is still unread."""
    ids = erasure.sessions
    _remove_events(
        store, with_list(store, f"SELECT id FROM events WHERE session_id {IN_LIST}", ids)
    )
    pause = "INSERT INTO pauses (project_id, session, automatic, began_at, ended_at)"
    with_list(
        store,
        f"""{pause} SELECT NULL, native_id, 0, 0, max({clock.now()!r}, max(ended_at) + 0.001)
        FROM sessions WHERE id {IN_LIST} GROUP BY native_id""",
        ids,
    )
    if erasure.project_id:
        store.db.execute(f"{pause} VALUES (?, NULL, 0, 0, ?)", (erasure.project_id, clock.now()))


def _delete_rows(store: Store, erasure: Erasure) -> None:
    """Deletes the facts and the sessions, after the rows that belong to them or to the project."""
    owners = erasure.owners(store)
    for table in reversed(TABLES):
        for name, kind in table.owner_columns.items():
            with_list(store, f"DELETE FROM {table.name} WHERE {name} {IN_LIST}", owners[kind])
    query = f"UPDATE facts SET superseded_by = NULL WHERE superseded_by {IN_LIST}"
    with_list(store, query, erasure.facts)
    with_list(store, f"DELETE FROM facts WHERE id {IN_LIST}", erasure.facts)


def _blank_text(store: Store, erasure: Erasure, table: Table, also: str = "0") -> None:
    """Blanks the rows of sessions that are in reach, and those that meet the condition `also`."""
    session = next(iter(table.names_of(SESSION)), "NULL")
    among = f"{erasure.in_reach(session)} OR {also}"
    for row, key, blanked in _rows_with_text(store, erasure, table, among):
        for name, text in blanked.items():
            store.db.execute(f"UPDATE {table.name} SET {name} = ? WHERE {row}", (text, *key))


def _rows_with_text(
    store: Store, erasure: Erasure, table: Table, among: str
) -> Iterator[tuple[str, list[Any], dict[str, str]]]:
    """Yields a condition and a key that select each row, and its changed columns once blanked."""
    if not (names := table.text):
        return
    keys, lists = store.primary_key(table.name), table.names_of(TEXT_LIST)
    condition = " AND ".join(f"{key} = ?" for key in keys)
    query = f"SELECT {', '.join((*keys, *names))} FROM {table.name} WHERE {among}"
    for row in store.tuples(query):
        blanked = {}
        for name, text in zip(names, row[len(keys) :], strict=True):
            if name in lists and erasure.reaches_column(text):
                parts = [erasure.blanked(part) for part in json.loads(text)]
                blanked[name] = json.dumps(parts, ensure_ascii=False)
            elif name not in lists and erasure.reaches(text):
                blanked[name] = erasure.blanked(text)
        if blanked:
            yield condition, row[: len(keys)], blanked


def _remove_events(store: Store, ids: list[int]) -> None:
    """Their uids stay, so that no fork brings a turn back."""
    with_list(
        store, f"REPLACE INTO removed_events SELECT uid, NULL FROM events WHERE id {IN_LIST}", ids
    )
    with writing_events(store) as writer:
        writer.remove(*ids)


def _blank_events(store: Store, events: Iterable[int], erasure: Erasure) -> None:
    touched = set()
    with writing_events(store) as writer:
        for event_id in events:
            query = "SELECT session_id, text FROM events WHERE id = ?"
            for session_id, text in store.db.execute(query, (event_id,)).fetchall():
                writer.reword(event_id, erasure.blanked(text))
                touched.add(session_id)
    # An opening may end in the first half of the text.
    with_list(store, f"UPDATE sessions SET opening = NULL WHERE id {IN_LIST}", touched)
    # So may a summary, and a model's may say the same in other words.
    for session_id in touched:
        _start_summary_afresh(store, session_id)
        describe_session(store, session_id)


def summarise_archive(store: Store, archive: Archive) -> None:
    """Summarises an archived session again, since a summary may paraphrase what was erased.

    Call it before a blanked archive is written: after that, nothing shows that it held the text.
    """
    query = "SELECT id FROM sessions WHERE (native_id, host, subagent) = (?, ?, '') AND archived"
    with store.writing():
        for main in store.column(query, (archive.header["session"], archive.header["host"])):
            events = [
                Event(0, 0 if event.subagent else main, event.kind, event.text, event.at, None)
                for event in archive.events
            ]
            summarise_afresh(store, main, events)
            summarise(store, main)  # it may have gone on since it was archived


def _start_summary_afresh(store: Store, session_id: int) -> None:
    session = get_session(store, session_id)
    main = get_session(store, session.parent_id or session.id)
    store.db.execute("DELETE FROM summaries WHERE session_id = ?", (main.id,))
    if main.archived:
        with suppress(StoreError):  # the plan has named a damaged archive
            summarise_archive(
                store, read_archive(archive_path(store.home, main.host, main.native_id))
            )


def _erase_positions(store: Store, erasure: Erasure) -> None:
    """A file's position notes its branch, and the start of each command that awaits its result."""
    query = f"SELECT DISTINCT native_id FROM sessions WHERE id {IN_LIST}"
    sessions = with_list(store, query, erasure.sessions)
    for path, stored in store.tuples("SELECT path, position FROM sources"):
        position = json.loads(stored)
        whole = any(name in path or name in stored for name in sessions)
        for call in position["capture"].get("calls", {}).values():
            # A command's note is cut short, so it may hold only a part of the text.
            if whole or erasure.reaches(call[2]) or (erasure.blanks and call[0] != "EDIT"):
                call[2] = ""
        if isinstance(branch := position["reader"].get("branch"), str):
            position["reader"]["branch"] = "" if whole else erasure.blanked(branch)
        if (erased := json.dumps(position)) != stored:
            store.db.execute("UPDATE sources SET position = ? WHERE path = ?", (erased, path))
