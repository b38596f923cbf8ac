"""Finds what was meant by a term that matches nothing, and notes it for the person."""

from dataclasses import replace
from itertools import islice

from ..store.database import Store
from ..text.terms import MOST_TERMS, STOP_WORDS, any_of, is_unspaced
from .query import Term
from .question import Question
from .spelling import completions, corrections, words_holding

PART_WEIGHT = 0.6
MOST_REPAIRS = {True: 2, False: 6}  # by whether the person is typing
GUESSES_TRIED = 4
FEW_TERMS = 3
LARGE_VOCABULARY = 20_000


def repair(store: Store, question: Question) -> None:
    """Finds a stand-in for each term that nothing within reach holds."""
    if (exact := question.exact) and not is_held(store, question, exact[:1]):
        question.notes.append("nothing holds " + " and ".join(f'"{phrase}"' for phrase in exact))
        if len(question.terms) > 1:  # the rest of the query may still find something
            question.terms = [replace(term, exact=False) for term in question.terms]
        return
    terms: list[Term] = []
    repairs = MOST_REPAIRS[question.typing]
    for term in question.terms:
        if term.exact or not repairs or _is_known(store, question, term):
            terms.append(term)
        else:
            terms += _stand_ins(store, question, term) or [term]
            repairs -= 1
    question.terms = terms[:MOST_TERMS]


def _is_known(store: Store, question: Question, term: Term) -> bool:
    """A word that stands anywhere in the store is spelt as it was meant."""
    if not term.phrases or is_unspaced([term.name]):
        return True
    if " " in term.name:
        return is_held(store, question, term.spellings)
    return bool(term.guesses) or any(
        store.db.execute(
            f"SELECT 1 FROM {index} WHERE {index} MATCH ? LIMIT 1",
            (any_of(term.spellings, fts5=index == "event_index"),),
        ).fetchone()
        for index in ("event_index", "fact_index")
    )


def _stand_ins(store: Store, question: Question, term: Term) -> list[Term]:
    parts = max((phrase.split() for phrase in term.phrases), key=len)
    if " " in term.name:
        return [term, *_parts(store, question, parts)]
    condition = " AND ".join(question.reach.facts)
    # In a sentence, a word that the store lacks is most often just that, and the others make up.
    bold = len(question.terms) <= FEW_TERMS
    may_be_a_start = bold and len(term.name) > 2 and not question.typing
    endings = tuple(completions(store, term.name, condition)) if may_be_a_start else ()
    if endings and is_held(store, question, [*endings]):
        question.notes.append(f"words that start with {term.name}")
        return [replace(term, guesses=endings)]
    for guess in islice(corrections(store, term.name, condition, bold), GUESSES_TRIED):
        if guess not in STOP_WORDS and is_held(store, question, [guess]):
            question.notes.append(f"{term.name} → {guess}")
            return [Term((guess,))]
    if len(parts) > 1:
        return [term, *_parts(store, question, parts)]
    if question.typing and _is_large(store):
        question.cut_short = True
    elif bold and (held := words_holding(store, term.name)) and is_held(store, question, held):
        question.notes.append(f"words that hold {term.name}")
        return [replace(term, guesses=tuple(held))]
    return []


def _parts(store: Store, question: Question, parts: list[str]) -> list[Term]:
    """`/home/me/src/main.py:42` is nowhere, but `src/main.py` may be."""
    whole = " ".join(parts)
    runs = [
        " ".join(parts[start : start + length])
        for length in range(len(parts) - 1, 1, -1)
        for start in range(len(parts) - length, -1, -1)
    ]
    for run in runs[: 3 if question.typing else 30]:
        if is_held(store, question, [run]):
            question.notes.append(f"{whole} → {run}")
            return [Term((run,))]
    telling = [part for part in dict.fromkeys(parts) if part not in STOP_WORDS and len(part) > 1]
    if not (telling and is_held(store, question, telling)):
        return []
    question.notes.append(f"{whole}: its words apart")
    return [Term((part,), weight=PART_WEIGHT) for part in telling]


def _is_large(store: Store) -> bool:
    query = f"SELECT 1 FROM words LIMIT 1 OFFSET {LARGE_VOCABULARY}"
    return bool(store.db.execute(query).fetchone())


def is_held(store: Store, question: Question, phrases: list[str]) -> bool:
    """Whether anything within reach holds one. So no word from beyond it is ever suggested."""
    in_events = "SELECT 1 FROM event_index WHERE event_index MATCH ? LIMIT 1"
    in_facts = f"""SELECT 1 FROM fact_index CROSS JOIN facts f ON f.id = docid
        WHERE fact_index MATCH ? AND {question.fact_condition} LIMIT 1"""
    expression = question.narrowed(any_of(phrases, fts5=True))
    return bool(
        store.db.execute(in_facts, (any_of(phrases),)).fetchone()
        or (question.reach.has_events and store.db.execute(in_events, (expression,)).fetchone())
    )
