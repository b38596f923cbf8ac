"""Scores facts by their words, over FTS4 with sqlite-fts4."""

import sqlite3
import struct

from sqlite_fts4 import decode_matchinfo, rank_bm25, rank_score

from ..text.terms import FACT_INDEX, WITH_FACTS, any_of


def phrase_scores(
    db: sqlite3.Connection, phrases: list[str], condition: str, index: str = FACT_INDEX
) -> dict[int, list[float]]:
    """Returns each phrase's score for the matching facts that meet a condition on `facts f`."""
    if not phrases:
        return {}
    rows = db.execute(
        f"SELECT f.id, matchinfo({index}, 'nalx') FROM {index} {WITH_FACTS}"
        f" WHERE {index} MATCH ? AND {condition}",
        (any_of(phrases),),
    )
    known: dict[tuple[int, ...], float] = {}  # sqlite-fts4 is slow, and many rows count alike
    alike: dict[bytes, list[float]] = {}
    found: dict[int, list[float]] = {}
    for fact_id, match in rows:
        if (scores := alike.get(match)) is None:
            counts = decode_matchinfo(match)
            scores = alike[match] = [0.0] * len(phrases)
            for place, hits in enumerate(counts[3::3]):
                if hits:
                    alone = counts[:3] + counts[3 * place + 3 : 3 * place + 6]
                    scores[place] = known.get(alone) or known.setdefault(alone, _score(alone))
        if sum(scores) > sum(found.get(fact_id, ())):  # the best of its wordings
            found[fact_id] = scores
    return found


def _score(counts: tuple[int, ...]) -> float:
    """BM25 gives a term in half the rows no weight, which in a young store is most terms."""
    bm25 = rank_bm25(struct.pack("8I", 1, 1, *counts))
    return float(-bm25 - rank_score(struct.pack("5I", 1, 1, *counts[3:])))


def matching_facts(
    db: sqlite3.Connection, phrases: list[str], condition: str, limit: int, index: str = FACT_INDEX
) -> list[tuple[int, float]]:
    """Returns the best matches that meet a condition on `facts f`: ids, and scores up to 1."""
    found = phrase_scores(db, phrases, condition, index)
    totals = sorted(((sum(scores), fact_id) for fact_id, scores in found.items()), reverse=True)
    return [(fact_id, total / totals[0][0]) for total, fact_id in totals[:limit]]
