"""Reading projects."""

from collections import Counter

from ..capture.folders import parts
from ..model import Project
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
