"""Moves what a project holds into another, and hands it back when that merge is undone."""

from typing import Any

from ..model import Fact
from ..repo.folders import contains
from .database import IN_LIST, Store
from .events import event_ids
from .facts import select_facts
from .indexes import refiling
from .pace import in_batches, long_turn
from .sessions import update_session
from .tables import PROJECT, TABLES

Holdings = dict[str, Any]
COUNTED = ("sessions", "facts", "receipts", "pauses")  # later rows came during the merge
SIDES = ("before", "after")


def holdings(store: Store, source_id: int, into_id: int) -> Holdings:
    """Returns what undo needs to split the two again. It holds no text that `forget` must reach."""

    def project(project_id: int) -> Holdings:
        row = store.execute("SELECT * FROM projects WHERE id = ?", (project_id,)).fetchone()
        return {**row, "marks": _keys(store, "project_marks", project_id)}

    naming = "SELECT id FROM changes WHERE json_extract({}, '$.project_id') = ?"
    return {
        "source": project(source_id),
        "into": project(into_id),
        "rows": {table: _keys(store, table, source_id) for table in ("sessions", *_moved_tables())},
        "changes": {side: store.column(naming.format(side), (source_id,)) for side in SIDES},
        "last": {t: store.value(f"SELECT coalesce(max(id), 0) FROM {t}") for t in COUNTED},
    }


def session_ids(store: Store, project_id: int) -> list[int]:
    return _keys(store, "sessions", project_id)


def count_pauses(store: Store, project_id: int) -> int:
    return len(_keys(store, "pauses", project_id))


def move_sessions(store: Store, ids: list[int], project_id: int) -> None:
    """Moves sessions to a project in short transactions, and files their events under it."""

    def move(session_id: int) -> None:
        with refiling(store, event_ids(store, session_id)):
            update_session(store, session_id, project_id=project_id)

    in_batches(lambda: long_turn(store.home, store.writing), ids, move)


def move_fact(store: Store, fact_id: int, project_id: int) -> None:
    """Bypasses the journal: at any date, a merged project has the facts of both."""
    store.execute("UPDATE facts SET project_id = ? WHERE id = ?", (project_id, fact_id))


def move_project(store: Store, source_id: int, into_id: int) -> None:
    """Hands over every row that names a project, and deletes it. Move its sessions first."""
    ids = {"source": source_id, "into": into_id}
    for statement in (
        # Its uid salts what was forgotten in it, and another remote would tell a stranger.
        """INSERT OR IGNORE INTO project_marks
            SELECT 'was:' || uid, :into FROM projects WHERE id = :source
            UNION SELECT 'merged-' || mark, :into FROM project_marks
                WHERE project_id IN (:source, :into) AND mark GLOB 'remote:*'""",
        *(
            f"UPDATE OR REPLACE {table} SET project_id = :into WHERE project_id = :source"
            for table in ("project_marks", *_moved_tables())
        ),
        *(  # or an undo would put a fact back into a project that is gone
            f"""UPDATE changes SET {side} = json_set({side}, '$.project_id', :into)
                WHERE json_extract({side}, '$.project_id') = :source"""
            for side in SIDES
        ),
        "DELETE FROM projects WHERE id = :source",
    ):
        store.execute(statement, ids)


def project_with_uid(store: Store, uid: str) -> int | None:
    return next(iter(store.column("SELECT id FROM projects WHERE uid = ?", (uid,))), None)


def bring_back_project(store: Store, held: Holdings, into_id: int) -> int:
    """Makes a merged project again, with its marks and the pauses since. Returns its id."""
    source, into = held["source"], held["into"]
    if (source_id := project_with_uid(store, source["uid"])) is not None:
        return source_id
    row = {name: source[name] for name in ("id", "uid", "path", "is_repository")}
    if store.exists("SELECT 1 FROM projects WHERE id = ?", (source["id"],)):
        del row["id"]
    source_id = store.insert("projects", row)
    store.execute(  # a capture in the source's folder may have taken the project there
        "UPDATE projects SET path = ?, is_repository = ? WHERE id = ? AND path = ?",
        (into["path"], into["is_repository"], into_id, source["path"]),
    )
    theirs = {*source["marks"], f"was:{source['uid']}"}
    for mark in {*_keys(store, "project_marks", into_id)} - {*into["marks"]}:
        kind, _, name = mark.partition(":")
        is_inside = kind == "folder" and contains(source["path"], name)
        if mark in theirs or kind == "merged-remote" or is_inside:
            query = "DELETE FROM project_marks WHERE mark = ? AND project_id = ?"
            store.execute(query, (mark, into_id))
    marks = [(mark, source_id) for mark in source["marks"]]
    store.db.executemany("INSERT INTO project_marks VALUES (?, ?)", marks)
    columns = "session, automatic, began_at, seen_at, ended_at"
    store.execute(
        f"""INSERT INTO pauses (project_id, {columns})
        SELECT ?, {columns} FROM pauses WHERE project_id = ? AND id > ?""",
        (source_id, into_id, held["last"]["pauses"]),
    )
    return source_id


