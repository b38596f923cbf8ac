"""Checks one project's memory against its checkout: the map, the stack, and the links."""

from dataclasses import dataclass, field

from ..codemap.lookup import refresh
from ..errors import MemtuiError
from ..model import Fact, Project
from ..store.database import Store
from ..store.exclusion import is_excluded
from ..store.facts import select_facts
from ..store.project_identity import checkout_root
from .refresh_links import relink
from .stack_facts import Report, analyze_if_changed, verify_stack

IN_FORCE_HERE = "project_id = ? AND scope = 'project' AND status IN ('current', 'disputed')"


@dataclass
class Verification:
    project: Project
    has_checkout: bool
    stack: Report = field(default_factory=Report)
    linked: list[Fact] = field(default_factory=list)  # in force, and naming something in it
    problems: list[str] = field(default_factory=list)

    @property
    def stale(self) -> list[Fact]:
        return [fact for fact in self.linked if fact.missing]

    @property
    def moved(self) -> list[Fact]:
        return [fact for fact in self.linked if fact.moves]


def verify(store: Store, project: Project, routine: bool = False) -> Verification:
    """Without a checkout it changes nothing. A routine check skips a stack that is as it was."""
    if (root := checkout_root(store, project)) is None or is_excluded(store, str(root)):
        return Verification(project, has_checkout=False)
    found = Verification(project, has_checkout=True)
    try:
        refresh(store, project.id, root)
    except MemtuiError as error:  # files and packages need no map
        found.problems.append(f"The code map is out of date: {error}")
    check_stack = analyze_if_changed if routine else verify_stack
    found.stack = check_stack(store, project.id, root) or Report()
    relink(store, project.id, root)
    condition = f"id IN (SELECT fact_id FROM link_view) AND {IN_FORCE_HERE} ORDER BY id"
    found.linked = select_facts(store, condition, (project.id,))
    return found
