"""Undoing a merge of two projects. What was captured since goes where it was said."""

from functools import cache

from ..model import LIVE, Authority, Statement
from ..resolve.resolver import learn, reinstate
from ..store.database import Store
from ..store.facts import facts_by_id, list_receipts, time_and_quote
from ..store.journal import MEMTUI, Action
from ..store.pace import in_turns
from ..store.project_contents import (
    Holdings,
    bring_back_project,
    conflicts_across,
    hand_back_rows,
    move_sessions,
    project_with_uid,
    receipts_across,
    replaced_across,
    session_folders,
)
from ..store.project_identity import find_project

WHY = "What replaced it belongs to another project."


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
        restored = _cut_ties(Action(store, MEMTUI), job_id, (source, into))
    strays = receipts_across(store, (source, into), held["last"]["receipts"])
    in_turns(store.writing, strays, lambda stray: _learn_at_home(store, *stray))
    return restored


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
