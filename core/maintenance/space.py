"""How much room the raw logs take, and giving room back to the disk."""

import time
from collections import Counter
from dataclasses import dataclass

from .. import clock
from ..errors import StoreError
from ..paths import Home
from ..store.database import Store, as_store_errors
from ..store.indexes import index_afresh
from ..store.pace import Budget, long_write
from ..text.terms import FACT_INDEX, LISTED_INDEX

BYTES_OF_A_ROW = 120  # an event's place in the tables, beside its text
BYTES_OF_AN_EMPTY_STORE = 250_000
READER_WAIT_SECONDS = 10.0
PAGES_AT_ONCE = 200


@dataclass(frozen=True)
class Space:
    project_id: int
    month: str  # 2026-03
    bytes: int


def store_size(store: Store) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(store.value(query))


def session_sizes(store: Store) -> dict[int, int]:
    """Estimates each main session's share of the store's file, with its sub-agents, in bytes."""
    weights = dict(
        store.tuples(
            f"""SELECT coalesce(parent_id, id), sum(tokens * 4 + event_count * {BYTES_OF_A_ROW})
            FROM sessions WHERE event_count GROUP BY 1"""
        )
    )
    total = sum(weights.values()) or 1
    # The index adds to the text, but facts and the ledger take room that archiving won't free.
    scale = min(max(store_size(store) - BYTES_OF_AN_EMPTY_STORE, total) / total, 1.8)
    return {session_id: int(weight * scale) for session_id, weight in weights.items()}


def space_by_month(store: Store) -> list[Space]:
    sizes, used = session_sizes(store), Counter[tuple[int, str]]()
    for session_id, project_id, at in store.execute(
        "SELECT id, project_id, ended_at FROM sessions WHERE parent_id IS NULL"
    ):
        used[project_id, f"{clock.local(at):%Y-%m}"] += sizes.get(session_id, 0)
    return [Space(*place, size) for place, size in sorted(used.items()) if size]


def is_rebuild_pending(home: Home) -> bool:
    """Whether an erasure was cut short before `rebuild` had finished."""
    return (home.data / "rebuild-owed").exists()


def mark_rebuild_pending(home: Home) -> None:
    """Leaves a mark, so that the next sweep rebuilds the file if this job is cut short."""
    (home.data / "rebuild-owed").touch(0o600)


def rebuild(store: Store) -> None:
    """Rewrites the file without what was deleted: in the indexes, in spare room and in the WAL."""
    with as_store_errors(store.home.store):
        index_afresh(store)  # a merge can leave a deleted term spelt out, in its deletion's mark
        with store.writing():
            for index in (FACT_INDEX, LISTED_INDEX):
                store.execute(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
        # A page that is in use can hold old copies of rows, which nothing but this clears.
        with long_write(store.home):
            store.execute("VACUUM")
        if not _empty_the_log(store, READER_WAIT_SECONDS):
            raise StoreError(
                "Another program is reading the store, so deleted text is still in its file."
                " Close that program, then run `memtui sweep`."
            )
    (store.home.data / "rebuild-owed").unlink(missing_ok=True)


def _empty_the_log(store: Store, seconds: float = 0) -> bool:
    """Tries to empty the WAL for so many seconds, and returns whether it could."""
    deadline, patience = time.monotonic() + seconds, store.value("PRAGMA busy_timeout")
    store.execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            # Truncating holds the write lock, so the copying and the waiting come before.
            store.tuples("PRAGMA wal_checkpoint(PASSIVE)")
            if not store.tuples("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
                return True
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)
    finally:
        store.execute(f"PRAGMA busy_timeout = {patience:d}")


def compact(store: Store, budget: Budget) -> None:
    """Merges the indexes' segments and gives free pages back, a few at a time."""
    db = store.db

    def merges(command: str, *values: object) -> bool:
        before = db.total_changes
        db.execute(command, values)
        return db.total_changes - before > 1  # how SQLite says that there was work to do

    def frees_pages() -> bool:
        before = store_size(store)
        for _ in range(PAGES_AT_ONCE):  # the driver steps a statement with no columns only once
            db.execute("PRAGMA incremental_vacuum(1)").fetchall()
        return store_size(store) < before

    # A negative count begins a merge of all segments; positive ones carry it on.
    counts = iter([-PAGES_AT_ONCE])
    events = "INSERT INTO event_index (event_index, rank) VALUES ('merge', ?)"
    facts = [f"INSERT INTO {index} ({index}) VALUES (?)" for index in (FACT_INDEX, LISTED_INDEX)]
    budget.repeat(frees_pages)  # first too, as a large index can take the whole budget
    budget.repeat(lambda: any(merges(command, f"merge={PAGES_AT_ONCE},2") for command in facts))
    budget.repeat(lambda: merges(events, next(counts, PAGES_AT_ONCE)))
    budget.repeat(frees_pages)
    _empty_the_log(store)
