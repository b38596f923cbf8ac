"""Adds closeness in meaning to the lexical scores, by weighted sum."""

from collections.abc import Callable

from ...store.database import Store
from ..question import Question
from .files import SemanticError, fingerprint_of
from .nearest import Cosines, Nearness

# Of a cosine, beside a lexical score whose best is 1.
FACT_WEIGHT = 4.0
EVENT_WEIGHT = 0.8
MEANING = "by meaning"  # its name in "why this matched"
Scores = dict[int, float]


def events_with_meaning(store: Store, question: Question, scores: Scores) -> Scores:
    cosines = _cosines(store, question, scores, Nearness.of_events)
    added = _weighted(scores, cosines, EVENT_WEIGHT)
    return {id_: scores.get(id_, 0) + more for id_, more in added.items()} or scores


def facts_with_meaning(store: Store, question: Question, scores: Scores) -> Scores:
    cosines = _cosines(store, question, scores, Nearness.of_facts)
    added = _weighted(scores, cosines, FACT_WEIGHT)
    for id_, more in added.items():
        own = question.shares.get(id_, {}) if id_ in scores else {}
        scale = scores.get(id_, 0) / (sum(own.values()) or 1)
        question.shares[id_] = {word: share * scale for word, share in own.items()}
        if more:
            question.shares[id_][MEANING] = more
    return {id_: scores.get(id_, 0) + more for id_, more in added.items()} or scores


def _cosines(
    store: Store,
    question: Question,
    scores: Scores,
    measure: Callable[[Nearness, list[int]], Cosines],
) -> Cosines:
    """None while it is off or broken, and none for a keystroke."""
    if (fingerprint := fingerprint_of(store.home)) is None:
        return {}
    if question.typing:
        question.cut_short = True  # so that the app offers the thorough search
        return {}
    try:
        matched = sorted(scores, key=lambda id_: -scores[id_])
        return measure(Nearness(store, question, fingerprint), matched)
    except SemanticError:
        note = "by words alone, as the semantic model can't run: see `memtui doctor`"
        question.notes += [note] * (note not in question.notes)
        return {}


def _weighted(scores: Scores, cosines: Cosines, weight: float) -> Scores:
    """A match without a vector, such as a log, is taken to be as close as the usual match."""
    if not cosines:
        return {}
    known = sorted([cosines[id_] for id_ in scores if id_ in cosines] or cosines.values())
    usual = known[len(known) // 2]
    return {id_: weight * max(cosines.get(id_, usual), 0) for id_ in (*scores, *cosines)}
