"""`memory.drift`: lines that memory has overruled, mending them, and adding a fact to a file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import NotFoundError
from ..mend.plan import Applied, Edit, Plan, Target
from ..model import Fact, Scope
from ..review.drift import Drift, for_agent, is_among, list_drift
from ..store.facts import get_fact
from ..store.file_lines import unknown_sources
from ..store.followed import followed_files
from ..store.projects import require_included
from ..store.view import EVERYTHING, View
from .arguments import FactOrId, fact_id, fact_of, several
from .context import Area
from .files import Files

__all__ = ["Applied", "Drift", "Drifts", "Edit", "Plan", "Target"]


class Drifts(Area):
    """A plan writes nothing. `apply` carries one out, and `undo` restores the files."""

    def plan(self, lines: Iterable[Drift]) -> Plan:
        """Returns the edits that mend these lines, each with its diff."""
        from ..mend.fix import plan_fix  # slow to import, and listing needs none of it

        store, hid = self._store, self._store.hides_listed
        store.hides_listed = False  # `list` has chosen what an agent may see
        try:
            return plan_fix(store, several(lines))
        finally:
            store.hides_listed = hid

    def targets(self, fact: FactOrId) -> list[Target]:
        """Returns the rules files that a fact could be written into, the best first."""
        from ..mend.add import targets_for

        known = fact_of(self._store, fact)
        return targets_for(known, self._checkout(known))

    def plan_addition(self, fact: FactOrId, to: str | Path = "") -> Plan:
        """Returns the edit that adds a fact to a file: a path, or a name from `targets`."""
        from ..mend.add import path_of, plan_addition, targets_for

        known = fact_of(self._store, fact)
        checkout = self._checkout(known)
        to = to or targets_for(known, checkout)[0].path
        path = path_of(str(to), checkout, self._memory.caller.working_folder)
        require_included(self._store, str(path.parent))
        return plan_addition(self._store, known, path, checkout)

    def apply(self, plan: Plan, *, through_links: bool = False) -> Applied:
        """Writes a plan's files, but for those that have changed since. It is one step of undo.

        Only `through_links` is a link out of the repository followed.
        """
        from ..mend.write import apply

        with self._writing():
            return apply(self._store, plan, through_links)

    def _follow(self, view: View, named: Sequence[str]) -> None:
        """Also reads the files that were only imported, wherever they lie."""
        from ..follow.run import follow_paths

        Files(self._memory).follow()
        paths = [file.path for file in followed_files(self._store, view)]
        for path, home in unknown_sources(self._store):
            paths += [path] if view == EVERYTHING or home in (None, view.project_id) else []
        with self._writing(agents_too=True):
            follow_paths(self._store, [path for path in paths if is_among(path, named)])

    def _checkout(self, fact: Fact) -> Path | None:
        """The working tree of the fact's project, or for a global fact of the one in view."""
        from ..exporters.rules_file import checkout_for

        project = self._memory.project
        if fact.scope is Scope.PROJECT and not (project and project.id == fact.project_id):
            return Path(fact.project_path or "")
        if project is None:
            return None
        here = checkout_for(self._memory.folder)
        return here if (here / ".git").exists() else Path(project.path)

    # Last, since from here on its name hides the built-in one.
    def list(
        self,
        facts: Iterable[FactOrId] = (),
        files: Iterable[str | Path] = (),
        *,
        follow: bool = True,
    ) -> list[Drift]:
        """Returns the overruled lines in view, or those of some facts or files.

        Another project's fact or file may be named too. Unless `follow` is off, it first reads the
        files that have changed.
        """
        named = [get_fact(self._store, fact_id(fact)) for fact in several(facts)]
        paths = [os.path.abspath(os.path.expanduser(file)) for file in several(files)]
        for path in paths:
            if not os.path.exists(path):
                raise NotFoundError(f"There is no file or folder {path}.")
        here = self._view.project_id
        is_elsewhere = any(f.scope is Scope.PROJECT and f.project_id != here for f in named)
        view = EVERYTHING if is_elsewhere or paths else self._view
        if follow:
            self._follow(view, paths)
        found = list_drift(self._store, view, {fact.id for fact in named}, paths)
        if self._store.hides_listed:
            return for_agent(self._store, found, self._memory.actor, self._memory.folder)
        return found
