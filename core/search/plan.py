"""Turns a query into a plan for searching: its dates read, its words completed and corrected.

Each guess that is made on the way adds a note for the person.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice

from .. import clock
from ..model import EventKind
from ..store.database import Store
from ..store.indexes import KIND, PROJECT, any_label
from ..store.view import View
from ..text.dates import Period, find_period
from ..text.display import printable
from ..text.terms import (
    FACT_INDEX,
    LISTED_INDEX,
    MOST_TERMS,
    STOP_WORDS,
    any_of,
    is_unspaced,
    words,
)
from .filters import Bounds, bounds_of
from .query import Query, Term, loose_terms, parse_query, phrase_of, terms_of
from .spelling import completions, continuations, corrections, newest_events, words_holding

DATE_WEIGHT = 0.3  # of a date's own words, which may stand in a log or a file's name
PART_WEIGHT = 0.6  # of each word of a phrase that is nowhere as a whole
MOST_FLAGS, COMMANDS_READ = 3, 20
GUESSES_TRIED = 4
FEW_TERMS = 3
LARGE_VOCABULARY = 20_000
_IN_EVENTS = "SELECT 1 FROM event_index WHERE event_index MATCH ? LIMIT 1"

Scores = dict[int, float]  # by the id of a fact or an event


@dataclass(frozen=True)
class Budget:
    """The most that one search reads, however large the store is."""

    events: int = 16_000  # for all the terms together
    together: int = 500  # events for each set of terms
    paired_terms: int = 5
    reread: int = 100  # the best events, whose text and neighbours are read too
    facts: int = 4000  # for all the terms together
    scanned: int = 200_000  # events, for symbols that no index holds
    edits: int = 5000  # for `file:`
    corrections: int = 6  # terms
    runs: int = 30  # shorter runs of a phrase that is nowhere


QUICK = Budget(  # for a keystroke
    events=240,
    together=40,
    paired_terms=0,
    reread=10,
    facts=120,
    scanned=3000,
    edits=200,
    corrections=2,
    runs=3,
)


@dataclass
class Plan:
    """What to look for and where. Ranking adds its notes and the facts' shares."""

    text: str  # what it is about, without filters and exclusions
    quick: bool  # an answer is owed before the next keystroke
    budget: Budget
    bounds: Bounds
    terms: list[Term]
    without: list[str]
    indexes: tuple[str, ...]  # of facts
    period: Period | None = None  # what was said then ranks higher
    notes: list[str] = field(default_factory=list)  # how it was read, for the person
    cut_short: bool = False  # there were more matches than were ranked
    shares: dict[int, dict[str, float]] = field(default_factory=dict)  # by fact, then by word

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.bounds.filtered)

    @property
    def symbols(self) -> str:
        """The query, if it is only something that no index holds, such as `=>`."""
        return "" if self.terms or self.period else self.text

    @property
    def phrases(self) -> list[str]:
        if self.symbols:
            return [self.symbols]
        return [*dict.fromkeys(phrase for term in self.terms for phrase in term.spellings)]

    @property
    def exact(self) -> list[str]:
        return [term.name for term in self.terms if term.exact]

    @property
    def event_condition(self) -> str:
        """SQL on `events e` and `sessions s`: the view and the filters."""
        return " AND ".join((*self.bounds.of_sessions, *self.bounds.events)) or "1"

    @property
    def period_condition(self) -> str:
        """SQL on the column `at`: the period that the query names."""
        period = self.period
        return f"at >= {period.start!r} AND at < {period.end!r}" if period else "1"

    @property
    def fact_condition(self) -> str:
        """SQL on `facts f`: the view, the filters, the exclusions and the quoted phrases."""
        each = (f"SELECT docid FROM {index} WHERE {index} MATCH '{{0}}'" for index in self.indexes)
        holding = f"({' UNION ALL '.join(each)})"
        wanted = [f"+f.id IN {holding.format(any_of([phrase]))}" for phrase in self.exact]
        unwanted = [f"f.id NOT IN {holding.format(any_of(self.without))}"] if self.without else []
        return " AND ".join((*self.bounds.facts, *wanted, *unwanted)) or "1"

    def match_expression(self, *expressions: str) -> str:
        """Returns an FTS5 expression for the events within the bounds that hold all of these."""
        quoted = [any_of([phrase], fts5=True) for phrase in self.exact]
        parts = dict.fromkeys((*expressions, *quoted, *self.bounds.labels))
        wanted = " AND ".join(f"({part})" for part in parts)
        unwanted = any_of([*self.without, *self.bounds.unwanted], fts5=True)
        return f"({wanted}) NOT ({unwanted})" if wanted and unwanted else wanted

    def allows(self, text: str) -> bool:
        """Whether a text holds each quoted phrase exactly, and no excluded one."""
        if not (self.exact or self.without):
            return True
        held = f" {' '.join(words(text))} "

        def holds(phrase: str) -> bool:
            return (f" {phrase} " if phrase.isascii() else f" {phrase}") in held

        return all(map(holds, self.exact)) and not any(map(holds, self.without))