def hand_back_rows(store: Store, held: Holdings, job_id: int, source_id: int, into_id: int) -> None:
    """Gives the source what it held, and the facts that only its sessions have said since.

    Move its sessions first.
    """
    for table in {*_moved_tables()} & {*held["rows"]}:
        store.execute(
            f"""UPDATE {table} SET project_id = ?
            WHERE project_id = ? AND {store.primary_key(table)[0]} {IN_LIST}""",
            (source_id, into_id, held["rows"][table]),
        )
    for side in SIDES:
        store.execute(
            f"""UPDATE changes SET {side} = json_set({side}, '$.project_id', ?)
            WHERE id {IN_LIST} AND json_extract({side}, '$.project_id') = ?""",
            (source_id, held["changes"][side], into_id),
        )
    names = {"source": source_id, "into": into_id, "last": held["last"]["facts"], "job": job_id}
    store.execute(
        """UPDATE facts SET project_id = :source WHERE project_id = :into AND id > :last AND (
            SELECT min(s.project_id = :source) FROM receipts JOIN sessions s ON s.id = session_id
            WHERE fact_id = facts.id)""",
        names,
    )
    store.execute(
        """UPDATE ledger SET project_id = :source WHERE project_id = :into AND action_id > :job
            AND fact_id IN (SELECT id FROM facts WHERE project_id = :source)""",
        names,
    )


def session_folders(store: Store, project_id: int) -> dict[int, str]:
    return dict(store.tuples("SELECT id, folder FROM sessions WHERE project_id = ?", (project_id,)))


def replaced_across(store: Store, projects: tuple[int, int], job_id: int) -> list[Fact]:
    """Returns the facts that one of the other project has replaced since the job."""
    return select_facts(
        store,
        f"""id IN (SELECT a.id FROM facts a JOIN facts b ON b.id = a.superseded_by
            WHERE a.status = 'superseded' AND {_apart(projects)}
                AND EXISTS (SELECT 1 FROM ledger WHERE fact_id = a.id AND action_id > ?))""",
        (job_id,),
    )


def conflicts_across(store: Store, projects: tuple[int, int]) -> list[int]:
    """Returns the ids of the conflicts with a side in each project."""
    return store.column(
        f"""SELECT c.id FROM conflicts c JOIN facts a ON a.id = fact_a JOIN facts b ON b.id = fact_b
        WHERE {_apart(projects)}"""
    )


def receipts_across(store: Store, projects: tuple[int, int], after: int) -> list[Any]:
    """Returns the id, fact and session's project of later receipts for the other's facts."""
    return store.tuples(
        f"""SELECT r.id, f.id, s.project_id FROM receipts r JOIN facts f ON f.id = fact_id
        JOIN sessions s ON s.id = session_id WHERE r.id > ? AND f.scope = 'project'
            AND f.project_id IN {projects} AND s.project_id IN {projects}
            AND f.project_id != s.project_id
        ORDER BY r.at""",
        (after,),
    )


def _apart(projects: tuple[int, int]) -> str:
    """Returns the condition that facts `a` and `b` belong to one of the projects each."""
    return f"""a.scope = 'project' AND b.scope = 'project' AND a.project_id != b.project_id
        AND a.project_id IN {projects} AND b.project_id IN {projects}"""


def _moved_tables() -> list[str]:
    """Returns the tables whose rows simply follow their `project_id`."""
    names = (table.name for table in TABLES if table.names_of(PROJECT))
    return [name for name in names if name not in ("sessions", "project_marks")]


def _keys(store: Store, table: str, project_id: int) -> list[Any]:
    query = f"SELECT {store.primary_key(table)[0]} FROM {table} WHERE project_id = ?"
    return store.column(query, (project_id,))
