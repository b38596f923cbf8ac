"""The one ranking of facts, over FTS4 with sqlite-fts4."""

import sqlite3

from sqlite_fts4 import rank_bm25, rank_score

from ..trust import standing, trust
from .terms import INDEXED_FACTS, any_of

STANDING_WEIGHT = 0.3
CANDIDATES = 200


def matching_facts(
    db: sqlite3.Connection, phrases: list[str], condition: str, limit: int
) -> list[tuple[int, float]]:
    """Ids of the facts that meet a condition on `facts f`, and how well they match: 0 to 1."""
    if not phrases:
        return []
    rows = db.execute(
        "SELECT f.id, matchinfo(fact_index, 'pcnalx'), matchinfo(fact_index, 'pcx')"
        f" FROM {INDEXED_FACTS} WHERE fact_index MATCH ? AND {condition}",
        (any_of(phrases),),
    )
    # BM25 gives a term in half the rows no weight, which in a young store is most terms.
    wordings = sorted((row[0], -rank_bm25(row[1]) - rank_score(row[2])) for row in rows)
    scores = sorted(
        dict(wordings).items(), key=lambda pair: (-pair[1], -pair[0])
    )  # each one's best
    return [(fact_id, score / scores[0][1]) for fact_id, score in scores[:limit]]


def rank_facts(
    db: sqlite3.Connection,
    phrases: list[str],
    condition: str,
    now: float,
    half_life_days: float,
    limit: int,
    bonuses: dict[int, float] | None = None,
) -> list[int]:
    """Ids, best first: by match, then lifted by trust, a pin, citations and the caller's bonus."""
    scores = dict(matching_facts(db, phrases, condition, max(limit, CANDIDATES)))
    return lifted(db, scores, now, half_life_days, bonuses)[:limit]


def lifted(
    db: sqlite3.Connection,
    scores: dict[int, float],
    now: float,
    half_life_days: float,
    bonuses: dict[int, float] | None = None,
) -> list[int]:
    rows = db.execute(
        "SELECT id, confidence, authority, confirmed_at, pinned, times_cited FROM fact_view"
        f" WHERE id IN ({','.join(map(str, scores))})"
    )
    for fact_id, confidence, authority, confirmed_at, pinned, cited in rows:
        trusted = trust(confidence, authority, (now - confirmed_at) / 86400, half_life_days)
        scores[fact_id] += STANDING_WEIGHT * standing(trusted, pinned, cited)
        scores[fact_id] += (bonuses or {}).get(fact_id, 0)
    return sorted(scores, key=lambda fact_id: (-scores[fact_id], -fact_id))
