"""Which projects' files may be followed: by their settings, pauses and checkouts."""

import os
from functools import cache, cached_property
from pathlib import Path

from ..capture.gate import FROM_THE_START, NEVER
from ..model import Project
from ..repo.folders import is_foreign
from ..repo.git_command import Git
from ..store.database import Store
from ..store.pauses import all_pauses, open_pauses
from ..store.projects import (
    checkout_root,
    find_project,
    get_project,
    holds_something,
    project_root,
)
from .find import is_named_as_rules


class Projects:
    def __init__(self, store: Store, avoided: frozenset[int] = frozenset()) -> None:
        self._store, self._avoided = store, avoided
        self._paused = {pause.project_id for pause in open_pauses(store) if not pause.session}
        self.is_followed, self.at = cache(self._is_followed), cache(self._at)

    @property
    def follows_globals(self) -> bool:
        settings = self._store.config.general
        return settings.follow and not self._store.config.captures_nothing and self._is_on

    @cached_property
    def stamp(self) -> str:
        """Changes when a project may have come to be followed."""
        known = self._store.value(
            """SELECT count(*) || ':' || total(id) FROM projects p
            WHERE EXISTS (SELECT 1 FROM sessions WHERE project_id = p.id)
                OR EXISTS (SELECT 1 FROM facts WHERE project_id = p.id)"""
        )
        config = self._store.config
        settings = len(repr((config.general.exclude, config.projects)))
        return f"{known}:{sum(filter(None, self._paused))}:{settings}"

    def may_be_read(self, folder: str) -> bool:
        """Whether a note from this folder may be stored, known as a project or not."""
        if project := find_project(self._store, folder):
            return self.is_followed(project.id)
        return self._is_on and self._allows(folder)

    def root_of(self, project: Project) -> Path | None:
        """Returns its checkout, unless that is missing."""
        if root := checkout_root(self._store, project):
            return root
        # It may have had nothing but the rules file that was deleted.
        root = Path(project.path)
        is_bare = not is_foreign(project.path) and os.path.isdir(root / ".git")
        return root if is_bare and os.listdir(root) == [".git"] and _had_only_rules(root) else None

    def was_paused(self, project_id: int | None, since: float, until: float) -> bool:
        return any(
            not session and paused in (None, project_id) and FROM_THE_START < began <= until
            and ended > since
            for session, paused, began, ended, _ in self._pauses
        )  # fmt: skip

    @cached_property
    def _pauses(self) -> list[tuple[str | None, int | None, float, float, bool]]:
        return all_pauses(self._store, NEVER)

    @property
    def _is_on(self) -> bool:
        return None not in self._paused

    def _is_followed(self, project_id: int) -> bool:
        if not self._is_on or project_id in self._paused or project_id in self._avoided:
            return False
        path = get_project(self._store, project_id).path
        return self._allows(path, path)

    def _allows(self, folder: str, root: str = "") -> bool:
        settings = self._store.config.for_folder(folder, root or project_root(folder))
        return settings.sync and settings.follow

    def _at(self, folder: str) -> Project | None:
        """Returns a folder's project, if that is known and followed."""
        project = find_project(self._store, folder)
        is_known = project and holds_something(self._store, project.id)
        return project if project and is_known and self.is_followed(project.id) else None


def _had_only_rules(root: Path) -> bool:
    """Tells an emptied repository from one whose files are lost, or aren't checked out yet."""
    git = Git(root)
    if not (root / ".git" / "index").exists():
        return git.run("remote") == b"" and not git.head
    names = git.run("ls-files", "-z")
    return names is not None and all(
        is_named_as_rules(str(root / os.fsdecode(name))) for name in names.split(b"\0")[:-1]
    )
