"""What a project holds, recorded before a merge so that undo can hand it back."""

import json
from typing import Any

from ..repo.folders import contains
from .database import Store, insert
from .indexes import refiling
from .pace import in_turns, long_turn
from .projects import tables_with_a_project

Holdings = dict[str, Any]
COUNTED = ("sessions", "facts", "receipts", "pauses")  # later rows came during the merge
SIDES = ("before", "after")
AMONG = "IN (SELECT value FROM json_each(?))"


def holdings(store: Store, source_id: int, into_id: int) -> Holdings:
    """Only ids, paths and marks, so `forget` has no words to reach in it."""

    def project(project_id: int) -> Holdings:
        row = store.db.execute("SELECT * FROM projects WHERE id = ?", (project_id,)).fetchone()
        return {**row, "marks": _keys(store, "project_marks", project_id)}

    naming = "SELECT id FROM changes WHERE json_extract({}, '$.project_id') = ?"
    return {
        "source": project(source_id),
        "into": project(into_id),
        "rows": {table: _keys(store, table, source_id) for table in _tables(store)},
        "changes": {side: _column(store, naming.format(side), source_id) for side in SIDES},
        "last": {t: _column(store, f"SELECT coalesce(max(id), 0) FROM {t}")[0] for t in COUNTED},
    }


def project_with_uid(store: Store, uid: str) -> int | None:
    return next(iter(_column(store, "SELECT id FROM projects WHERE uid = ?", uid)), None)


def bring_back_project(store: Store, held: Holdings, into_id: int) -> int:
    """With what it is recognised by, and the pauses that have covered it since. Returns its id."""
    source, into = held["source"], held["into"]
    if (source_id := project_with_uid(store, source["uid"])) is not None:
        return source_id
    is_taken = _column(store, "SELECT 1 FROM projects WHERE id = ?", source["id"])
    source_id = insert(
        store.db,
        "INSERT INTO projects (id, uid, path, is_repository) VALUES (?, ?, ?, ?)",
        (
            None if is_taken else source["id"],
            source["uid"],
            source["path"],
            source["is_repository"],
        ),
    )
    store.db.execute(  # a capture in the source's folder may have taken the project there
        "UPDATE projects SET path = ?, is_repository = ? WHERE id = ? AND path = ?",
        (into["path"], into["is_repository"], into_id, source["path"]),
    )
    theirs = {*source["marks"], f"was:{source['uid']}"}
    for mark in {*_keys(store, "project_marks", into_id)} - {*into["marks"]}:
        kind, _, name = mark.partition(":")
        is_inside = kind == "folder" and contains(source["path"], name)
        if mark in theirs or kind == "merged-remote" or is_inside:
            query = "DELETE FROM project_marks WHERE mark = ? AND project_id = ?"
            store.db.execute(query, (mark, into_id))
    marks = [(mark, source_id) for mark in source["marks"]]
    store.db.executemany("INSERT INTO project_marks VALUES (?, ?)", marks)
    columns = "session, automatic, began_at, seen_at, ended_at"
    store.db.execute(
        f"""INSERT INTO pauses (project_id, {columns})
        SELECT ?, {columns} FROM pauses WHERE project_id = ? AND id > ?""",
        (source_id, into_id, held["last"]["pauses"]),
    )
    return source_id


def hand_back_rows(store: Store, held: Holdings, source_id: int, into_id: int) -> None:
    """All but the sessions, which take longer."""
    for table in {*_tables(store)} & {*held["rows"]} - {"sessions"}:
        store.db.execute(
            f"""UPDATE {table} SET project_id = ?
            WHERE project_id = ? AND {_key(store, table)} {AMONG}""",
            (source_id, into_id, json.dumps(held["rows"][table])),
        )
    for side in SIDES:
        store.db.execute(
            f"""UPDATE changes SET {side} = json_set({side}, '$.project_id', ?)
            WHERE id {AMONG} AND json_extract({side}, '$.project_id') = ?""",
            (source_id, json.dumps(held["changes"][side]), into_id),
        )


def session_ids(store: Store, project_id: int) -> list[int]:
    return _keys(store, "sessions", project_id)


def move_sessions(store: Store, ids: list[int], project_id: int) -> None:
    """In short transactions, though each session moves whole: its events are filed by project."""

    def move(session_id: int) -> None:
        events = _column(store, "SELECT id FROM events WHERE session_id = ?", session_id)
        with refiling(store, events):
            query = "UPDATE sessions SET project_id = ? WHERE id = ?"
            store.db.execute(query, (project_id, session_id))

    in_turns(lambda: long_turn(store.home, store.writing), ids, move)


def _tables(store: Store) -> list[str]:
    return [table for table in tables_with_a_project(store) if table != "project_marks"]


def _key(store: Store, table: str) -> str:
    return str(_column(store, "SELECT name FROM pragma_table_info(?) WHERE pk = 1", table)[0])


def _keys(store: Store, table: str, project_id: int) -> list[Any]:
    query = f"SELECT {_key(store, table)} FROM {table} WHERE project_id = ?"
    return _column(store, query, project_id)


def _column(store: Store, query: str, *values: object) -> list[Any]:
    return [row[0] for row in store.tuples(query, values)]
