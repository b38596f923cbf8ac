"""Which project an imported memory belongs to."""

import re
from dataclasses import dataclass

from ..capture.folders import WINDOWS_PATH, parts
from ..capture.identity import ensure_project, project_root
from ..model import Project, Scope
from ..store.database import Store
from ..store.projects import list_projects
from .found import Memory


@dataclass(frozen=True)
class Destination:
    folder: str  # for what names no project of its own
    chosen: bool = False  # by the person, so a source with one project goes there whole
    everywhere: bool = False


class Places:
    def __init__(self, store: Store, destination: Destination, named: set[str]) -> None:
        self._store, self._destination = store, destination
        self._is_one = len({parts(name)[-1] for name in named if name}) <= 1
        self._known = [project.path for project in list_projects(store)]
        self._known += [name for name in named if _is_a_folder(name)]
        self._projects: dict[str, Project] = {}
        self.unplaced: set[str] = set()

    def scope_of(self, memory: Memory) -> Scope:
        if self._destination.everywhere:
            return Scope.GLOBAL
        return memory.scope or (Scope.PROJECT if self._destination.chosen else Scope.GLOBAL)

    def project(self, name: str) -> Project:
        if name not in self._projects:
            self._projects[name] = ensure_project(self._store, self.folder(name))
        return self._projects[name]

    def folder(self, name: str) -> str:
        here, chosen = self._destination.folder, self._destination.chosen
        if not name or (chosen and self._is_one):
            return here
        if _is_a_folder(name):
            return here if chosen and _is_called(project_root(here), parts(name)[-1]) else name
        if _is_called(project_root(here), name):
            return here
        folders = {path for path in self._known if _is_a_folder(path) and _is_called(path, name)}
        if len(folders) == 1:
            return folders.pop()
        self.unplaced.add(name)
        return name


def _is_a_folder(name: str) -> bool:
    return name.startswith("/") or bool(WINDOWS_PATH.match(name))


def _is_called(folder: str, name: str) -> bool:
    """By its last part, or by all of it with dashes for marks, as Claude Code names it."""
    return _slug(name) in (_slug(parts(folder)[-1]), _slug(folder))


def _slug(name: str) -> str:
    return re.sub(r"[\W_]", "-", name.lower())
