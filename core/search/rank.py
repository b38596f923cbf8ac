"""The one ranking of facts, over FTS4 with sqlite-fts4."""

import sqlite3

from sqlite_fts4 import rank_bm25, rank_score

from ..trust import trust
from .terms import any_of

TRUST_BONUS = 0.3
PIN_BONUS = 0.1
CANDIDATES = 200


def matching_facts(
    db: sqlite3.Connection, phrases: list[str], condition: str, limit: int
) -> list[tuple[int, float]]:
    """Ids of the facts that meet a condition on `facts f`, and how well they match: 0 to 1."""
    if not phrases:
        return []
    rows = db.execute(
        "SELECT docid, matchinfo(fact_index, 'pcnalx'), matchinfo(fact_index, 'pcx')"
        " FROM fact_index CROSS JOIN facts f ON f.id = docid"
        f" WHERE fact_index MATCH ? AND {condition}",
        (any_of(phrases),),
    )
    # BM25 gives a term in half the rows no weight, which in a young store is most terms.
    scores = [(row[0], -rank_bm25(row[1]) - rank_score(row[2])) for row in rows]
    scores.sort(key=lambda pair: (-pair[1], -pair[0]))
    return [(fact_id, score / scores[0][1]) for fact_id, score in scores[:limit]]


def rank_facts(
    db: sqlite3.Connection,
    phrases: list[str],
    condition: str,
    now: float,
    half_life_days: float,
    limit: int,
) -> list[int]:
    """Ids, best first: by match, then lifted by trust and by a pin."""
    scores = dict(matching_facts(db, phrases, condition, max(limit, CANDIDATES)))
    rows = db.execute(
        "SELECT id, confidence, authority, confirmed_at, pinned FROM fact_view"
        f" WHERE id IN ({','.join(map(str, scores))})"
    )
    for fact_id, confidence, authority, confirmed_at, pinned in rows:
        trusted = trust(confidence, authority, (now - confirmed_at) / 86400, half_life_days)
        scores[fact_id] += TRUST_BONUS * trusted + PIN_BONUS * pinned
    return sorted(scores, key=lambda fact_id: (-scores[fact_id], -fact_id))[:limit]


def told_in(project_id: int | None) -> str:
    """The condition for facts that an agent may be told in a project, or in any (None)."""
    if project_id is None:
        return "f.status = 'current'"
    overridden = " OR ".join(
        f"""EXISTS (SELECT 1 FROM conflicts c JOIN facts local ON local.id = c.{other}
            WHERE c.{this} = f.id AND c.state = 'override' AND local.status = 'current'
            AND local.project_id = {project_id:d})"""
        for this, other in (("fact_a", "fact_b"), ("fact_b", "fact_a"))
    )
    return f"""f.status = 'current' AND CASE f.scope WHEN 'global' THEN NOT ({overridden})
        ELSE f.project_id = {project_id:d} END"""
