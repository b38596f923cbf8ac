"""Reading projects, and moving one into another."""

from collections import Counter

from ..model import Project
from ..repo.folders import parts
from .database import Store


def get_project(store: Store, project_id: int) -> Project:
    (path,) = store.db.execute("SELECT path FROM projects WHERE id = ?", (project_id,)).fetchone()
    return Project(project_id, path, parts(path)[-1])


def list_projects(store: Store) -> list[Project]:
    """Projects that hold something, the latest used first, under names that tell them apart."""
    rows = store.db.execute(
        """SELECT id, path,
            (SELECT max(started_at) FROM sessions WHERE project_id = p.id) AS used_at
        FROM projects p
        WHERE used_at OR EXISTS (SELECT 1 FROM facts WHERE project_id = p.id)
        ORDER BY used_at DESC, id"""
    ).fetchall()
    names = _distinct_names([row["path"] for row in rows])
    return [Project(row["id"], row["path"], name) for row, name in zip(rows, names, strict=True)]


def live_fact_ids(store: Store, project_id: int) -> list[int]:
    """The project's own facts that are in force or proposed."""
    query = """SELECT id FROM facts WHERE project_id = ? AND scope = 'project'
        AND status IN ('proposed', 'current') ORDER BY id"""
    return [fact_id for (fact_id,) in store.tuples(query, (project_id,))]


def _distinct_names(paths: list[str]) -> list[str]:
    split = [parts(path) for path in paths]
    names = [folders[-1] for folders in split]
    for depth in (2, 3):
        uses = Counter(names)
        names = [
            "/".join(folders[-depth:]) if uses[name] > 1 else name
            for name, folders in zip(names, split, strict=True)
        ]
    return names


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
            for table in tables_with_a_project(store)
        ),
        *(  # or an undo would put a fact back into a project that is gone
            f"""UPDATE changes SET {side} = json_set({side}, '$.project_id', :into)
                WHERE json_extract({side}, '$.project_id') = :source"""
            for side in ("before", "after")
        ),
        "DELETE FROM projects WHERE id = :source",
    ):
        store.db.execute(statement, ids)


def merged_uids(store: Store, project_id: int | None) -> list[str]:
    """Of the projects that were merged into it. An earlier backup still has them apart."""
    query = "SELECT substr(mark, 5) FROM project_marks WHERE project_id = ? AND mark GLOB 'was:*'"
    return [uid for (uid,) in store.tuples(query, (project_id,))]


def tables_with_a_project(store: Store) -> list[str]:
    query = """SELECT t.name FROM sqlite_master t, pragma_foreign_key_list(t.name) k
        WHERE t.type = 'table' AND k."table" = 'projects'"""
    return [name for (name,) in store.tuples(query)]