def make_plan(
    store: Store,
    view: View,
    text: str,
    typing: bool,
    facts: Callable[[int | None], str],
    roaming: bool,
    thorough: bool = False,
    events: bool = True,
    literal: bool = False,
    listed: bool = False,
) -> Plan:
    """Plans the search for a query.

    `facts` gives the condition on `facts f` for what may be found in a project, or in any. A
    `literal` query isn't corrected, since it is also put to archives, whose words no index knows.
    Only with `listed` do the lines of followed files count, as hits or as words that exist.
    """
    text = printable(text)
    query, quick = parse_query(text), typing and not thorough
    budget = QUICK if quick else Budget()
    bounds = bounds_of(store, view, query.filters, roaming, budget.edits)
    projects = bounds.projects or []
    _keep_flags(store, query, bounds)
    bounds.facts.append(facts(projects[0] if len(projects) == 1 else None))
    if not events:
        bounds.kinds -= {*EventKind}
    notes = [*bounds.notes, *_unknown_filters(query, bounds, typing)]
    loose = " ".join(query.loose)
    about = " ".join((*query.quoted, loose)).strip()
    without = [phrase_of(text) for text in query.without]
    indexes = (FACT_INDEX, LISTED_INDEX) if listed else (FACT_INDEX,)
    if not listed:
        bounds.facts.append("NOT f.listed")
    plan = Plan(about, quick, budget, bounds, [], without, indexes, notes=notes)
    if period := find_period(loose, clock.today(), lambda: _last_day(store, bounds)):
        plan.period, loose = period, loose.replace(period.said, " ", 1)
        notes.append(f"{period.said}: {period.meant}")
    plan.terms = terms_of(loose.split(), query.quoted)
    if period:
        plan.terms = [t for t in plan.terms if t.exact or t.name not in STOP_WORDS]
    if query.without:
        notes.append(f"without {', '.join(query.without)}")
    if typing and text[-1:].isalnum() and loose.split()[-1:] == [query.unfinished]:
        _complete(store, plan, query.unfinished)
    if not literal:
        _correct_terms(store, plan)
    if period:
        _add_date_as_text(store, plan, period)
    return plan


def _keep_flags(store: Store, query: Query, bounds: Bounds) -> None:
    """Turns an exclusion back into a word if a command ran with it, as in `go test -race`."""
    beside = [phrase for word in query.loose[:1] if (phrase := phrase_of(word))]
    for word in [word for word in query.without if word.isalnum() and beside][:MOST_FLAGS]:
        both = [any_of(phrases, fts5=True) for phrases in (beside, [phrase_of(word)])]
        labels = any_label(KIND, [EventKind.COMMAND]) + any_label(PROJECT, bounds.projects or [])
        ran = store.column(newest_events("text", COMMANDS_READ), (" AND ".join(both + labels),))
        if any(f"-{word}" in command.split() for command in ran):
            query.without.remove(word)
            query.loose.insert(0, word)


