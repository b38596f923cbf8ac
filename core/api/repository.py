"""`memory.repository`: checking memory against the checkout, and asking the code map."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..codemap import queries
from ..codemap.index import Update
from ..codemap.lookup import Definition
from ..codemap.queries import Callers, State
from ..errors import NotFoundError
from ..exporters.rules_file import refresh_published
from ..model import PERSON
from ..repo.git_files import checkout_of
from ..store.journal import Job, undo_step
from ..store.projects import list_projects, require_included
from ..store.view import EVERYTHING
from ..verify import about as lookup
from ..verify.about import About, Related
from .context import Area, Progress, no_progress

if TYPE_CHECKING:
    from ..verify.project import Verification as Verification
    from ..verify.stack_report import Report as Report

__all__ = ["About", "Callers", "Definition", "Related", "Repository"]


class Repository(Area):
    """These read the project's checkout, and never change it."""

    @property
    def root(self) -> str:
        """The top of the working tree around the project's folder."""
        return checkout_of(self._memory.folder)

    def analyze(self, *, dry_run: bool = False) -> "Report":
        """Learns the stack and conventions from manifests, and checks other facts against them."""
        from ..curate.remember import require_capture
        from ..verify.stack_facts import verify_stack

        store, folder, by_hand = self._store, self._memory.folder, self._memory.actor == PERSON
        if not os.path.isdir(folder):
            raise NotFoundError(f"{folder} is not a folder here, so there is nothing to read.")
        require_included(store, folder)
        writing = nullcontext() if dry_run else self._writing(agents_too=True)
        with writing, store.writing(), undo_step(Job.ANALYZE, by_hand):
            project_id = self._memory.ensure_project().id
            if not (by_hand or dry_run):
                require_capture(store, project_id, folder)
            report = verify_stack(store, project_id, self.root)
            if dry_run:
                store.db.rollback()
            return report

    def verify(self) -> "list[Verification]":
        """Checks each project in view against its checkout: its stack, and what facts name."""
        from ..verify.project import verify

        memory, everything = self._memory, self._view == EVERYTHING
        projects = list_projects(self._store) if everything else [*filter(None, [memory.project])]
        if not projects:
            where = "any project" if everything else memory.folder
            raise NotFoundError(f"Nothing is stored for {where}. `memtui analyze` makes a start.")
        step = undo_step(Job.VERIFY, memory.actor == PERSON)
        with self._writing(agents_too=True), step:
            found = [verify(self._store, project) for project in projects]
            for one in found if memory.actor != PERSON else ():
                one.linked = [fact for fact in one.linked if not fact.listed]
            if not (everything or found[0].has_checkout):
                path = found[0].project.path
                raise NotFoundError(f"There is no checkout at {path}, so nothing was checked.")
            found[0].problems += refresh_published(self._store)
        return found

    def refresh_links(self) -> bool:
        """Links what was remembered or moved lately, and says whether anything was.

        Links are a cache of the checkout, so this changes no fact.
        """
        return lookup.update_links(self._store, self._view)

    def about(self, name: Path | str, *, refresh: bool = True) -> About:
        """Returns the facts, definitions and sessions that bear on a path or a name in the code.

        Without `refresh` it is quick, and takes a path only from the repository's root.
        """
        name = name.as_posix() if isinstance(name, Path) else name
        if refresh:
            self.refresh_links()
            name = lookup.from_root(name, self._memory.folder)
        return lookup.about(self._store, self._view, name)

    def linked_facts(self, part: str = "") -> list[Related]:
        """Returns the facts with a link that holds `part`: first those that name what is gone."""
        return lookup.overview(self._store, self._view, part)

    def map_code(self, progress: Progress = no_progress) -> Update:
        """Makes the project's code map, or brings it up to date."""
        with self._writing(agents_too=True):
            return queries.index(self._store, self._memory.folder, progress)

    def drop_map(self) -> bool:
        """Deletes the code map, and says whether there was one."""
        with self._writing():
            return queries.drop(self._store, self._memory.folder)

    def map_state(self, *, refresh: bool = True) -> State:
        """Returns what the code map holds."""
        with queries.current_map(self._store, self._memory.folder, refresh) as db:
            return queries.state(db)

    def definitions(self, name: str) -> list[Definition]:
        """Returns the definitions that have every word of `name` in theirs."""
        with queries.current_map(self._store, self._memory.folder) as db:
            return queries.find(db, name)

    def callers(self, name: str) -> Callers:
        """Returns the calls that mean a definition of that name."""
        with queries.current_map(self._store, self._memory.folder) as db:
            return queries.callers(db, name)
