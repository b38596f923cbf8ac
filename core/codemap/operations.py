"""Makes, opens and drops the map of a folder's project."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import NotFoundError, RefusedError
from ..repo.folders import normalise
from ..repo.git_files import checkout_of, find_repository
from ..store.database import Store
from ..store.project_identity import ensure_project, find_project, require_included
from .database import map_path, reading
from .forget import drop_map
from .index import Progress, Update, update
from .lookup import has_extra, has_map

NO_EXTRA = "The code map needs tree-sitter. Install memtui with its extra, as 'memtui[code]'."
NO_MAP = "This project has no code map. `memtui code index` makes one."


def require_extra() -> None:
    if not has_extra():
        raise RefusedError(NO_EXTRA)


def root_of(folder: str) -> Path:
    """The top of the working tree around a folder, so that a worktree is mapped as it stands."""
    folder = normalise(folder)
    root = Path(checkout_of(folder) if find_repository(folder) else folder)
    if not root.is_dir():
        raise NotFoundError(f"There is no folder {root} to read code from.")
    return root


def index(store: Store, folder: str, progress: Progress = lambda *_: None) -> Update:
    require_extra()
    require_included(store, folder)
    root = root_of(folder)
    if root in (Path.home().resolve(), Path(root.anchor)):
        raise RefusedError(f"{root} is no project. Run this in one, or name it with --project.")
    project = find_project(store, folder) or ensure_project(store, folder)
    return update(store, project.id, root, progress)


@contextmanager
def current_map(store: Store, folder: str, refresh: bool = True) -> Iterator[sqlite3.Connection]:
    """Yields the folder's map, once it has caught up with the files."""
    require_extra()
    require_included(store, folder)
    project = find_project(store, folder)
    if project is None or not has_map(store, project.id):
        raise NotFoundError(NO_MAP)
    if refresh:
        update(store, project.id, root_of(folder))
    with reading(map_path(store, project.id)) as db:
        if db is None:
            raise NotFoundError(NO_MAP)
        yield db


def drop(store: Store, folder: str) -> bool:
    project = find_project(store, folder)
    return project is not None and drop_map(store, project.id)
