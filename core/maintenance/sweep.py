"""Routine upkeep in short steps, within a budget of time. It never deletes a raw log."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .. import clock
from ..errors import RefusedError, StoreError
from ..model import Status
from ..store.archive_file import archive_files, needed_archives, read_archive, remove_drafts
from ..store.backups import remove_unfinished_backups
from ..store.database import Store, as_store_errors, exclusively
from ..store.events import find_event
from ..store.facts import select_facts
from ..store.journal import MEMTUI, Action, Job, undo_step
from ..store.pace import Budget
from .space import compact, is_rebuild_pending, rebuild, store_size

PROPOSAL_DAYS = 90
ROUTINE_BUDGET_SECONDS = 1.5
FACTS_AT_ONCE = 100


@dataclass
class Swept:
    expired: int = 0
    rebuilt: bool = False  # it finished what an interrupted archive or erasure owed
    archives_removed: int = 0  # whose events were all in the store
    size_before: int = 0
    size_after: int = 0
    finished: bool = False  # False: the budget ran out first


def sweep(store: Store, budget_seconds: float, by_hand: bool = True) -> Swept:
    """Expires old proposals, removes leftover files and compacts the store.

    Only an owed rebuild outlasts the budget: until it is done, forgotten text is on the disk.
    """
    swept, budget = Swept(), Budget(store.writing, budget_seconds)
    with as_store_errors(store.home.store):
        swept.size_before = store_size(store)
        with undo_step(Job.SWEEP, by_hand):
            budget.repeat(lambda: _expire_some(store, swept))
        # Whoever holds the lock is still using these files, and ends with a rebuild of its own.
        with suppress(RefusedError), exclusively(store.home, wait=0):
            _remove_leftovers(store, budget, swept)
            if is_rebuild_pending(store.home):
                rebuild(store)
                swept.rebuilt = True
        compact(store, budget)
        swept.size_after, swept.finished = store_size(store), not budget.ran_out
    return swept


def sweep_if_due(store: Store) -> Swept | None:
    """Sweeps about once a day."""
    stamp = store.home.data / "swept"
    if stamp.exists() and abs(time.time() - stamp.stat().st_mtime) < clock.DAY:
        return None
    stamp.touch(0o600)  # first, so that a failing sweep isn't tried at each turn
    return sweep(store, ROUTINE_BUDGET_SECONDS, by_hand=False)


def _expire_some(store: Store, swept: Swept) -> int:
    """Age counts from when we last heard of a proposal, not from when it was said."""
    cutoff = clock.now() - PROPOSAL_DAYS * clock.DAY
    stale = select_facts(
        store,
        f"""id IN (SELECT id FROM facts p WHERE status = 'proposed' AND learned_at < ?
            AND NOT listed
            AND NOT EXISTS (SELECT 1 FROM ledger l JOIN actions a ON a.id = l.action_id
                WHERE l.fact_id = p.id AND a.at >= ?) LIMIT {FACTS_AT_ONCE})""",
        (cutoff, cutoff),
    )
    for fact in stale:
        action = Action(store, MEMTUI)
        # It never held, so it has no end. Whenever it is said again, that makes a new fact.
        action.change("facts", fact.id, status=Status.SUPERSEDED, valid_to=None)
        action.log("expired", fact, f"Nobody took it up in {PROPOSAL_DAYS} days.")
    swept.expired += len(stale)
    return len(stale)


def _remove_leftovers(store: Store, budget: Budget, swept: Swept) -> None:
    """Deletes what an interrupted archive, restore or backup left behind."""
    home = store.home
    remove_unfinished_backups(home)
    remove_drafts(home)
    needed = needed_archives(store)
    for path in archive_files(home):
        if path not in needed and budget.allows_more() and _is_all_in_store(store, path):
            path.unlink()
            swept.archives_removed += 1


def _is_all_in_store(store: Store, path: Path) -> bool:
    try:
        uids = [bytes.fromhex(event.uid) for event in read_archive(path).events]
    except (StoreError, ValueError, TypeError):
        return False
    return all(find_event(store, uid) for uid in uids)
