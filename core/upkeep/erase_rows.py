"""Takes an erasure out of the tables. The only code that removes text from the ledger."""

import json
from collections.abc import Iterable

from .. import clock
from ..capture.write import describe_session
from ..store.database import Store
from ..store.indexing import writing_events
from .erasure import IN_LIST, Erasure


def erase_rows(store: Store, erasure: Erasure, events: Iterable[int]) -> None:
    """Call inside `store.writing()`. `events` are those in which the pattern stands."""
    _erase_positions(store, erasure)
    _erase_history(store, erasure)
    _erase_facts(store, erasure)
    _erase_sessions(store, erasure)
    _blank_text(store, erasure, events)


def _run(store: Store, query: str, ids: Iterable[int | str]) -> list[int]:
    """`query` may name the list several times. Returns the first column of its result."""
    values = [json.dumps([*ids])] * query.count(IN_LIST)
    return [row[0] for row in store.db.execute(query, values).fetchall()]


def _erase_history(store: Store, erasure: Erasure) -> None:
    """Ledger rows stay, blank. An action whose undo data goes can no longer be undone."""
    db, facts = store.db, {*erasure.facts, *_taken_back_facts(store, erasure)}
    wordings = _wordings(store, facts)

    def tells(text: str) -> bool:
        """Whether a note such as "Replaced by: …" quotes what is being forgotten."""
        return text.partition(": ")[2] in wordings or (
            erasure.within is None and erasure.reaches(text)
        )

    for row in db.execute("SELECT * FROM ledger WHERE text != ''").fetchall():
        own = row["fact_id"] in facts or row["project_id"] == (erasure.project_id or 0)
        if own or (erasure.within is None and erasure.reaches(row["text"] + row["alternatives"])):
            blank = "text = '', rationale = '', alternatives = '[]'"
            db.execute(f"UPDATE ledger SET {blank} WHERE id = ?", (row["id"],))
        elif tells(row["rationale"]):
            db.execute("UPDATE ledger SET rationale = '' WHERE id = ?", (row["id"],))
    conflicts = _run(
        store, f"SELECT id FROM conflicts WHERE fact_a {IN_LIST} OR fact_b {IN_LIST}", facts
    )
    gone = {"facts": facts, "receipts": {*erasure.receipts}, "conflicts": {*conflicts}}
    spoiled = set()
    for action_id, table, row_id, *sides in db.execute(
        "SELECT action_id, table_name, row_id, before, after FROM changes"
    ).fetchall():
        values = [item for side in sides for item in json.loads(side or "{}").items()]
        refers = any(
            (name in ("fact_id", "fact_a", "fact_b", "superseded_by") and value in facts)
            or (name == "session_id" and value in erasure.sessions)
            or (erasure.within is None and isinstance(value, str) and erasure.reaches(value))
            for name, value in values
        )
        if refers or row_id in gone[table]:
            spoiled.add(action_id)
    _run(store, f"DELETE FROM changes WHERE action_id {IN_LIST}", spoiled)
    _run(store, f"UPDATE actions SET undoable = 0 WHERE id {IN_LIST}", spoiled)


def _taken_back_facts(store: Store, erasure: Erasure) -> list[int]:
    """Facts that an undo or a rewind removed live on in the undo data, and in the ledger."""
    from_sessions = f"""SELECT json_extract(before, '$.fact_id') AS id FROM changes
        WHERE table_name = 'receipts' AND json_extract(before, '$.session_id') {IN_LIST}
            AND json_extract(before, '$.fact_id') NOT IN (SELECT id FROM facts)"""
    from_project = f"""SELECT fact_id FROM ledger
        WHERE project_id {IN_LIST} AND fact_id NOT IN (SELECT id FROM facts)"""
    return _run(store, from_sessions, erasure.sessions) + _run(
        store, from_project, [erasure.project_id or 0]
    )


def _wordings(store: Store, facts: Iterable[int]) -> set[str]:
    query = f"SELECT DISTINCT text FROM ledger WHERE fact_id {IN_LIST} AND text != ''"
    return {row[0] for row in store.db.execute(query, (json.dumps([*facts]),))}


def _erase_facts(store: Store, erasure: Erasure) -> None:
    _run(store, f"DELETE FROM receipts WHERE id {IN_LIST}", erasure.receipts)
    for query in (
        f"DELETE FROM conflicts WHERE fact_a {IN_LIST} OR fact_b {IN_LIST}",
        f"DELETE FROM tellings WHERE fact_id {IN_LIST}",
        f"UPDATE facts SET superseded_by = NULL WHERE superseded_by {IN_LIST}",
        f"DELETE FROM facts WHERE id {IN_LIST}",
    ):
        _run(store, query, erasure.facts)


def _erase_sessions(store: Store, erasure: Erasure) -> None:
    """Their record ids stay, so that no fork brings a turn back. A pause covers what is unread."""
    ids = erasure.sessions
    query = f"REPLACE INTO removed_events SELECT uid, NULL FROM events WHERE session_id {IN_LIST}"
    _run(store, query, ids)
    with writing_events(store) as writer:
        for event_id in _run(store, f"SELECT id FROM events WHERE session_id {IN_LIST}", ids):
            writer.remove(event_id)
    pause = "INSERT INTO pauses (project_id, session, automatic, began_at, ended_at)"
    _run(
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
    _run(store, query, ids)
    _run(store, f"DELETE FROM sessions WHERE id {IN_LIST}", ids)


def _blank_text(store: Store, erasure: Erasure, events: Iterable[int]) -> None:
    if erasure.pattern is None:
        return
    touched = set()
    with writing_events(store) as writer:
        for event_id in events:
            query = "SELECT session_id, text FROM events WHERE id = ?"
            for session_id, text in store.db.execute(query, (event_id,)).fetchall():
                writer.reword(event_id, erasure.blanked(text))
                touched.add(session_id)
    columns: dict[str, tuple[str, ...]] = {"sessions": ("title", "opening", "branch")}
    if erasure.within is None:
        columns |= {"receipts": ("quote",), "conflicts": ("reason",)}
    for table, names in columns.items():
        for row in store.db.execute(f"SELECT id, {', '.join(names)} FROM {table}").fetchall():
            reached = erasure.within is None or row["id"] in erasure.within
            for name in (name for name in names if reached and erasure.reaches(row[name])):
                query = f"UPDATE {table} SET {name} = ? WHERE id = ?"
                store.db.execute(query, (erasure.blanked(row[name]), row["id"]))
    for session_id in touched:  # a title may end in the first half of the text
        describe_session(store, session_id)


def _erase_positions(store: Store, erasure: Erasure) -> None:
    """A file's position notes the start of each command that is still waiting for its result."""
    query = f"SELECT DISTINCT native_id FROM sessions WHERE id {IN_LIST}"
    sessions = [row[0] for row in store.db.execute(query, (json.dumps(erasure.sessions),))]
    rows = store.db.execute(
        "SELECT path, position FROM sources WHERE json_extract(position, '$.capture.calls') != '{}'"
    )
    for path, stored in rows.fetchall():
        position, whole = json.loads(stored), any(name in path + stored for name in sessions)
        for call in position["capture"]["calls"].values():
            # A command's note is cut short, so it may hold only a part of the text.
            if whole or erasure.reaches(call[2]) or (erasure.pattern and call[0] != "EDIT"):
                call[2] = ""
        query = "UPDATE sources SET position = ? WHERE path = ?"
        store.db.execute(query, (json.dumps(position), path))
