"""Which project an imported memory belongs to."""

import re
from dataclasses import dataclass
from functools import cache

from ..model import Project, Scope
from ..repo.folders import WINDOWS_PATH, parts
from ..repo.git_files import find_repository
from ..store.database import Store
from ..store.projects import ensure_project, is_excluded, list_projects, project_root
from ..text.display import printable
from .records import ImportedMemory, Source


@dataclass(frozen=True)
class Destination:
    folder: str  # for what names no project of its own
    chosen: bool = False  # by the person, so a source with one project goes there whole
    everywhere: bool = False
    is_mine: bool = False  # the person says that the export or the store is their own
    prefers_global: bool = False  # for Markdown that came with no project


def excluded_note(folders: set[str]) -> list[str]:
    names = ", ".join(sorted(map(printable, folders)))
    return [f"Left out what belongs to excluded folders: {names}."] if folders else []


class Places:
    """Finds the folder and the project here for each project that the sources name."""

    def __init__(self, store: Store, destination: Destination, sources: list[Source]) -> None:
        self._store, self._destination = store, destination
        named = {memory.project for source in sources for memory in source.memories}
        named = named.union(*(source.projects for source in sources))
        self._remotes = {name: urls for source in sources for name, urls in source.remotes.items()}
        self._is_one = len({parts(name)[-1] for name in named if name}) <= 1
        self._known = [project.path for project in list_projects(store)]
        self._known += [name for name in named if _is_a_folder(name)]
        self.folder, self.project = cache(self._folder), cache(self._project)
        self._is_excluded: dict[str, bool] = {}
        self._unplaced: set[str] = set()

    def scope_of(self, memory: ImportedMemory, source: Source) -> Scope:
        if self._destination.everywhere and not source.is_export:
            return Scope.GLOBAL
        if self._destination.prefers_global and source.whole_file and not source.within:
            return Scope.GLOBAL
        return memory.scope or (Scope.PROJECT if self._destination.chosen else Scope.GLOBAL)

    def excludes(self, folder: str) -> bool:
        if folder not in self._is_excluded:
            self._is_excluded[folder] = _is_a_folder(folder) and is_excluded(self._store, folder)
        return self._is_excluded[folder]

    def excludes_note(self, memory: ImportedMemory) -> bool:
        """Whether an agent's note came from an excluded project, or may have for all we know."""
        config = self._store.config
        has_exclusions = bool(config.general.exclude or config.projects)
        return any(
            self.excludes(name)
            or self.excludes(folder := self.folder(name))
            or (has_exclusions and not _is_a_folder(folder))
            for name in memory.noted_in
        )

    def notes(self) -> list[str]:
        unplaced = [
            f"No one folder is known for the project “{printable(name)}”, so agents won't get its"
            " facts. Instead of this import, run one inside that folder, or name it with --project."
            for name in sorted(self._unplaced)
        ]
        return unplaced + excluded_note({name for name, out in self._is_excluded.items() if out})

    def _project(self, name: str) -> Project:
        return ensure_project(self._store, self.folder(name))

    def _folder(self, name: str) -> str:
        here, chosen = self._destination.folder, self._destination.chosen
        if not name or (chosen and self._is_one):
            return here
        if clone := self._clone_of(self._remotes.get(name, [])):
            return clone
        if _is_a_folder(name):
            return here if chosen and _is_called(project_root(here), parts(name)[-1]) else name
        if _is_called(project_root(here), name):
            return here
        folders = {path for path in self._known if _is_a_folder(path) and _is_called(path, name)}
        if len(folders) == 1:
            return folders.pop()
        self._unplaced.add(name)
        return name

    def _clone_of(self, remotes: list[str]) -> str | None:
        """The working folder or a known project, if it has one of these git remotes."""
        here = find_repository(self._destination.folder) if remotes else None
        if here and here.remote in remotes:
            return here.root
        query = "SELECT path FROM projects JOIN project_marks ON project_id = id WHERE mark = ?"
        paths = (path for url in remotes for path in self._store.column(query, (f"remote:{url}",)))
        return next(paths, None)


def _is_a_folder(name: str) -> bool:
    return name.startswith("/") or bool(WINDOWS_PATH.match(name))


def _is_called(folder: str, name: str) -> bool:
    """By its last part, or by all of it with dashes for marks, as Claude Code names it."""
    return _slug(name) in (_slug(parts(folder)[-1]), _slug(folder))


def _slug(name: str) -> str:
    return re.sub(r"[\W_]", "-", name.lower())
