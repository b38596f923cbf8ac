"""How much room the raw logs take, and giving room back to the disk."""

import time
from collections import Counter
from dataclasses import dataclass

from .. import clock
from ..errors import StoreError
from ..paths import Home
from ..store.database import Store, explained
from ..store.indexing import index_afresh

BYTES_OF_A_ROW = 120  # an event's place in the tables, beside its text
BYTES_OF_AN_EMPTY_STORE = 250_000
READER_WAIT_SECONDS = 10.0


@dataclass(frozen=True)
class Space:
    project_id: int
    month: str  # 2026-03
    bytes: int


def store_size(store: Store) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(store.db.execute(query).fetchone()[0])


def session_sizes(store: Store) -> dict[int, int]:
    """An estimate for each main session with its sub-agents: its share of the store's file."""
    weights = dict(
        store.db.execute(
            f"""SELECT coalesce(parent_id, id), sum(tokens * 4 + event_count * {BYTES_OF_A_ROW})
            FROM sessions WHERE event_count GROUP BY 1"""
        ).fetchall()
    )
    total = sum(weights.values()) or 1
    # The index adds to the text, but facts and the ledger take room that archiving won't free.
    scale = min(max(store_size(store) - BYTES_OF_AN_EMPTY_STORE, total) / total, 1.8)
    return {session_id: int(weight * scale) for session_id, weight in weights.items()}


def space_by_month(store: Store) -> list[Space]:
    sizes, used = session_sizes(store), Counter[tuple[int, str]]()
    for session_id, project_id, at in store.db.execute(
        "SELECT id, project_id, ended_at FROM sessions WHERE parent_id IS NULL"
    ):
        used[project_id, f"{clock.local(at):%Y-%m}"] += sizes.get(session_id, 0)
    return [Space(*place, size) for place, size in sorted(used.items()) if size]


def owes_a_rebuild(home: Home) -> bool:
    """Whether an archive or an erasure was cut short before `rebuild` had finished."""
    return (home.data / "rebuild-owed").exists()


def promise_a_rebuild(home: Home) -> None:
    (home.data / "rebuild-owed").touch(0o600)


def rebuild(store: Store, erasing: bool = True) -> None:
    """Rewrites the file without what was deleted: in the indexes, in free pages and in the WAL.

    It holds the write lock for as long as that takes. Captures wait in the spool.
    """
    with explained(store.home.store):
        with store.writing():
            if erasing:  # a merge can leave a deleted term spelt out, in the mark of its deletion
                index_afresh(store)
            store.db.execute("INSERT INTO event_index (event_index) VALUES ('optimize')")
            store.db.execute("INSERT INTO fact_index (fact_index) VALUES ('rebuild')")
        store.db.execute("VACUUM")
        deadline = time.monotonic() + READER_WAIT_SECONDS
        while store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise StoreError(
                    "Another program is reading the store, so deleted text is still in its file."
                    " Close that program, then run `memtui sweep`."
                )
            time.sleep(0.05)
    (store.home.data / "rebuild-owed").unlink(missing_ok=True)
