"""Which project a folder belongs to: a repository, not a folder name. And if it is excluded."""

import os
import re
import uuid
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ..errors import RefusedError
from ..model import Project
from ..repo.folders import comparable, contains, is_common_folder, is_foreign, normalise, parts
from ..repo.git_files import Repository, find_repository
from ..text.display import printable
from .database import Store

UNKNOWN = "(no folder)"
AGENT_WORKTREE = re.compile(r"[\\/]\.claude[\\/]worktrees[\\/].*")


def get_project(store: Store, project_id: int) -> Project:
    (path,) = store.execute("SELECT path FROM projects WHERE id = ?", (project_id,)).fetchone()
    return Project(project_id, path, parts(path)[-1])


def is_unchanged(store: Store, project: Project) -> bool:
    """Whether the store still has the project, at that path."""
    query = "SELECT 1 FROM projects WHERE id = ? AND path = ?"
    return store.exists(query, (project.id, project.path))


def list_projects(store: Store) -> list[Project]:
    """Returns the projects that hold something, the latest used first, under distinct names."""
    rows = store.execute(
        """SELECT id, path,
            (SELECT max(started_at) FROM sessions WHERE project_id = p.id) AS used_at
        FROM projects p
        WHERE used_at OR EXISTS (SELECT 1 FROM facts WHERE project_id = p.id)
        ORDER BY used_at DESC, id"""
    ).fetchall()
    names = _distinct_names([row["path"] for row in rows])
    return [Project(row["id"], row["path"], name) for row, name in zip(rows, names, strict=True)]


def live_fact_ids(store: Store, project_id: int, listed_too: bool = True) -> list[int]:
    """Returns the ids of the project's own facts that are in force, in the inbox or listed."""
    query = """SELECT id FROM facts WHERE project_id = ? AND scope = 'project'
        AND status IN ('proposed', 'current') AND (? OR NOT listed) ORDER BY id"""
    return store.column(query, (project_id, listed_too))


def merged_uids(store: Store, project_id: int | None) -> list[str]:
    """Returns the uids of the projects merged into it, which an earlier backup has apart."""
    query = "SELECT substr(mark, 5) FROM project_marks WHERE project_id = ? AND mark GLOB 'was:*'"
    return store.column(query, (project_id,))


def projects_below(store: Store, folder: str) -> set[str]:
    """Returns the folders of the projects that lie inside one, and that hold something."""
    rows = store.tuples("SELECT id, path FROM projects WHERE instr(path, ? || '/') = 1", (folder,))
    return {path for project_id, path in rows if holds_something(store, project_id)}


def known_folders(store: Store, project_id: int) -> list[str]:
    """Returns every folder in which a project was seen, on any machine, the shortest first."""
    query = """SELECT substr(mark, 8) FROM project_marks
        WHERE project_id = ? AND mark GLOB 'folder:*' ORDER BY length(mark)"""
    return store.column(query, (project_id,))


def find_project(store: Store, folder: str) -> Project | None:
    """Returns the folder's project, if the store knows it."""
    folder, repository = _locate(folder)
    if (project_id := _recognise(store, folder, repository)) is None:
        return None
    if repository and not _still_there(store, project_id):
        return ensure_project(store, folder)
    return get_project(store, project_id)


def ensure_project(store: Store, folder: str) -> Project:
    """Returns the folder's project, created if new. It follows a repository that has moved."""
    folder, repository = _locate(folder)
    root = repository.root if repository else folder
    with store.writing():
        project_id = _recognise(store, folder, repository)
        if project_id is None:
            row = {"uid": uuid.uuid4().hex, "path": root, "is_repository": False}
            project_id = store.insert("projects", row)
        marks = [_folder_mark(folder)]
        for other in _marked(store, marks):  # a hook goes by this mark alone
            if other != project_id and not repository and not holds_something(store, other):
                query = "DELETE FROM project_marks WHERE mark = ? AND project_id = ?"
                store.execute(query, (*marks, other))
        if repository:
            if not _still_there(store, project_id):
                store.execute("UPDATE projects SET path = ? WHERE id = ?", (root, project_id))
            store.execute("UPDATE projects SET is_repository = 1 WHERE id = ?", (project_id,))
            marks += [_folder_mark(path) for path in (root, *repository.worktrees)]
            marks += _birth_marks(repository) + _remote_marks(repository)
        store.db.executemany(
            "INSERT OR IGNORE INTO project_marks VALUES (?, ?)",
            [(mark, project_id) for mark in marks],
        )
    return get_project(store, project_id)


def project_root(folder: str) -> str:
    folder, repository = _locate(folder)
    return repository.root if repository else folder


def project_uid(store: Store, project_id: int | None) -> str | None:
    """Returns the id that names a project on every machine."""
    uid: str | None = store.value("SELECT uid FROM projects WHERE id = ?", (project_id,))
    return uid


def holds_something(store: Store, project_id: int) -> bool:
    """Whether a project has a session or a fact. A hook makes a project of any folder."""
    query = """SELECT 1 FROM sessions WHERE project_id = :id
        UNION ALL SELECT 1 FROM facts WHERE project_id = :id LIMIT 1"""
    return store.exists(query, {"id": project_id})


def is_excluded(store: Store, folder: str) -> bool:
    """Whether `exclude`, or a `sync = false` that was set for it, keeps a folder out."""
    return store.config.excludes(folder, project_root(folder))


def require_included(store: Store, folder: str) -> None:
    if is_excluded(store, folder):
        raise RefusedError(
            f"{folder} is excluded from memory, by `exclude` or `sync = false` in"
            f" {store.home.config_file} or in a .memtui.toml. Nothing was read."
        )


