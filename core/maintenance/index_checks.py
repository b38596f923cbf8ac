"""Checks each search index against its table, and rebuilds it from there."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

from .. import clock
from ..errors import DamagedStoreError
from ..store.database import Store
from ..store.exclusive import exclusively
from ..store.indexes import index_afresh
from ..store.migrations import migrate
from ..store.pace import long_turn
from ..store.rank import rank_facts
from ..text.display import plural
from ..text.terms import any_of, words
from .finding import Finding, fixable, on_store, well

SAMPLED = 3  # rows that are searched for, from each end of a table


@cache
def sound_schema() -> dict[str, str]:
    """Returns the statement that makes each thing in a new store."""
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, Path())
        return dict(db.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL"))


def check_event_index(store: Store) -> Finding:
    def finds(event_id: int, phrases: list[str]) -> bool:
        query = """SELECT bm25(event_index) FROM event_index
            WHERE event_index MATCH ? AND rowid = ? ORDER BY 1"""
        return bool(store.db.execute(query, (any_of(phrases, fts5=True), event_id)).fetchall())

    indexed = "SELECT id FROM event_index_docsize"
    return _check(store, "event", "SELECT id FROM events", indexed, finds, _rebuild_events)


def check_fact_index(store: Store) -> Finding:
    def finds(fact_id: int, phrases: list[str]) -> bool:
        days = store.config.general.half_life_days
        # An alias's words lead to the fact that it was merged into.
        among = f"f.id IN ({fact_id:d}, (SELECT superseded_by FROM facts WHERE id = {fact_id:d}))"
        return bool(rank_facts(store.db, phrases, among, clock.now(), days, 1))

    indexed = "SELECT docid, terms FROM fact_index"
    return _check(store, "fact", "SELECT id, terms FROM facts", indexed, finds, _rebuild_facts)


def _check(
    store: Store,
    noun: str,
    held: str,
    indexed: str,
    finds: Callable[[int, list[str]], bool],
    rebuild: Callable[[Store], None],
) -> Finding:
    check, index = f"{noun} index", f"{noun}_index"
    ends = (f"SELECT id, text FROM {noun}s ORDER BY id {o} LIMIT {SAMPLED}" for o in ("", "DESC"))
    try:
        # SQLite's own check is written as an INSERT.
        with long_turn(store.home, store.writing):
            store.db.execute(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
        with store.reading():
            total, lacking, stray = (
                store.value(f"SELECT count(*) FROM ({rows})")
                for rows in (held, f"{held} EXCEPT {indexed}", f"{indexed} EXCEPT {held}")
            )
            sample = [row for query in ends for row in store.db.execute(query).fetchall()]
            finds(0, ["memtui"])  # so that the query runs on an empty index too
            missed = any(not finds(id_, terms) for id_, text in sample if (terms := _terms(text)))
        if lacking or stray:
            trouble = f"It lacks {plural(lacking, noun)}, and lists {stray:,} that it shouldn't."
        elif missed:
            trouble = f"A ranked query doesn't find a stored {noun} by its own words."
        else:
            return well(check, f"It matches {plural(total, noun)}, and a ranked query works.")
    except DamagedStoreError:
        trouble = "It is damaged."
    except sqlite3.Error as error:
        trouble = f"It can't be queried: {error}."
    return fixable(check, trouble, "rebuilds it", on_store(rebuild))


def _terms(text: str) -> list[str]:
    return words(text)[:20]


def _start_afresh(store: Store, index: str) -> None:
    store.db.execute(f"DROP TABLE IF EXISTS {index}")
    store.db.execute(sound_schema()[index])


def _rebuild_facts(store: Store) -> None:
    with store.writing():
        _start_afresh(store, "fact_index")
        store.db.execute("INSERT INTO fact_index (docid, terms) SELECT id, terms FROM facts")


def _rebuild_events(store: Store) -> None:
    with store.writing():
        if store.exists("SELECT 1 FROM sqlite_master WHERE name = 'event_index_data'"):
            # FTS5 can't even drop an index whose list of segments is damaged. This is an empty one.
            store.db.execute("REPLACE INTO event_index_data VALUES (10, zeroblob(7))")
        _start_afresh(store, "event_index")
    with exclusively(store.home):
        index_afresh(store)
