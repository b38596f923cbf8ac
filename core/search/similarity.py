"""Adds closeness in meaning to the scores that words gave. The work is bounded at any size."""

import json
from collections.abc import Callable
from itertools import islice

from ..semantic.files import SemanticError, model_fingerprint
from ..semantic.vectors import EVENTS, FACTS, VectorTable, model_in, texts_of
from ..store.database import Store
from .plan import Plan, Scores

CLOSE_ENOUGH = 0.2  # to be found without a word in common
MOST_FOUND = 50
EMBEDDED_ON_THE_SPOT = 32  # for what has no vector yet, or no longer
CHUNK = 2000
# Of a cosine, beside a lexical score whose best is 1.
FACT_WEIGHT = 4.0
EVENT_WEIGHT = 0.8
MEANING = "by meaning"  # its name in "why this matched"

Cosines = dict[int, float]
Measure = Callable[["Similarity", list[int]], Cosines]


class Similarity:
    """Measures how close facts and turns are to a query, as cosines."""

    def __init__(self, store: Store, plan: Plan, fingerprint: int) -> None:
        self.store = store
        self.plan = plan
        self.fingerprint = fingerprint
        self.model = model_in(store.home, fingerprint)
        self.asked = self.model.embed(plan.text)

    def of_facts(self, matched: list[int]) -> Cosines:
        """Measures the facts that matched by their words (best first), and the closest others."""
        # A merged duplicate is found as the fact that was kept.
        rows = self.store.db.execute(
            f"""SELECT f.id, vector FROM facts f
            LEFT JOIN fact_vectors v ON v.id = f.id AND v.model = {self.fingerprint:d}
            WHERE (f.superseded_by IS NULL OR f.valid_to IS NOT NULL)
                AND {self.plan.fact_condition} ORDER BY f.id DESC"""
        ).fetchall()
        vectors = {id_: vector for id_, vector in rows if vector}
        vectors |= self._on_the_spot(FACTS, [*matched, *(row[0] for row in rows)], vectors)
        cosines = self._cosines(vectors)
        return _only(cosines, [*matched, *_closest(cosines)[:MOST_FOUND]])

    def of_events(self, matched: list[int]) -> Cosines:
        """Does the same for turns. With a quoted or excluded word, it adds no others."""
        query = f"SELECT id, vector FROM event_vectors WHERE model = {self.fingerprint:d}"
        strict = bool(self.plan.exact or self.plan.without)
        if strict:
            query += f" AND id IN ({','.join(map(str, matched))})"
        vectors = dict(self.store.db.execute(query).fetchall())
        vectors |= self._on_the_spot(EVENTS, matched, vectors)
        cosines = self._cosines(vectors)
        return _only(cosines, matched if strict else matched + self._in_bounds(_closest(cosines)))

    def _on_the_spot(
        self, table: VectorTable, ids: list[int], held: dict[int, bytes]
    ) -> dict[int, bytes]:
        """Embeds a few that have no vector. They aren't stored: a search never waits to write."""
        missing = [id_ for id_ in dict.fromkeys(ids) if id_ not in held]
        texts = texts_of(self.store, table, missing[: 10 * EMBEDDED_ON_THE_SPOT]).items()
        return {id_: self.model.embed(text) for id_, text in islice(texts, EMBEDDED_ON_THE_SPOT)}

    def _in_bounds(self, ids: list[int]) -> list[int]:
        """Returns the first that meet the filters. Reading an event costs more than its cosine."""
        query = f"""SELECT e.id FROM json_each(?) given CROSS JOIN events e ON e.id = given.value
            CROSS JOIN sessions s ON s.id = e.session_id
            WHERE {self.plan.event_condition} LIMIT {MOST_FOUND}"""
        return self.store.column(query, (json.dumps(ids),))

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


def events_with_meaning(store: Store, plan: Plan, scores: Scores) -> Scores:
    """Returns the scores with closeness added, and with the closest other turns."""
    added = _closeness(store, plan, scores, Similarity.of_events, EVENT_WEIGHT)
    return {id_: scores.get(id_, 0) + more for id_, more in added.items()} or scores


def facts_with_meaning(store: Store, plan: Plan, scores: Scores) -> Scores:
    """Does the same for facts, and adds meaning to their shares in the plan."""
    added = _closeness(store, plan, scores, Similarity.of_facts, FACT_WEIGHT)
    for id_, more in added.items():
        own = plan.shares.get(id_, {}) if id_ in scores else {}
        scale = scores.get(id_, 0) / (sum(own.values()) or 1)
        plan.shares[id_] = {word: share * scale for word, share in own.items()}
        if more:
            plan.shares[id_][MEANING] = more
    return {id_: scores.get(id_, 0) + more for id_, more in added.items()} or scores


def _closeness(store: Store, plan: Plan, scores: Scores, measure: Measure, weight: float) -> Scores:
    """Returns what meaning adds: nothing while the model is off or broken, or for a keystroke."""
    if (fingerprint := model_fingerprint(store.home)) is None:
        return {}
    if plan.quick:
        plan.cut_short = True  # so that the app offers the thorough search
        return {}
    try:
        matched = sorted(scores, key=lambda id_: -scores[id_])
        cosines = measure(Similarity(store, plan, fingerprint), matched)
    except SemanticError:
        note = "by words alone, as the semantic model can't run: see `memtui doctor`"
        if note not in plan.notes:
            plan.notes.append(note)
        return {}
    if not cosines:
        return {}
    # A match with no vector counts as close as the usual match.
    known = sorted([cosines[id_] for id_ in scores if id_ in cosines] or cosines.values())
    usual = known[len(known) // 2]
    return {id_: weight * max(cosines.get(id_, usual), 0) for id_ in (*scores, *cosines)}
