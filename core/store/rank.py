"""The one ranking of facts, over FTS4 with sqlite-fts4."""

import sqlite3
import struct

from sqlite_fts4 import decode_matchinfo, rank_bm25, rank_score

from ..text.terms import INDEXED_FACTS, any_of
from ..trust import standing, trust

STANDING_WEIGHT = 0.3
SCOPE_BONUS = 0.05  # what holds for the project says more than what holds anywhere
CANDIDATES = 200


def phrase_scores(
    db: sqlite3.Connection, phrases: list[str], condition: str
) -> dict[int, list[float]]:
    """Returns each phrase's score for the matching facts that meet a condition on `facts f`."""
    if not phrases:
        return {}
    rows = db.execute(
        f"SELECT f.id, matchinfo(fact_index, 'nalx') FROM {INDEXED_FACTS}"
        f" WHERE fact_index MATCH ? AND {condition}",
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
    db: sqlite3.Connection, phrases: list[str], condition: str, limit: int
) -> list[tuple[int, float]]:
    """Returns the best matches that meet a condition on `facts f`: ids, and scores up to 1."""
    found = phrase_scores(db, phrases, condition)
    totals = sorted(((sum(scores), fact_id) for fact_id, scores in found.items()), reverse=True)
    return [(fact_id, total / totals[0][0]) for total, fact_id in totals[:limit]]


def rank_boosts(
    db: sqlite3.Connection, ids: list[int], now: float, half_life_days: float
) -> dict[int, dict[str, float]]:
    """Returns what each fact's score gains whatever the query, by reason."""
    rows = db.execute(
        "SELECT id, confidence, authority, confirmed_at, pinned, times_cited, scope FROM fact_view"
        f" WHERE id IN ({','.join(map(str, ids))})"
    )
    found = {}
    for fact_id, confidence, authority, confirmed_at, pinned, cited, scope in rows:
        trusted = trust(confidence, authority, (now - confirmed_at) / 86400, half_life_days)
        found[fact_id] = {
            "trust": STANDING_WEIGHT * standing(trusted, False, 0),
            "pin": STANDING_WEIGHT * standing(0, pinned, 0),
            "citations": STANDING_WEIGHT * standing(0, False, cited),
            "scope": SCOPE_BONUS if scope == "project" else 0.0,
        }
    return found


def rank_facts(
    db: sqlite3.Connection,
    phrases: list[str],
    condition: str,
    now: float,
    half_life_days: float,
    limit: int,
    bonuses: dict[int, float] | None = None,
) -> list[int]:
    """Returns ids, best first: by match, then by what `lifts` them and the caller's bonus."""
    scores = dict(matching_facts(db, phrases, condition, max(limit, CANDIDATES)))
    for fact_id, lift in rank_boosts(db, [*scores], now, half_life_days).items():
        scores[fact_id] += sum(lift.values()) + (bonuses or {}).get(fact_id, 0)
    return sorted(scores, key=lambda fact_id: (-scores[fact_id], -fact_id))[:limit]
