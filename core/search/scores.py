"""The one place where each kind of candidate has its score: id -> score, with a best of 1.

Another signal joins here by weighted sum. What it adds must meet the question's conditions.
"""

from ..store.database import Store
from .question import Question
from .rank import CANDIDATES, matching_facts
from .terms import any_of

Scores = dict[int, float]


def event_scores(store: Store, question: Question, limit: int) -> Scores:
    rows = store.db.execute(
        f"""SELECT e.id, -bm25(event_index)
            * CASE WHEN kind IN ('prompt', 'reply') THEN 1.25 ELSE 1 END FROM event_index
        CROSS JOIN events e ON e.id = event_index.rowid
        CROSS JOIN sessions s ON s.id = e.session_id
        WHERE event_index MATCH ? AND {question.event_condition}
        ORDER BY 2 DESC, e.at DESC LIMIT ?""",
        (any_of(question.phrases, fts5=True), limit),
    )
    return scaled(dict(rows.fetchall()))


def fact_scores(store: Store, question: Question, limit: int) -> Scores:
    """By their words alone. Trust, scope and paths lift them afterwards."""
    most = max(limit, CANDIDATES)
    return dict(matching_facts(store.db, question.phrases, question.fact_condition, most))


def scaled(scores: Scores) -> Scores:
    best = max(scores.values(), default=0) or 1
    return {id_: score / best for id_, score in scores.items()}