def checkout_root(store: Store, project: Project) -> Path | None:
    """Returns the project's folder, unless it is gone, empty or now another repository."""
    root = Path(project.path)
    try:
        if is_foreign(project.path) or not set(os.listdir(root)) - {".git"}:
            return None
    except (OSError, ValueError):
        return None
    if root.parent == root or root == Path.home().resolve():
        return None  # a session can start there, but no project lives there
    query = "SELECT is_repository FROM projects WHERE id = ?"
    if store.value(query, (project.id,)) and not os.path.exists(root / ".git"):
        return None
    return root if (here := find_project(store, project.path)) and here.id == project.id else None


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


def _locate(folder: str) -> tuple[str, Repository | None]:
    # Claude Code makes its worktrees inside the repository, and deletes them afterwards.
    folder = AGENT_WORKTREE.sub("", normalise(printable(folder or UNKNOWN))) or folder
    return folder, None if is_foreign(folder) else find_repository(folder)


def _recognise(store: Store, folder: str, repository: Repository | None) -> int | None:
    if repository is None:
        known = _marked(store, [_folder_mark(folder)])
        if known and (holds_something(store, known[0]) or _is_spoken_for(store, known[0])):
            return known[0]
        around = None if known else _repository_once_around(store, folder)
        return around or _plain_folder_around(store, folder) or next(iter(known), None)
    for project_id in _marked(store, _remote_marks(repository)):
        if not _has_other_remote(store, project_id, repository):
            return project_id
    kin = _marked(store, _birth_marks(repository))
    for project_id in _marked(store, [_folder_mark(repository.root)]):
        # Another repository may have stood at this path before.
        same = project_id in kin or not _has_birth(store, project_id) or not repository.births
        if project_id not in kin and _is_plain_folder_above(store, project_id, repository.root):
            continue  # `git init` in one of its subfolders starts a new project
        if same and not _has_other_remote(store, project_id, repository):
            return project_id
    # The same birth elsewhere is a move if the original is gone, and a copy if it is not.
    moved = (project_id for project_id in kin if not _still_there(store, project_id))
    return next(moved, None) or _plain_folder_within(store, repository)


def _has_other_remote(store: Store, project_id: int, repository: Repository) -> bool:
    """Whether the project has another remote: clones of one template part ways at that."""
    if project_id in _marked(store, [f"merged-remote:{repository.remote}"]):
        return False  # the person said that they are one
    original = _repository_of(store, project_id)
    return bool(original and original.remote and repository.remote not in (None, original.remote))


def _plain_folder_within(store: Store, repository: Repository) -> int | None:
    """A project that began before `git init` was run above it."""
    query = "SELECT id, path FROM projects WHERE NOT is_repository ORDER BY id"
    for project_id, path in store.tuples(query):
        if contains(repository.root, path) and project_root(path) == repository.root:
            return int(project_id)
    return None


def _plain_folder_around(store: Store, folder: str) -> int | None:
    """The nearest project above. A folder that is gone may have been a repository of its own."""
    if is_foreign(folder) or is_common_folder(folder) or not os.path.isdir(folder):
        return None
    for parent in map(str, Path(folder).parents):
        if is_common_folder(parent):
            break
        for project_id in _marked(store, [_folder_mark(parent)]):
            if holds_something(store, project_id):
                return project_id
    return None


def _is_spoken_for(store: Store, project_id: int) -> bool:
    """Whether a pause or a rules file counts on this project's staying its folder's."""
    query = """SELECT 1 FROM pauses WHERE project_id = :id
        UNION ALL SELECT 1 FROM published WHERE project_id = :id"""
    return store.exists(query, {"id": project_id})


def _is_plain_folder_above(store: Store, project_id: int, folder: str) -> bool:
    query = "SELECT path FROM projects WHERE id = ? AND NOT is_repository"
    paths = store.column(query, (project_id,))
    return any(contains(path, folder) and not contains(folder, path) for path in paths)


def _repository_once_around(store: Store, folder: str) -> int | None:
    """Returns the project of a repository or worktree above that has since moved or gone."""
    rows = store.execute(
        "SELECT substr(mark, 8), project_id FROM project_marks JOIN projects ON id = project_id"
        " WHERE is_repository AND mark GLOB 'folder:*' ORDER BY length(mark) DESC"
    )
    for known, project_id in rows.fetchall():
        if contains(known, folder) and find_repository(known) is None:
            return int(project_id)
    return None


def _repository_of(store: Store, project_id: int) -> Repository | None:
    """The project's own repository, if it is still where we last saw it."""
    path = get_project(store, project_id).path
    found = None if is_foreign(path) else find_repository(path)
    if found is None or found.root != path:
        return None
    return found if not found.births or project_id in _marked(store, _birth_marks(found)) else None


def _still_there(store: Store, project_id: int) -> bool:
    return _repository_of(store, project_id) is not None


def _has_birth(store: Store, project_id: int) -> bool:
    query = "SELECT 1 FROM project_marks WHERE mark GLOB 'birth:*' AND project_id = ?"
    return store.exists(query, (project_id,))


def _marked(store: Store, marks: Iterable[str]) -> list[int]:
    """The projects that carry any of the marks, newest first."""
    query = "SELECT project_id FROM project_marks WHERE mark = ?"
    return sorted({id_ for mark in marks for id_ in store.column(query, (mark,))}, reverse=True)


def _folder_mark(folder: str) -> str:
    return f"folder:{comparable(folder)}"


def _birth_marks(repository: Repository) -> list[str]:
    return [f"birth:{birth}" for birth in repository.births]


def _remote_marks(repository: Repository) -> list[str]:
    return [f"remote:{repository.remote}"] if repository.remote else []
