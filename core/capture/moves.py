"""Which project a session is working in, as its working folder moves about."""

import os
from functools import cache
from typing import Any

from ..repo.folders import (
    WINDOWS_PATH,
    contains,
    is_common_folder,
    is_foreign,
    normalise,
    parts,
    temporary_folders,
)
from ..repo.git_files import find_repository
from ..store.database import Store
from ..store.projects import find_project, holds_something, project_root
from ..store.sessions import folder_at
from ..transcripts.base import Origin
from ..transcripts.fields import digest
from .clean import safe_text

OTHERS_CODE = {
    *("node_modules", "vendor", "third_party", "site-packages", "_deps", "Pods"),
    *(".cache", ".cargo", ".venv", ".terraform"),
}
SESSIONS_AT_ONCE = 50


class Moves:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._is_move = cache(self._leads_to_another_project)

    def workplace(self, state: dict[str, Any], host: str, origin: Origin, at: float) -> str:
        """Returns the folder whose project a record belongs to. `state` outlives a reading."""
        places: dict[str, str] = state.setdefault("workplaces", {})
        name = digest(origin.session)
        here = (
            places.pop(name, "")
            or folder_at(self._store, host, safe_text(origin.session), at)
            or origin.folder
        )
        if origin.folder not in ("", here) and not origin.subagent:
            here = origin.folder if self._is_move(here, origin.folder) else here
        places[name] = here
        if len(places) > SESSIONS_AT_ONCE:
            del places[next(iter(places))]
        return here

    def _leads_to_another_project(self, here: str, there: str) -> bool:
        """False for a subfolder, a scratch folder or others' code, which are only visited."""
        if not (there.startswith("/") or WINDOWS_PATH.match(there)):
            return False  # it names no place
        here, there = project_root(here), project_root(there)
        if here == there or is_common_folder(there):
            return False
        project = find_project(self._store, there)
        if project and holds_something(self._store, project.id):
            return project != find_project(self._store, here)
        if OTHERS_CODE & {*parts(there)} - {*parts(here)}:
            return False
        if any(contains(t, there) and not contains(t, here) for t in temporary_folders()):
            return False
        if _is_repository(there):
            return not (contains(here, there) and _is_repository(here))
        # In history from another machine, the names are all there is to go by.
        related = contains(here, there) or contains(there, here)
        return not (related or os.path.exists(here) or os.path.exists(there))


def _is_repository(folder: str) -> bool:
    return not is_foreign(folder) and find_repository(normalise(folder)) is not None
