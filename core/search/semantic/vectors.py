"""The stored vectors: one for each fact, and one for each of the latest prompts and replies.

The schema's triggers delete a vector with its text, so forget and archive know nothing of them.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass

from ...store.database import Store
from .files import fingerprint_of
from .model import READ_CHARACTERS, model_in

MOST_EVENTS = 50_000  # every search reads all their vectors
BATCH = 32


@dataclass(frozen=True)
class Shelf:
    """A kind of row that has vectors. `text` is SQL for what is embedded, on `rows t`."""

    rows: str
    vectors: str
    text: str
    embedded: str  # the condition for rows that are worth it


FACTS = Shelf("facts", "fact_vectors", "trim(t.text || ' ' || t.rationale)", "1")
# The model makes little of commands and logs, and they are most of the events.
EVENTS = Shelf(
    "events",
    "event_vectors",
    f"substr(t.text, 1, {READ_CHARACTERS})",
    "t.kind IN ('prompt', 'reply')",
)


@dataclass(frozen=True)
class Coverage:
    facts: int
    events: int
    waiting: int


def coverage(store: Store) -> Coverage:
    fingerprint = fingerprint_of(store.home)
    facts, events = (_held(store, shelf, fingerprint) for shelf in (FACTS, EVENTS))
    waiting = len({*_wanted(store, FACTS)} - facts) + len({*_wanted(store, EVENTS)} - events)
    return Coverage(len(facts), len(events), waiting)


def embed_missing(
    store: Store,
    seconds: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> int:
    """Facts first, then the newest turns, until time is up. Returns how many it made."""
    if (fingerprint := fingerprint_of(store.home)) is None:
        return 0
    started, batches, total, done = time.monotonic(), [], 0, 0
    for shelf in (FACTS, EVENTS):
        wanted = _wanted(store, shelf)
        _drop_others(store, shelf, fingerprint, wanted)
        held = _held(store, shelf, fingerprint)
        missing = [id_ for id_ in wanted if id_ not in held]
        batches += [(shelf, missing[at : at + BATCH]) for at in range(0, len(missing), BATCH)]
        total += len(missing)
    for shelf, ids in batches:
        if not _embed(store, shelf, ids, fingerprint):
            break
        done += len(ids)
        if progress:
            progress(done, total)
        if seconds is not None and time.monotonic() - started >= seconds:
            break
    return done


def texts_of(store: Store, shelf: Shelf, ids: list[int]) -> dict[int, str]:
    """In the order given, without those that are gone or not worth embedding."""
    query = f"""SELECT t.id, {shelf.text} FROM json_each(?) given
        CROSS JOIN {shelf.rows} t ON t.id = given.value WHERE {shelf.embedded}"""
    return dict(store.db.execute(query, (json.dumps(ids),)).fetchall())


def drop_vectors(store: Store) -> None:
    for shelf in (FACTS, EVENTS):
        store.db.execute(f"DELETE FROM {shelf.vectors}")


def _embed(store: Store, shelf: Shelf, ids: list[int], fingerprint: int) -> bool:
    """False if the model was turned off or changed meanwhile."""
    model = model_in(store.home, fingerprint)
    texts = texts_of(store, shelf, ids)
    rows = [(fingerprint, model.embed(text), id_, text) for id_, text in texts.items()]
    with store.writing():
        if fingerprint_of(store.home) != fingerprint:
            return False
        # No lock was held while the model ran, so a text may have been forgotten or reworded.
        store.db.executemany(
            f"""REPLACE INTO {shelf.vectors} (id, model, vector)
            SELECT t.id, ?, ? FROM {shelf.rows} t WHERE t.id = ? AND {shelf.text} = ?""",
            rows,
        )
    return True


def _wanted(store: Store, shelf: Shelf) -> list[int]:
    if shelf is FACTS:
        query = "SELECT id FROM facts WHERE status != 'rejected' ORDER BY id DESC"
        return [row[0] for row in store.db.execute(query)]
    ids: list[int] = []
    # A sub-agent's turns are spoken to no one, and would crowd out the person's.
    sessions = "SELECT id FROM sessions WHERE parent_id IS NULL ORDER BY ended_at DESC"
    turns = f"SELECT id FROM events t WHERE session_id = ? AND {shelf.embedded} ORDER BY at DESC"
    for (session_id,) in store.db.execute(sessions).fetchall():
        ids += [row[0] for row in store.db.execute(turns, (session_id,))]
        if len(ids) >= MOST_EVENTS:
            break
    return ids[:MOST_EVENTS]


def _held(store: Store, shelf: Shelf, fingerprint: int | None) -> set[int]:
    query = f"SELECT id FROM {shelf.vectors} WHERE model = ?"
    return {row[0] for row in store.db.execute(query, (fingerprint,))}


def _drop_others(store: Store, shelf: Shelf, fingerprint: int, wanted: list[int]) -> None:
    """Those of another model, and of turns that newer ones have pushed out."""
    kept = _held(store, shelf, fingerprint).intersection(wanted)
    stored = store.db.execute(f"SELECT id FROM {shelf.vectors}")
    if others := [(id_,) for (id_,) in stored if id_ not in kept]:
        with store.writing():
            store.db.executemany(f"DELETE FROM {shelf.vectors} WHERE id = ?", others)
