"""Makes a question of what was typed, and notes each liberty that it takes."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from itertools import islice

from .. import clock
from ..model import EventKind
from ..store.database import Store
from ..store.view import View
from .dates import find_period
from .filters import Reach, reach_of
from .query import Query, Term, loose_terms, phrase_of, read_query, terms_of
from .question import Question
from .spelling import completions, corrections, words_holding
from .terms import MOST_TERMS, STOP_WORDS, any_of, is_unspaced

DATE_WEIGHT = 0.3  # of a date's own words, which may stand in a log or a file's name
PART_WEIGHT = 0.6
EDITS_READ = {True: 300, False: 5000}  # for `file:`, by whether the person is typing
MOST_REPAIRS = {True: 2, False: 6}
GUESSES_TRIED = 4
FEW_TERMS = 3


def ask(
    store: Store,
    view: View,
    text: str,
    typing: bool,
    facts: Callable[[int | None], str],
    roaming: bool,
    events: bool = True,
    thorough: bool = False,
    literal: bool = False,
) -> Question:
    """`facts` gives the condition on `facts f` for what may be found in a project, or in any.

    A `literal` one isn't corrected: it is also put to archives, whose words no index knows.
    """
    query, quick = read_query(text), typing and not thorough
    reach = reach_of(store, view, query.filters, roaming, EDITS_READ[quick])
    projects = reach.projects or []
    reach.facts.append(facts(projects[0] if len(projects) == 1 else None))
    if not events:
        reach.kinds -= {*EventKind}
    notes = [*reach.notes, *_unknown_filters(query, reach, typing)]
    loose = " ".join(query.loose)
    about = " ".join((*query.quoted, loose)).strip()
    question = Question(about, quick, reach, [], [*map(phrase_of, query.without)], notes=notes)
    if period := find_period(loose, clock.today(), lambda: _last_day(store, reach)):
        question.period, loose = period, loose.replace(period.said, " ", 1)
        notes.append(f"{period.said}: {period.meant}")
    question.terms = terms_of(loose.split(), query.quoted)
    if period:
        question.terms = [t for t in question.terms if t.exact or t.name not in STOP_WORDS]
    notes += [f"without {', '.join(query.without)}"] * bool(query.without)
    if typing and text[-1:].isalnum() and loose.split()[-1:] == [query.unfinished]:
        _complete(store, question, query.unfinished)
    if not literal:
        _repair(store, question)
    if period and question.terms:
        said = phrase_of(period.said).split()
        literal = " ".join(said[1:] if said[0] in STOP_WORDS else said)
        question.terms.append(Term((literal,), weight=DATE_WEIGHT))
    return question


def _unknown_filters(query: Query, reach: Reach, typing: bool) -> list[str]:
    """`kind:Deployment` may well be text. One that is still being typed is left aside."""
    unknown = [one for one in reach.not_understood if not typing or one.typed != query.unfinished]
    query.loose[:0] = [one.typed for one in unknown]
    nouns = {"since": "date", "until": "date"}
    return [
        f"{one.value} is no {nouns.get(one.name, one.name)}, so it is searched as text"
        for one in unknown
        if one.value
    ]


def _last_day(store: Store, reach: Reach) -> date:
    ids = ",".join(map(str, reach.projects or []))
    query = f"SELECT max(ended_at) FROM sessions WHERE {f'project_id IN ({ids})' if ids else 1}"
    (last,) = store.db.execute(query).fetchone()
    return clock.local(min(last or clock.now(), clock.now())).date()


def _complete(store: Store, question: Question, unfinished: str) -> None:
    for typed in loose_terms(unfinished)[-1:]:
        others = [term for term in question.terms if term.name != typed.name]
        if (others and len(typed.name) == 1) or is_unspaced([typed.name]):
            question.terms = others if typed.name.isascii() else question.terms
        elif typed.name not in question.exact and (guesses := _endings(store, question, typed)):
            # "the" may be on its way to "theme", but beside other words it says nothing itself.
            phrases = () if others and typed.name in STOP_WORDS else typed.phrases
            question.terms = [*others, Term(phrases, guesses)]


def _endings(store: Store, question: Question, term: Term) -> tuple[str, ...]:
    *before, start = term.name.split()
    condition = " AND ".join(question.reach.facts)
    endings = completions(store, start, condition)
    if before:  # each phrase costs the index a pass over its words, so only a few are tried
        endings = [*endings[:3], *(ending for ending in endings[3:] if ending.endswith("*"))]
        if len(glued := term.name.replace(" ", "")) > 3 and len(term.phrases) > 1:
            return (
                *(" ".join((*before, ending)) for ending in endings),
                *completions(store, glued, condition)[:3],
            )
    return tuple(" ".join((*before, ending)) for ending in endings)


def _repair(store: Store, question: Question) -> None:
    """Finds a stand-in for each term that nothing within reach holds."""
    exact = question.exact
    if exact and not _is_held(store, question, exact[:1]):
        question.terms = [replace(term, exact=False) for term in question.terms]
        quoted = " and ".join(f'"{phrase}"' for phrase in exact)
        question.notes.append(f"nothing holds {quoted}")
        if len(question.terms) == 1:
            question.terms = [replace(question.terms[0], exact=True)]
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
        return _is_held(store, question, term.spellings)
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
    # In a sentence, a word that the store lacks is most often just that, and the others make up.
    bold = len(question.terms) <= FEW_TERMS
    may_be_a_start = bold and len(term.name) > 2 and not question.typing
    endings = _endings(store, question, term) if may_be_a_start else ()
    if endings and _is_held(store, question, [*endings]):
        question.notes.append(f"words that start with {term.name}")
        return [replace(term, guesses=endings)]
    condition = " AND ".join(question.reach.facts)
    for guess in islice(corrections(store, term.name, condition, bold), GUESSES_TRIED):
        if guess not in STOP_WORDS and _is_held(store, question, [guess]):
            question.notes.append(f"{term.name} → {guess}")
            return [Term((guess,))]
    if len(parts) > 1:
        return [term, *_parts(store, question, parts)]
    if question.typing and _is_large(store):
        question.cut_short = True
    elif bold and (held := words_holding(store, term.name)) and _is_held(store, question, held):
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
        if _is_held(store, question, [run]):
            question.notes.append(f"{whole} → {run}")
            return [Term((run,))]
    telling = [part for part in dict.fromkeys(parts) if part not in STOP_WORDS and len(part) > 1]
    if not (telling and _is_held(store, question, telling)):
        return []
    question.notes.append(f"{whole}: its words apart")
    return [Term((part,), weight=PART_WEIGHT) for part in telling]


def _is_large(store: Store) -> bool:
    return bool(store.db.execute("SELECT 1 FROM words LIMIT 1 OFFSET 20000").fetchone())


def _is_held(store: Store, question: Question, phrases: list[str]) -> bool:
    """Whether anything within reach holds one. So no word from beyond it is ever suggested."""
    in_events = "SELECT 1 FROM event_index WHERE event_index MATCH ? LIMIT 1"
    in_facts = f"""SELECT 1 FROM fact_index CROSS JOIN facts f ON f.id = docid
        WHERE fact_index MATCH ? AND {question.fact_condition} LIMIT 1"""
    expression = question.narrowed(any_of(phrases, fts5=True))
    return bool(
        store.db.execute(in_facts, (any_of(phrases),)).fetchone()
        or (question.reach.has_events and store.db.execute(in_events, (expression,)).fetchone())
    )
