"""How close facts and turns are to a question, as cosines. The work is bounded at any size."""

import json
from itertools import islice

from ...store.database import Store
from ..question import Question
from .model import model_in
from .vectors import EVENTS, FACTS, Shelf, texts_of

CLOSE_ENOUGH = 0.2  # to be found without a word in common
MOST_FOUND = 50
EMBEDDED_ON_THE_SPOT = 32  # for what has no vector yet, or no longer
CHUNK = 2000
Cosines = dict[int, float]


class Nearness:
    def __init__(self, store: Store, question: Question, fingerprint: int) -> None:
        self.store = store
        self.question = question
        self.fingerprint = fingerprint
        self.model = model_in(store.home, fingerprint)
        self.asked = self.model.embed(question.text)

    def of_facts(self, matched: list[int]) -> Cosines:
        """Of those that matched by their words, best first, and of the closest others."""
        # A merged duplicate is found as the fact that was kept.
        rows = self.store.db.execute(
            f"""SELECT f.id, vector FROM facts f
            LEFT JOIN fact_vectors v ON v.id = f.id AND v.model = {self.fingerprint:d}
            WHERE (f.superseded_by IS NULL OR f.valid_to IS NOT NULL)
                AND {self.question.fact_condition} ORDER BY f.id DESC"""
        ).fetchall()
        vectors = {id_: vector for id_, vector in rows if vector}
        vectors |= self._on_the_spot(FACTS, [*matched, *(row[0] for row in rows)], vectors)
        cosines = self._cosines(vectors)
        return _only(cosines, [*matched, *_closest(cosines)[:MOST_FOUND]])

    def of_events(self, matched: list[int]) -> Cosines:
        """The same for turns. With a quoted or excluded word, only the index may choose them."""
        query = f"SELECT id, vector FROM event_vectors WHERE model = {self.fingerprint:d}"
        strict = bool(self.question.exact or self.question.without)
        if strict:
            query += f" AND id IN ({','.join(map(str, matched))})"
        vectors = dict(self.store.db.execute(query).fetchall())
        vectors |= self._on_the_spot(EVENTS, matched, vectors)
        cosines = self._cosines(vectors)
        return _only(cosines, matched if strict else matched + self._in_reach(_closest(cosines)))

    def _on_the_spot(
        self, shelf: Shelf, ids: list[int], held: dict[int, bytes]
    ) -> dict[int, bytes]:
        """These are not stored: a search never waits to write."""
        missing = [id_ for id_ in dict.fromkeys(ids) if id_ not in held][
            : 10 * EMBEDDED_ON_THE_SPOT
        ]
        texts = islice(texts_of(self.store, shelf, missing).items(), EMBEDDED_ON_THE_SPOT)
        return {id_: self.model.embed(text) for id_, text in texts}

    def _in_reach(self, ids: list[int]) -> list[int]:
        """The first that meet the filters. Reading an event costs more than its cosine."""
        query = f"""SELECT e.id FROM json_each(?) given CROSS JOIN events e ON e.id = given.value
            CROSS JOIN sessions s ON s.id = e.session_id
            WHERE {self.question.event_condition} LIMIT {MOST_FOUND}"""
        return [row[0] for row in self.store.db.execute(query, (json.dumps(ids),))]

    def _cosines(self, vectors: dict[int, bytes]) -> Cosines:
        import numpy

        asked = numpy.frombuffer(self.asked, numpy.int8).astype(numpy.float32)
        asked /= numpy.linalg.norm(asked) or 1
        whole = {id_: vector for id_, vector in vectors.items() if len(vector) == len(asked)}
        stored, cosines = [*whole.values()], list[float]()
        for start in range(0, len(stored), CHUNK):  # as floats, all of them would take 77 MB
            packed = numpy.frombuffer(b"".join(stored[start : start + CHUNK]), numpy.int8)
            rows = packed.reshape(-1, len(asked)).astype(numpy.float32)
            lengths = numpy.sqrt(numpy.einsum("ij,ij->i", rows, rows)).clip(min=1)
            cosines += (numpy.einsum("ij,j->i", rows, asked) / lengths).tolist()
        return dict(zip(whole, cosines, strict=True))


def _closest(cosines: Cosines) -> list[int]:
    close = (id_ for id_, cosine in cosines.items() if cosine >= CLOSE_ENOUGH)
    return sorted(close, key=lambda id_: -cosines[id_])


def _only(cosines: Cosines, ids: list[int]) -> Cosines:
    return {id_: cosines[id_] for id_ in ids if id_ in cosines}
