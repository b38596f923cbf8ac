"""Reads projects."""

from collections import Counter

from ..model import Project
from ..repo.folders import parts
from .database import Store


def get_project(store: Store, project_id: int) -> Project:
    (path,) = store.db.execute("SELECT path FROM projects WHERE id = ?", (project_id,)).fetchone()
    return Project(project_id, path, parts(path)[-1])


def is_unchanged(store: Store, project: Project) -> bool:
    """Whether the store still has the project, at that path."""
    query = "SELECT 1 FROM projects WHERE id = ? AND path = ?"
    return store.exists(query, (project.id, project.path))


def list_projects(store: Store) -> list[Project]:
    """Returns the projects that hold something, the latest used first, under distinct names."""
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
    """Returns the ids of the project's own facts that are in force or proposed."""
    query = """SELECT id FROM facts WHERE project_id = ? AND scope = 'project'
        AND status IN ('proposed', 'current') ORDER BY id"""
    return store.column(query, (project_id,))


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


def merged_uids(store: Store, project_id: int | None) -> list[str]:
    """Returns the uids of the projects merged into it, which an earlier backup has apart."""
    query = "SELECT substr(mark, 5) FROM project_marks WHERE project_id = ? AND mark GLOB 'was:*'"
    return store.column(query, (project_id,))
