"""Checks one project's memory against its checkout: the map, the stack, and the links."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from .. import clock
from ..codemap.lookup import refresh
from ..errors import MemtuiError, RefusedError
from ..files import write_atomically
from ..model import Fact, Project
from ..repo.git_files import is_on_main_line
from ..repo.manifests import signature
from ..store.database import Store
from ..store.links import fact_states, linked_facts
from ..store.projects import checkout_root, is_excluded
from .locate import relink
from .stack_report import Report


@dataclass
class Verification:
    project: Project
    has_checkout: bool
    stack: Report = field(default_factory=Report)
    linked: list[Fact] = field(default_factory=list)  # naming something in it, or absent from it
    problems: list[str] = field(default_factory=list)

    @property
    def stale(self) -> list[Fact]:
        return [fact for fact in self.linked if fact.missing]

    @property
    def moved(self) -> list[Fact]:
        return [fact for fact in self.linked if fact.moves]


def verify(store: Store, project: Project, routine: bool = False) -> Verification:
    """Checks a project, if its checkout is there. A `routine` check skips an unchanged stack."""
    if (root := checkout_root(store, project)) is None or is_excluded(store, str(root)):
        return Verification(project, has_checkout=False)
    found = Verification(project, has_checkout=True)
    try:
        refresh(store, project.id, root)
    except MemtuiError as error:  # files and packages need no map
        found.problems.append(f"The code map is out of date: {error}")
    check_stack = analyze_if_changed if routine else _analyze
    found.stack = check_stack(store, project.id, root) or Report()
    relink(store, project.id, root, routine)
    found.linked = linked_facts(store, project.id)
    return found


def analyze_if_changed(store: Store, project_id: int, root: str | Path) -> Report | None:
    """Checks the stack, unless capture is off or no manifest or fact has changed today."""
    note = store.home.data / "analyzed" / str(project_id)
    files = (signature(Path(root)), is_on_main_line(root), clock.today())
    if note.is_file() and note.read_bytes() == _mark(store, project_id, files):
        return None
    from ..curate.remember import require_capture  # slow: it loads the resolver

    try:
        require_capture(store, project_id, str(root))
    except RefusedError:
        return None
    report = _analyze(store, project_id, root)
    write_atomically(note, _mark(store, project_id, files))
    return report


def _analyze(store: Store, project_id: int, root: str | Path) -> Report:
    from .stack_facts import verify_stack  # slow: it loads the resolver

    return verify_stack(store, project_id, root)


def _mark(store: Store, project_id: int, files: object) -> bytes:
    """Digests the files, and the facts too: `analyze` in another worktree may have changed them."""
    state = repr((files, fact_states(store, project_id)))
    return hashlib.sha256(state.encode()).hexdigest().encode()
