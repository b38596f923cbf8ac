"""The one place where each kind of candidate has its score: id -> score, with a best of 1.

Another signal joins here by weighted sum. What it adds must meet the question's conditions.
"""

from ..store.database import Store
from ..store.rank import CANDIDATES
from .context import scores_in_context
from .question import Question
from .semantic.fusion import events_with_meaning, facts_with_meaning
from .why import term_shares

Scores = dict[int, float]
SPARE_FACTS = 12  # that a bonus may lift past the others


def event_scores(store: Store, question: Question, limit: int) -> Scores:
    if not question.reach.has_events:
        return {}
    by_words = scaled(scores_in_context(store, question, limit))
    return scaled(events_with_meaning(store, question, by_words))


def fact_scores(store: Store, question: Question, limit: int) -> Scores:
    """By their words and meaning. Trust, scope and paths lift them afterwards."""
    question.shares = term_shares(store, question)
    totals = sorted(
        ((sum(own.values()), id_) for id_, own in question.shares.items()), reverse=True
    )
    most = limit + SPARE_FACTS if question.typing else max(limit, CANDIDATES)
    by_words = scaled({id_: total for total, id_ in totals[:most]})
    return scaled(facts_with_meaning(store, question, by_words))


def scaled(scores: Scores) -> Scores:
    best = max(scores.values(), default=0) or 1
    return {id_: score / best for id_, score in scores.items()}