def _add_date_as_text(store: Store, plan: Plan, period: Period) -> None:
    """Also looks for a date's own words: `2024-11-05` may be a version, `today` a function."""
    literal = phrase_of(period.said).split()
    if literal[0] in STOP_WORDS:
        del literal[0]
    worth_seeking = bool(plan.terms) if len(literal) == 1 else "".join(literal).isdigit()
    if worth_seeking and _has_match(store, plan, [phrase := " ".join(literal)]):
        plan.terms.append(Term((phrase,), weight=DATE_WEIGHT))


def _unknown_filters(query: Query, bounds: Bounds, typing: bool) -> list[str]:
    """Searches for filters such as `kind:Deployment` as text, and returns a note for each."""
    unknown = [one for one in bounds.not_understood if not typing or one.typed != query.unfinished]
    query.loose[:0] = [one.typed for one in unknown]
    nouns = {"since": "date", "until": "date"}
    return [
        f"{one.value} is no {nouns.get(one.name, one.name)}, so it is searched as text"
        for one in unknown
        if one.value
    ]


def _last_day(store: Store, bounds: Bounds) -> date:
    ids = ",".join(map(str, bounds.projects or []))
    query = f"SELECT max(ended_at) FROM sessions WHERE {f'project_id IN ({ids})' if ids else 1}"
    return clock.day_of(min(store.value(query) or clock.now(), clock.now()))


def _complete(store: Store, plan: Plan, unfinished: str) -> None:
    """Adds likely endings to the word that is still being typed."""
    for typed in loose_terms(unfinished)[-1:]:
        others = [term for term in plan.terms if term.name != typed.name]
        if is_unspaced([typed.name]) or typed.name in plan.exact:
            return
        if others and len(typed.name) == 1:  # a letter could become anything
            plan.terms = others
        elif " " in typed.name:
            plan.terms = [*others, _continued(store, plan, typed)]
        elif guesses := _endings(store, plan, typed.name):
            # "the" may be on its way to "theme", but beside other words it says nothing itself.
            phrases = () if others and typed.name in STOP_WORDS else typed.phrases
            plan.terms = [*others, Term(phrases, guesses)]


def _endings(store: Store, plan: Plan, start: str) -> tuple[str, ...]:
    return tuple(completions(store, start, " AND ".join(plan.bounds.facts), plan.indexes))


def _continued(store: Store, plan: Plan, term: Term) -> Term:
    """Completes `src/ma` or `max_ret`. A phrase that is nowhere is slow to seek, so few are."""
    head, _, start = term.name.rpartition(" ")
    endings = continuations(store, plan.match_expression(any_of([head], fts5=True)), head, start)
    if endings and start not in endings and len(start) < 3:
        return Term((), tuple(f"{head} {ending}" for ending in endings))
    if not endings and len(start) > 1:
        likely = _endings(store, plan, start)
        endings = [*likely[:2], *(ending for ending in likely[2:] if ending.endswith("*"))]
    guesses = [f"{head} {ending}" for ending in endings if ending != start]
    if len(term.phrases) > 1:  # it may be written as one word
        guesses += _endings(store, plan, term.name.replace(" ", ""))[:3]
    return replace(term, guesses=tuple(guesses))


def _correct_terms(store: Store, plan: Plan) -> None:
    """Replaces each term that matches nothing with what was probably meant."""
    if (exact := plan.exact) and not _has_match(store, plan, exact[:1]):
        plan.notes.append("nothing holds " + " and ".join(f'"{phrase}"' for phrase in exact))
        if len(plan.terms) > 1:  # the rest of the query may still find something
            plan.terms = [replace(term, exact=False) for term in plan.terms]
        return
    terms: list[Term] = []
    corrections_left = plan.budget.corrections
    for term in plan.terms:
        if term.exact or not corrections_left or _is_known(store, plan, term):
            terms.append(term)
        else:
            terms += _replacements(store, plan, term) or [term]
            corrections_left -= 1
    plan.terms = terms[:MOST_TERMS]


