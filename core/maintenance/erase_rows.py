"""Takes an erasure out of the tables."""

import json
from collections.abc import Iterable
from functools import partial

from .. import clock
from ..capture.session_details import describe_session
from ..store.database import Store
from ..store.indexes import writing_events
from ..store.pace import in_turns
from ..store.tombstones import bury_wording
from .erase_history import erase_history
from .erase_summaries import blank_summaries, start_summary_afresh
from .erasure import IN_LIST, Erasure, with_list

AT_ONCE = 100  # events


def erase_events(store: Store, erasure: Erasure, events: list[int]) -> None:
    """The bulk of the work, in short transactions. `events` are those that hold the pattern.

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
        batches = [ids[start : start + AT_ONCE] for start in range(0, len(ids), AT_ONCE)]
        in_turns(store.writing, batches, partial(step, store))


def erase_rows(store: Store, erasure: Erasure, events: Iterable[int]) -> None:
    """Call inside `store.writing()`. `events` are those in which the pattern stands."""
    _erase_positions(store, erasure)
    erase_history(store, erasure)
    _erase_facts(store, erasure)
    _erase_sessions(store, erasure)
    _blank_text(store, erasure, events)
    blank_summaries(store, erasure)
    # A fault may quote what an agent's program printed.
    store.db.execute("UPDATE model_calls SET fault = 'The call failed.' WHERE fault IS NOT NULL")


def _erase_facts(store: Store, erasure: Erasure) -> None:
    # Their uids stay, so that no import brings them back.
    uids = with_list(store, f"SELECT uid FROM receipts WHERE id {IN_LIST}", erasure.receipts)
    bury = "INSERT OR IGNORE INTO removed_events VALUES (?, NULL)"
    store.db.executemany(bury, [(bytes.fromhex(uid),) for uid in uids])
    if erasure.within is not None:  # the words are blanked only where we know that they stand
        for fact_id in erasure.facts:
            bury_wording(store, fact_id)
    with_list(store, f"DELETE FROM receipts WHERE id {IN_LIST}", erasure.receipts)
    for query in (
        f"DELETE FROM conflicts WHERE fact_a {IN_LIST} OR fact_b {IN_LIST}",
        f"DELETE FROM tellings WHERE fact_id {IN_LIST}",
        f"UPDATE facts SET superseded_by = NULL WHERE superseded_by {IN_LIST}",
        f"DELETE FROM facts WHERE id {IN_LIST}",
    ):
        with_list(store, query, erasure.facts)


def _erase_sessions(store: Store, erasure: Erasure) -> None:
    """Their record ids stay, so that no fork brings a turn back. A pause covers what is unread."""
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
    query = (
        f"DELETE FROM tellings WHERE session IN (SELECT native_id FROM sessions WHERE id {IN_LIST})"
    )
    with_list(store, query, ids)
    with_list(store, f"DELETE FROM sessions WHERE id {IN_LIST}", ids)


def _blank_text(store: Store, erasure: Erasure, events: Iterable[int]) -> None:
    if not erasure.blanks:
        return
    for table, session, names in (
        ("sessions", "id", ("title", "opening", "branch")),
        ("receipts", "session_id", ("quote", "source")),
        ("conflicts", "NULL", ("reason",)),
    ):
        query = f"SELECT id, {session} AS session, {', '.join(names)} FROM {table}"
        for row in store.db.execute(query).fetchall():
            reached = erasure.within is None or row["session"] in erasure.within
            for name in (name for name in names if reached and erasure.reaches(row[name])):
                query = f"UPDATE {table} SET {name} = ? WHERE id = ?"
                store.db.execute(query, (erasure.blanked(row[name]), row["id"]))
    for table, columns in (("code_links", "name, path"), ("confirmations", "saying, path")):
        for seen in store.tuples(f"SELECT DISTINCT {columns} FROM {table}"):
            if any(map(erasure.reaches, seen)):
                store.db.execute(f"DELETE FROM {table} WHERE ({columns}) = (?, ?)", seen)
    _blank_events(store, events, erasure)


def _remove_events(store: Store, ids: list[int]) -> None:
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
        start_summary_afresh(store, session_id)
        describe_session(store, session_id)


def _erase_positions(store: Store, erasure: Erasure) -> None:
    """A file's position notes its branch, and the start of each command that awaits its result."""
    query = f"SELECT DISTINCT native_id FROM sessions WHERE id {IN_LIST}"
    sessions = with_list(store, query, erasure.sessions)
    for path, stored in store.db.execute("SELECT path, position FROM sources").fetchall():
        position, whole = (
            json.loads(stored),
            any(name in path or name in stored for name in sessions),
        )
        for call in position["capture"].get("calls", {}).values():
            # A command's note is cut short, so it may hold only a part of the text.
            if whole or erasure.reaches(call[2]) or (erasure.blanks and call[0] != "EDIT"):
                call[2] = ""
        if isinstance(branch := position["reader"].get("branch"), str):
            position["reader"]["branch"] = "" if whole else erasure.blanked(branch)
        if (erased := json.dumps(position)) != stored:
            store.db.execute("UPDATE sources SET position = ? WHERE path = ?", (erased, path))
