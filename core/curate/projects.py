"""Merging two projects that are really one, and parting them again on undo."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial

from ..codemap.database import map_path, remove
from ..errors import NotFoundError, RefusedError
from ..history.snapshot import dry_run_action
from ..model import LIVE, Authority, Fact, Project, Statement
from ..resolve import resolver
from ..resolve.compare import Relation
from ..resolve.listed import relist
from ..resolve.neighbours import Neighbourhood
from ..resolve.resolver import learn
from ..resolve.settle import reinstate, settle_clashes
from ..store.conflicts import conflict_ids, conflicts_of
from ..store.database import Store
from ..store.facts import facts_by_id, get_fact, last_vouched_at, list_receipts, time_and_quote
from ..store.journal import MEMTUI, Action, Job, begin_job, is_undone, undo_step
from ..store.pace import Transaction, in_batches
from ..store.project_contents import (
    Holdings,
    bring_back_project,
    conflicts_across,
    count_pauses,
    hand_back_rows,
    holdings,
    move_fact,
    move_project,
    move_sessions,
    project_with_uid,
    receipts_across,
    replaced_across,
    session_folders,
    session_ids,
)
from ..store.projects import find_project, is_unchanged, live_fact_ids
from ..store.sessions import session_times
from ..store.verdicts import clear_the_way, verdicts_across, withdraw
from ..store.view import EVERYTHING, View
from .facts import best_first, inherit_conflicts

WHY = "What replaced it belongs to another project."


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
    """Returns what a merge would do, by rehearsing it on a copy of the facts."""
    plan = _counted(store, source, into)
    with dry_run_action(store) as action:
        return _move_facts(action.store, plan, nullcontext, lambda: action)


def merge_projects(store: Store, source: Project, into: Project) -> ProjectMerge:
    """Merges two projects, as one step of undo. The source goes last, so a rerun carries on."""
    act = partial(Action, store, MEMTUI)
    with undo_step(Job.MERGE):
        with store.writing():
            done, code_map = _counted(store, source, into), map_path(store, source.id)
            begin_job(store, holdings(store, source.id, into.id))
        move_sessions(store, session_ids(store, source.id), into.id)
        done = _move_facts(store, done, store.writing, act)
        with store.writing():  # with what was captured meanwhile
            _move_facts(store, done, nullcontext, act)
            move_sessions(store, session_ids(store, source.id), into.id)
            move_project(store, source.id, into.id)
    remove(code_map)
    return done


def can_split(store: Store, held: Holdings) -> bool:
    return project_with_uid(store, held["into"]["uid"]) is not None


def split(store: Store, held: Holdings, job_id: int) -> list[int]:
    """Parts merged projects, and returns the facts that came back into force. It can be rerun."""
    with store.writing():
        into = project_with_uid(store, held["into"]["uid"]) or 0
        source = bring_back_project(store, held, into)
    move_sessions(store, _sessions_of(store, held, source, into), source)
    with store.writing():
        hand_back_rows(store, held, job_id, source, into)
        for verdict_id in verdicts_across(store, job_id):
            if not (is_undone(store, verdict_id) or clear_the_way(store, verdict_id)):
                withdraw(store, verdict_id)
        restored = _cut_ties(Action(store, MEMTUI), job_id, (source, into))
    strays = receipts_across(store, (source, into), held["last"]["receipts"])
    in_batches(store.writing, strays, lambda stray: _learn_at_home(store, *stray))
    return restored


def _counted(store: Store, source: Project, into: Project) -> ProjectMerge:
    if source.id == into.id:
        raise RefusedError(f"Both are {into.path}. Merging needs two different projects.")
    for project in (source, into):
        if not is_unchanged(store, project):
            raise NotFoundError(f"The project at {project.path} has moved or gone meanwhile.")
    sessions, facts = session_times(store, View(source.id)), live_fact_ids(store, source.id)
    pauses = count_pauses(store, source.id)
    return ProjectMerge(source, into, len(sessions), len(facts), 0, 0, 0, pauses)


def _move_facts(
    store: Store, merge: ProjectMerge, transaction: Transaction, act: Callable[[], Action]
) -> ProjectMerge:
    """Moves the source's facts. Repeats are joined first, so all others meet them whole."""
    into = merge.into.id
    if not (theirs := live_fact_ids(store, merge.source.id)):
        return merge
    ours, disputes = {*live_fact_ids(store, into)}, {*conflict_ids(store, EVERYTHING)}
    repeats = []

    def fold(fact_id: int) -> None:
        for fact in facts_by_id(store, [fact_id]):
            if fact.is_listed:
                move_fact(store, fact_id, into)
                relist(act(), fact_id)
            elif fact.status in LIVE and _fold_repeat(act(), fact, into, ours):
                repeats.append(fact_id)

    def meet(fact_id: int) -> None:
        move_fact(store, fact_id, into)
        for fact in facts_by_id(store, [fact_id] if ours else ()):
            if fact.in_force:
                settle_clashes(act(), fact, ours)

    in_batches(transaction, theirs if ours else (), fold)
    in_batches(transaction, theirs, meet)
    retired = {*ours, *theirs} - {*live_fact_ids(store, into)}
    conflicts = len({*conflict_ids(store, EVERYTHING)} - disputes)
    replaced = sum(not fact.listed for fact in facts_by_id(store, retired)) - len(repeats)
    return replace(merge, repeats=len(repeats), replaced=replaced, conflicts=conflicts)