def _is_known(store: Store, plan: Plan, term: Term) -> bool:
    """Whether a term is spelt as it was meant, as any word that stands in the store is."""
    if not term.phrases or is_unspaced([term.name]):
        return True
    if " " in term.name:
        return _has_match(store, plan, term.spellings)
    if term.guesses or store.exists(_IN_EVENTS, (any_of(term.spellings, fts5=True),)):
        return True
    queries = (f"SELECT 1 FROM {index} WHERE {index} MATCH ? LIMIT 1" for index in plan.indexes)
    return any(store.exists(query, (any_of(term.spellings),)) for query in queries)


def _replacements(store: Store, plan: Plan, term: Term) -> list[Term]:
    parts = max((phrase.split() for phrase in term.phrases), key=len)
    if " " in term.name:
        return [term, *_parts(store, plan, parts)]
    # In a sentence, a word that the store lacks is most often just that, and the others make up.
    bold = len(plan.terms) <= FEW_TERMS
    may_be_a_start = bold and len(term.name) > 2 and not plan.quick
    endings = _endings(store, plan, term.name) if may_be_a_start else ()
    if endings and _has_match(store, plan, [*endings]):
        plan.notes.append(f"words that start with {term.name}")
        return [replace(term, guesses=endings)]
    condition = " AND ".join(plan.bounds.facts)
    for guess in islice(corrections(store, term.name, condition, bold), GUESSES_TRIED):
        if guess not in STOP_WORDS and _has_match(store, plan, [guess]):
            plan.notes.append(f"{term.name} → {guess}")
            return [Term((guess,))]
    if len(parts) > 1:
        return [term, *_parts(store, plan, parts)]
    if plan.quick and store.exists(f"SELECT 1 FROM words LIMIT 1 OFFSET {LARGE_VOCABULARY}"):
        plan.cut_short = True
    elif bold and (held := words_holding(store, term.name)) and _has_match(store, plan, held):
        plan.notes.append(f"words that hold {term.name}")
        return [replace(term, guesses=tuple(held))]
    return []


def _parts(store: Store, plan: Plan, parts: list[str]) -> list[Term]:
    """Returns terms for a part of a phrase that is nowhere: `src/main.py` of `~/src/main.py:42`."""
    whole = " ".join(parts)
    runs = [
        " ".join(parts[start : start + length])
        for length in range(len(parts) - 1, 1, -1)
        for start in range(len(parts) - length, -1, -1)
    ]
    for run in runs[: plan.budget.runs]:
        if _has_match(store, plan, [run]):
            plan.notes.append(f"{whole} → {run}")
            return [Term((run,))]
    telling = [part for part in dict.fromkeys(parts) if part not in STOP_WORDS and len(part) > 1]
    if not (telling and _has_match(store, plan, telling)):
        return []
    plan.notes.append(f"{whole}: its words apart")
    return [Term((part,), weight=PART_WEIGHT) for part in telling]


def _has_match(store: Store, plan: Plan, phrases: list[str]) -> bool:
    """Whether anything within the bounds holds a phrase, so that no outside word is suggested."""
    in_facts = (
        f"""SELECT 1 FROM {index} CROSS JOIN facts f ON f.id = docid
        WHERE {index} MATCH ? AND {plan.fact_condition} LIMIT 1"""
        for index in plan.indexes
    )
    expression = plan.match_expression(any_of(phrases, fts5=True))
    return any(store.exists(query, (any_of(phrases),)) for query in in_facts) or (
        plan.bounds.has_events and store.exists(_IN_EVENTS, (expression,))
    )
