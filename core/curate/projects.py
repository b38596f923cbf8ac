"""Merging two projects that are really one."""

from dataclasses import dataclass

from ..code.database import map_path, remove
from ..errors import NotFoundError, RefusedError
from ..model import LIVE, PERSON, Fact, Project
from ..resolve import resolver
from ..resolve.compare import Relation
from ..resolve.neighbours import Neighbourhood
from ..store.database import Store
from ..store.facts import conflict_ids, conflicts_of, get_fact
from ..store.indexing import refiling
from ..store.journal import MEMTUI, Action
from ..store.projects import live_fact_ids, move_project
from ..store.sessions import session_times
from ..store.view import EVERYTHING, View
from .facts import require_person
from .merging import best_first


@dataclass(frozen=True)
class ProjectMerge:
    source: Project
    into: Project
    sessions: int
    facts: int
    repeats: int
    replaced: int
    conflicts: int
    pauses: int


def plan_merge(store: Store, source: Project, into: Project) -> ProjectMerge:
    """A rehearsal that is rolled back, since only the resolver can tell what will clash."""
    with store.writing():
        plan = _merge(store, source, into)
        store.db.rollback()
    return plan


def merge_projects(
    store: Store, source: Project, into: Project, actor: str = PERSON
) -> ProjectMerge:
    """All or nothing, and for good: undo passes over it."""
    require_person(actor, "merge projects")
    events = "SELECT e.id FROM sessions s JOIN events e ON session_id = s.id WHERE project_id = ?"
    with store.writing():
        code_map = map_path(store, source.id)
        with refiling(store, [event_id for (event_id,) in store.tuples(events, (source.id,))]):
            done = _merge(store, source, into)
    remove(code_map)
    return done


def _merge(store: Store, source: Project, into: Project) -> ProjectMerge:
    if source.id == into.id:
        raise RefusedError(f"Both are {into.path}. Merging needs two different projects.")
    for project in (source, into):
        query = "SELECT 1 FROM projects WHERE id = ? AND path = ?"
        if not store.tuples(query, (project.id, project.path)):
            raise NotFoundError(f"The project at {project.path} has moved or gone meanwhile.")
    theirs, ours = live_fact_ids(store, source.id), {*live_fact_ids(store, into.id)}
    sessions = len(session_times(store, View(source.id)))
    pauses = len(store.tuples("SELECT 1 FROM pauses WHERE project_id = ?", (source.id,)))
    disputes = {*conflict_ids(store, EVERYTHING)}
    move_project(store, source.id, into.id)
    action = Action(store, MEMTUI)
    repeats = sum(_fold_repeat(action, get_fact(store, fact_id), ours) for fact_id in theirs)
    standing = len(live_fact_ids(store, into.id))
    for fact_id in theirs if ours else ():
        if (fact := get_fact(store, fact_id)).in_force:
            resolver.weigh(action, fact, ours)
    replaced = standing - len(live_fact_ids(store, into.id))
    conflicts = len({*conflict_ids(store, EVERYTHING)} - disputes)
    return ProjectMerge(source, into, sessions, len(theirs), repeats, replaced, conflicts, pauses)


def _fold_repeat(action: Action, fact: Fact, ours: set[int]) -> bool:
    """Joins a fact with its twin among ours. Neither gains the person's word by it."""
    store = action.store
    near = Neighbourhood(store, fact, View(fact.project_id))
    twins = [
        other
        for other in near.facts
        if other.id in ours and other.status in LIVE
        if near.verdict(other).relation is Relation.SAME
    ]
    if not twins:
        return False
    kept, duplicate = best_first([fact, best_first(twins)[0]])
    inherited = conflicts_of(store, duplicate.id)
    resolver.merge(action, duplicate, kept, vouched=False)
    query = "SELECT max(curated_at) FROM facts WHERE id IN (?, ?)"
    action.change("facts", kept.id, curated_at=store.tuples(query, (kept.id, duplicate.id))[0][0])
    for conflict in inherited:
        for side in (conflict.older, conflict.newer):
            if side.id not in (kept.id, duplicate.id):
                resolver.record_clash(action, kept, side, conflict.reason)
    return True