def _fold_repeat(action: Action, fact: Fact, into: int, ours: set[int]) -> bool:
    """Joins a fact with its twin among ours. Neither gains the person's word by it."""
    store = action.store
    near = Neighbourhood(store, fact, View(into))
    twins = [
        other
        for other in near.facts
        if other.id in ours and other.status in LIVE
        if near.verdict(other).relation is Relation.SAME
    ]
    if not twins:
        return False
    move_fact(store, fact.id, into)
    kept, duplicate = best_first([get_fact(store, fact.id), best_first(twins)[0]])
    inherited = conflicts_of(store, duplicate.id)
    resolver.merge(action, duplicate, kept, vouched=False)
    action.change("facts", kept.id, curated_at=last_vouched_at(store, [kept.id, duplicate.id]))
    inherit_conflicts(action, kept, [duplicate], inherited)
    return True


def _sessions_of(store: Store, held: Holdings, source: int, into: int) -> list[int]:
    @cache
    def is_theirs(folder: str) -> bool:
        project = find_project(store, folder)
        return project is not None and project.id == source

    earlier = {*held["rows"]["sessions"]}
    return [
        session_id
        for session_id, folder in session_folders(store, into).items()
        if session_id in earlier or (session_id > held["last"]["sessions"] and is_theirs(folder))
    ]


def _cut_ties(action: Action, job_id: int, projects: tuple[int, int]) -> list[int]:
    """Ends each replacement or conflict across the two, and returns the facts that came back."""
    replaced = replaced_across(action.store, projects, job_id)
    for fact in replaced:
        reinstate(action, fact, WHY)
    for conflict_id in conflicts_across(action.store, projects):
        action.remove("conflicts", conflict_id)
    return [fact.id for fact in replaced]


def _learn_at_home(store: Store, receipt_id: int, fact_id: int, project_id: int) -> None:
    """Learns in their own project words that counted as a repeat of the other's fact."""
    said = time_and_quote(store, receipt_id)
    receipts = [one for one in list_receipts(store, fact_id) if (one.at, one.quote) == said]
    for fact, receipt in zip(facts_by_id(store, [fact_id]), receipts, strict=False):
        action = Action(store, MEMTUI, agent=receipt.agent, said_at=receipt.at)
        if fact.times_said > 1:
            action.remove("receipts", receipt_id)
        waits = receipt.authority < Authority.PERSON or (fact.status in LIVE and not fact.in_force)
        statement = Statement(fact, receipt.quote, receipt.announces_change)
        learn(action, statement, receipt, project_id, only_propose=waits)
