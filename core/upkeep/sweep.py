"""Routine upkeep in short steps, within a budget of time. It never deletes a raw log."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .. import clock
from ..errors import RefusedError, StoreError
from ..model import Status
from ..store.database import Store, explained
from ..store.facts import select_facts
from ..store.journal import MEMTUI, Action
from .archive_file import archive_files, needed_archives, read_archive, remove_drafts
from .backup import remove_unfinished_backups
from .exclusive import exclusively
from .space import owes_a_rebuild, rebuild, store_size

PROPOSAL_DAYS = 90
ROUTINE_BUDGET_SECONDS = 1.5
FACTS_AT_ONCE = 100
PAGES_AT_ONCE = 200
# A waiting writer tries again every 100 ms at the slowest, so no shorter gap is sure to let it in.
GAP_SECONDS = 0.11
WORK_SECONDS = 0.1


@dataclass
class Swept:
    expired: int = 0
    rebuilt: bool = False  # it finished what an interrupted archive or erasure owed
    archives_removed: int = 0  # whose events were all in the store
    size_before: int = 0
    size_after: int = 0
    finished: bool = False  # False: the budget ran out first


class _Budget:
    def __init__(self, store: Store, seconds: float) -> None:
        self._store = store
        self._rested = time.monotonic()
        self._deadline = self._rested + seconds
        self.ran_out = False

    def allows_more(self) -> bool:
        if time.monotonic() - self._rested >= WORK_SECONDS and not self.ran_out:
            time.sleep(GAP_SECONDS)
            self._rested = time.monotonic()
        self.ran_out = time.monotonic() >= self._deadline
        return not self.ran_out

    def repeat(self, step: Callable[[], object]) -> None:
        """A transaction for each step, until one finds nothing to do."""
        while self.allows_more():
            with self._store.writing():
                if not step():
                    return


def sweep(store: Store, budget_seconds: float) -> Swept:
    """Only an owed rebuild outlasts the budget: until it is done, forgotten text is on the disk."""
    swept, budget = Swept(), _Budget(store, budget_seconds)
    with explained(store.home.store):
        swept.size_before = store_size(store)
        budget.repeat(lambda: _expire_some(store, swept))
        # Whoever holds the lock is still using these files, and ends with a rebuild of its own.
        with suppress(RefusedError), exclusively(store.home, wait=0):
            _remove_leftovers(store, budget, swept)
            if owes_a_rebuild(store.home):
                rebuild(store)
                swept.rebuilt = True
        _compact(store, budget)
        swept.size_after, swept.finished = store_size(store), not budget.ran_out
    return swept


def sweep_if_due(store: Store) -> Swept | None:
    """About once a day. The stamp comes first, so that a failing sweep isn't tried at each turn."""
    stamp = store.home.data / "swept"
    if stamp.exists() and abs(time.time() - stamp.stat().st_mtime) < clock.DAY:
        return None
    stamp.touch(0o600)
    return sweep(store, ROUTINE_BUDGET_SECONDS)


def _expire_some(store: Store, swept: Swept) -> int:
    """Age counts from when we last heard of a proposal, not from when it was said."""
    cutoff = clock.now() - PROPOSAL_DAYS * clock.DAY
    stale = select_facts(
        store,
        f"""id IN (SELECT id FROM facts p WHERE status = 'proposed' AND learned_at < ?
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


def _remove_leftovers(store: Store, budget: _Budget, swept: Swept) -> None:
    """What an interrupted archive, restore or backup left behind."""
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
    query = "SELECT 1 FROM events WHERE uid = ?"
    return all(store.db.execute(query, (uid,)).fetchone() for uid in uids)


def _compact(store: Store, budget: _Budget) -> None:
    db = store.db

    def merges(command: str, *values: object) -> bool:
        before = db.total_changes
        db.execute(command, values)
        return db.total_changes - before > 1  # how SQLite says that there was work to do

    def frees_pages() -> bool:
        before = store_size(store)
        db.execute(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})").fetchall()
        return store_size(store) < before

    # A negative count begins a merge of all segments; positive ones carry it on.
    counts = iter([-PAGES_AT_ONCE])
    events = "INSERT INTO event_index (event_index, rank) VALUES ('merge', ?)"
    facts = "INSERT INTO fact_index (fact_index) VALUES (?)"
    budget.repeat(frees_pages)  # first too, as a large index can take the whole budget
    budget.repeat(lambda: merges(facts, f"merge={PAGES_AT_ONCE},2"))
    budget.repeat(lambda: merges(events, next(counts, PAGES_AT_ONCE)))
    budget.repeat(frees_pages)
    db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
