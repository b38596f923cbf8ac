"""Runs the embedding model, and stores a vector for each fact and each of the latest turns.

The schema's triggers delete a vector with its text, so forget and archive know nothing of them.
"""

import gc
import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..paths import Home
from ..store.database import IN_LIST, Store
from . import catalogue
from .catalogue import TOKENIZER, WEIGHTS
from .copies import require_whole
from .files import embedder_folder, model_fingerprint, own_fingerprint
from .runtime import explaining, open_graph, open_tokenizer

MOST_TOKENS = 128  # as the model was trained
READ_CHARACTERS = 1000
REMEMBERED = 2000
MOST_EVENTS = 50_000  # every search reads all their vectors
BATCH = 32


class Model:
    """The embedding model in a folder. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        with explaining("The model can't be loaded"):
            self._tokens = open_tokenizer(folder / TOKENIZER)
            self._session = open_graph(folder / WEIGHTS)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self.embed = lru_cache(REMEMBERED)(self._embed)

    def _embed(self, text: str) -> bytes:
        """Returns a text's vector, as signed bytes.

        One text at a time: a quantized model scales by the batch, so company would change a vector.
        """
        import numpy

        with explaining("The model can't be run"):
            tokens = self._tokens(text[:READ_CHARACTERS])
            ids = numpy.array([[*tokens[:-1][: MOST_TOKENS - 1], tokens[-1]]], dtype=numpy.int64)
            given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
            mean = states[0].mean(axis=0)
            return bytes((mean * (127 / abs(mean).max())).round().astype(numpy.int8).tobytes())


_loading = threading.Lock()
_loaded: dict[int, Model] = {}


def model_in(home: Home, fingerprint: int) -> Model:
    """Returns the model, which is loaded once, and again if the person changes it."""
    with _loading:
        if fingerprint not in _loaded:
            _loaded.clear()
            folder = embedder_folder(home)
            if own_fingerprint(home) is None:  # or wrong vectors would outlast the repair
                require_whole(folder, catalogue.EMBEDDER)
            _loaded[fingerprint] = Model(folder)
        return _loaded[fingerprint]


def unload_model() -> None:
    """Frees the model's memory, until it is next needed."""
    with _loading:
        _loaded.clear()
    gc.collect()  # it refers to itself, through its cache


@dataclass(frozen=True)
class VectorTable:
    """A kind of row that has vectors. `text` is SQL for what is embedded, on `rows t`."""

    rows: str
    vectors: str
    text: str
    embedded: str  # the condition for rows that are worth it


FACTS = VectorTable("facts", "fact_vectors", "trim(t.text || ' ' || t.rationale)", "1")
# The model makes little of commands and logs, and they are most of the events.
EVENTS = VectorTable(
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
    """Counts the facts and events that have a vector, and those that wait for one."""
    fingerprint = model_fingerprint(store.home)
    facts, events = (_stored(store, table, fingerprint) for table in (FACTS, EVENTS))
    waiting = len({*_wanted(store, FACTS)} - facts) + len({*_wanted(store, EVENTS)} - events)
    return Coverage(len(facts), len(events), waiting)


def embed_missing(
    store: Store,
    seconds: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> int:
    """Makes the missing vectors until time is up, facts first. Returns how many it made."""
    if (fingerprint := model_fingerprint(store.home)) is None:
        return 0
    started, batches, total, done = time.monotonic(), [], 0, 0
    for table in (FACTS, EVENTS):
        wanted = _wanted(store, table)
        _drop_others(store, table, fingerprint, wanted)
        held = _stored(store, table, fingerprint)
        missing = [id_ for id_ in wanted if id_ not in held]
        batches += [(table, missing[at : at + BATCH]) for at in range(0, len(missing), BATCH)]
        total += len(missing)
    for table, ids in batches:
        if not _embed(store, table, ids, fingerprint):
            break
        done += len(ids)
        if progress:
            progress(done, total)
        if seconds is not None and time.monotonic() - started >= seconds:
            break
    return done


def fact_vectors(store: Store, ids: list[int]) -> dict[int, bytes]:
    """Returns these facts' vectors, and first makes those that are missing."""
    if (fingerprint := model_fingerprint(store.home)) is None:
        return {}
    held = _stored(store, FACTS, fingerprint)
    missing = [id_ for id_ in ids if id_ not in held]
    for at in range(0, len(missing), BATCH):
        _embed(store, FACTS, missing[at : at + BATCH], fingerprint)
    query = f"SELECT id, vector FROM fact_vectors WHERE id {IN_LIST} AND model = ?"
    return dict(store.tuples(query, (ids, fingerprint)))


def texts_of(store: Store, table: VectorTable, ids: list[int]) -> dict[int, str]:
    """Returns the texts in the order given, less those that are gone or not worth embedding."""
    query = f"""SELECT t.id, {table.text} FROM json_each(?) given
        CROSS JOIN {table.rows} t ON t.id = given.value WHERE {table.embedded}"""
    return dict(store.tuples(query, (json.dumps(ids),)))


def _embed(store: Store, table: VectorTable, ids: list[int], fingerprint: int) -> bool:
    """Stores the vectors of some rows. Returns False if the model was turned off or changed."""
    model = model_in(store.home, fingerprint)
    texts = texts_of(store, table, ids)
    rows = [(fingerprint, model.embed(text), id_, text) for id_, text in texts.items()]
    with store.writing():
        if model_fingerprint(store.home) != fingerprint:
            return False
        # No lock was held while the model ran, so a text may have been forgotten or reworded.
        store.db.executemany(
            f"""REPLACE INTO {table.vectors} (id, model, vector)
            SELECT t.id, ?, ? FROM {table.rows} t WHERE t.id = ? AND {table.text} = ?""",
            rows,
        )
    return True


def _wanted(store: Store, table: VectorTable) -> list[int]:
    if table is FACTS:
        return store.column("SELECT id FROM facts WHERE status != 'rejected' ORDER BY id DESC")
    ids: list[int] = []
    # A sub-agent's turns are spoken to no one, and would crowd out the person's.
    sessions = "SELECT id FROM sessions WHERE parent_id IS NULL ORDER BY ended_at DESC"
    turns = f"SELECT id FROM events t WHERE session_id = ? AND {table.embedded} ORDER BY at DESC"
    for session_id in store.column(sessions):
        ids += store.column(turns, (session_id,))
        if len(ids) >= MOST_EVENTS:
            break
    return ids[:MOST_EVENTS]


def _stored(store: Store, table: VectorTable, fingerprint: int | None) -> set[int]:
    return set(store.column(f"SELECT id FROM {table.vectors} WHERE model = ?", (fingerprint,)))


def _drop_others(store: Store, table: VectorTable, fingerprint: int, wanted: list[int]) -> None:
    """Deletes the vectors of another model, and of turns that newer ones have pushed out."""
    kept = _stored(store, table, fingerprint).intersection(wanted)
    stored = store.db.execute(f"SELECT id FROM {table.vectors}")
    if others := [(id_,) for (id_,) in stored if id_ not in kept]:
        with store.writing():
            store.db.executemany(f"DELETE FROM {table.vectors} WHERE id = ?", others)
