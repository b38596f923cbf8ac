"""Makes a question of what was typed, and notes each liberty that it takes."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from .. import clock
from ..model import EventKind
from ..store.database import Store
from ..store.index_labels import KIND, PROJECT, any_label
from ..store.view import View
from ..text.dates import Period, find_period
from ..text.terms import STOP_WORDS, any_of, is_unspaced
from .filters import Reach, reach_of
from .query import Query, Term, loose_terms, phrase_of, read_query, terms_of
from .question import Question
from .repair import is_held, repair
from .spelling import completions, continuations

DATE_WEIGHT = 0.3  # of a date's own words, which may stand in a log or a file's name
MOST_FLAGS, COMMANDS_READ = 3, 20
EDITS_READ = {True: 200, False: 5000}  # for `file:`, by whether the person is typing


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
    _keep_flags(store, query, reach)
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
        repair(store, question)
    if period:
        _add_own_words(store, question, period)
    return question


def _keep_flags(store: Store, query: Query, reach: Reach) -> None:
    """`go test -race` excludes nothing, if such a command was run."""
    beside = [phrase for word in query.loose[:1] if (phrase := phrase_of(word))]
    for word in [word for word in query.without if word.isalnum() and beside][:MOST_FLAGS]:
        both = [any_of(phrases, fts5=True) for phrases in (beside, [phrase_of(word)])]
        labels = any_label(KIND, [EventKind.COMMAND]) + any_label(PROJECT, reach.projects or [])
        rows = store.db.execute(
            f"""SELECT text FROM event_index CROSS JOIN events e ON e.id = event_index.rowid
            WHERE event_index MATCH ? ORDER BY event_index.rowid DESC LIMIT {COMMANDS_READ}""",
            (" AND ".join((*both, *labels)),),
        ).fetchall()
        if any(f"-{word}" in text.split() for (text,) in rows):
            query.without.remove(word)
            query.loose.insert(0, word)


def _add_own_words(store: Store, question: Question, period: Period) -> None:
    """`2024-11-05` may be a version, and `today` a function."""
    literal = phrase_of(period.said).split()
    literal = literal[literal[0] in STOP_WORDS :]
    worth_seeking = bool(question.terms) if len(literal) == 1 else "".join(literal).isdigit()
    if worth_seeking and is_held(store, question, [phrase := " ".join(literal)]):
        question.terms.append(Term((phrase,), weight=DATE_WEIGHT))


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
        if is_unspaced([typed.name]) or typed.name in question.exact:
            return
        if others and len(typed.name) == 1:  # a letter could become anything
            question.terms = others
        elif " " in typed.name:
            question.terms = [*others, _continued(store, question, typed)]
        elif guesses := _endings(store, question, typed.name):
            # "the" may be on its way to "theme", but beside other words it says nothing itself.
            phrases = () if others and typed.name in STOP_WORDS else typed.phrases
            question.terms = [*others, Term(phrases, guesses)]


def _endings(store: Store, question: Question, start: str) -> tuple[str, ...]:
    return tuple(completions(store, start, " AND ".join(question.reach.facts)))


def _continued(store: Store, question: Question, term: Term) -> Term:
    """Completes `src/ma` or `max_ret`. A phrase that is nowhere is slow to seek, so few are."""
    head, _, start = term.name.rpartition(" ")
    endings = continuations(store, question.narrowed(any_of([head], fts5=True)), head, start)
    if endings and start not in endings and len(start) < 3:
        return Term((), tuple(f"{head} {ending}" for ending in endings))
    if not endings and len(start) > 1:
        likely = _endings(store, question, start)
        endings = [*likely[:2], *(ending for ending in likely[2:] if ending.endswith("*"))]
    guesses = [f"{head} {ending}" for ending in endings if ending != start]
    if len(term.phrases) > 1:  # it may be written as one word
        guesses += _endings(store, question, term.name.replace(" ", ""))[:3]
    return replace(term, guesses=tuple(guesses))
