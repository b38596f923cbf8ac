"""`memory.projects`: the projects, and merging two that are really one."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..model import Project
from ..store.projects import ensure_project, find_project, get_project, list_projects, live_fact_ids
from ..store.verdicts import Outcome
from .arguments import ProjectOrName, project_of
from .context import Area

if TYPE_CHECKING:
    from ..curate.projects import ProjectMerge as ProjectMerge

__all__ = ["Projects"]


class Projects(Area):
    """A project is a repository with all its clones and worktrees, or a plain folder."""

    def get(self, project_id: int) -> Project:
        """Returns one project."""
        return get_project(self._store, project_id)

    def at(self, folder: str) -> Project | None:
        """Returns a folder's project, if the store knows it."""
        return find_project(self._store, folder)

    def add(self, folder: str) -> Project:
        """Returns a folder's project, which is added if it is new."""
        with self._writing():
            return ensure_project(self._store, folder)

    def find(self, name: ProjectOrName) -> Project:
        """Returns a project by its name, path or id, or by any folder of it."""
        return project_of(self._store, name)

    def count_facts(self, project: Project) -> int:
        """Counts the project's own facts that are in force or in the inbox."""
        return len(live_fact_ids(self._store, project.id, listed_too=False))

    def plan_merge(self, source: ProjectOrName, into: ProjectOrName) -> "ProjectMerge":
        """Returns what `merge` would do."""
        from ..curate.projects import plan_merge

        return plan_merge(self._store, self.find(source), self.find(into))

    def merge(self, source: ProjectOrName, into: ProjectOrName) -> "ProjectMerge":
        """Moves all that one project holds into another, as one step of undo."""
        from ..curate.projects import merge_projects

        with self._writing():
            done = merge_projects(self._store, self.find(source), self.find(into))
        judged = self._memory.judged
        return replace(
            done,
            repeats=done.repeats + judged.outcomes[Outcome.MERGED],
            replaced=done.replaced + judged.outcomes[Outcome.REPLACED],
            conflicts=max(done.conflicts + judged.conflicts, 0),
        )

    # Last, since from here on its name hides the built-in one.
    def list(self) -> list[Project]:
        """Returns the projects that hold something, the latest used first."""
        return list_projects(self._store)
