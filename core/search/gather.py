"""Collects the events that hold a question's terms, within a budget that no store outgrows.

FTS5's bm25() reads every match of a term, however few are wanted. Here a rare term gives all its
events and a common one its newest, and the index is then asked for those that hold several.
"""

import json
import math
from dataclasses import dataclass
from itertools import combinations

from ..store.database import Store
from ..text.terms import any_of
from .filters import time_labels
from .query import Term
from .question import Question
from .spelling import events_with

GUESS_STRENGTH = 0.6
MOST_TOGETHER = 6  # terms
SESSIONS_SAMPLED = 200
SESSIONS_OF_A_FILE = 12  # that a keystroke looks in
Row = tuple[int, int, str, float, int]  # id, session, kind, time, tokens


@dataclass(frozen=True)
class Budget:
    events: int  # read for all the terms together
    together: int  # read for each set of terms
    paired_terms: int
    reread: int  # the best, whose text and neighbours are read too


QUICK, FULL = Budget(240, 40, 0, 10), Budget(16_000, 500, 5, 100)


@dataclass
class Holders:
    """The events that are known to hold one term."""

    term: Term
    strengths: dict[int, float]
    is_whole: bool
    unsure_strength: float  # for an event that may hold only one of the guesses
    rarity: float = 0.0


class Gathering:
    def __init__(self, store: Store, question: Question) -> None:
        self.store, self.question = store, question
        self.budget = QUICK if question.typing else FULL
        self.rows: dict[int, Row] = {}
        self._shortcut, self._values = among_sessions(store, question)
        self.sessions, self.events, self.tokens = _size(store, question.reach.projects)
        self._last_id = store.db.execute("SELECT max(id) FROM events").fetchone()[0] or 1
        share = max(self.budget.events // max(len(question.terms), 2), self.budget.together)
        self.holders = [self._holders_of(term, share) for term in question.terms]
        if not all(holders.is_whole for holders in self.holders):
            question.cut_short = True
            self._reach_further()

    def newest(self, limit: int, *expressions: str, condition: str = "1") -> list[int]:
        cursor = self.store.db.cursor()
        cursor.row_factory = None
        rows = cursor.execute(
            f"""SELECT e.id, e.session_id, e.kind, e.at, e.tokens FROM event_index
            CROSS JOIN events e ON e.id = event_index.rowid
            CROSS JOIN sessions s ON s.id = e.session_id
            WHERE event_index MATCH ? AND {self._shortcut} AND {self.question.event_condition}
                AND {condition}
            ORDER BY event_index.rowid DESC LIMIT {limit:d}""",
            (self.question.narrowed(*expressions), *self._values),
        ).fetchall()
        self.rows.update((row[0], row) for row in rows)
        return [row[0] for row in rows]

    def _holders_of(self, term: Term, limit: int) -> Holders:
        sure = self.newest(limit, any_of([*term.phrases], fts5=True)) if term.phrases else []
        guessed = self.newest(limit, any_of([*term.guesses], fts5=True)) if term.guesses else []
        doubt = GUESS_STRENGTH if sure and term.guesses else 1.0
        strengths = dict.fromkeys(guessed, doubt) | dict.fromkeys(sure, 1.0)
        holders = Holders(term, strengths, max(len(sure), len(guessed)) < limit, doubt)
        share = len(strengths) / (self.events + 1)
        if self.question.reach.filtered or self.question.exact or not holders.is_whole:
            # What was read says too little of how common the term is.
            single = [phrase for phrase in term.spellings if " " not in phrase]
            counted = sum(events_with(self.store, word) for word in single) / self._last_id
            read = max(sure, guessed, key=len)
            dense = 0 if holders.is_whole else len(read) / (self._last_id - read[-1] + 1)
            share = max(share, counted or dense)
        holders.rarity = term.weight * rarity(share, self.events)
        return holders

    def _reach_further(self) -> None:
        """Finds older events that would rank well: those with several terms, or of the date."""
        found = sorted((h for h in self.holders if h.strengths), key=lambda h: -h.rarity)
        most = min(len(found), MOST_TOGETHER)
        for count in range(2, most + 1):
            if self.question.typing and 2 < count < most:
                continue
            if not self._add_holders_of_all(found[:count]):
                break
        for pair in [*combinations(found[: self.budget.paired_terms], 2)][1:]:
            self._add_holders_of_all([*pair])
        if (period := self.question.period) and (then := time_labels(period.start, period.end)):
            within = f"e.at >= {period.start!r} AND e.at < {period.end!r}"
            alone = [[holders] for holders in found[: self.budget.paired_terms or 1]]
            for chosen in alone + [found[:2]] * (len(found) > 1):
                self._add_holders_of_all(chosen, *then, condition=within)

    def _add_holders_of_all(self, chosen: list[Holders], *more: str, condition: str = "1") -> bool:
        if all(holders.is_whole for holders in chosen):
            return bool(set.intersection(*({*holders.strengths} for holders in chosen)))
        each = (any_of(holders.term.spellings, fts5=True) for holders in chosen)
        ids = self.newest(self.budget.together, *each, *more, condition=condition)
        for holders in chosen:
            holders.strengths = dict.fromkeys(ids, holders.unsure_strength) | holders.strengths
        return bool(ids)


def _size(store: Store, projects: list[int] | None) -> tuple[int, float, float]:
    """How many sessions, events and tokens. Among many sessions, a sample stands for the rest."""
    within = "1" if projects is None else f"project_id IN ({','.join(map(str, projects))})"
    sessions = store.db.execute(f"SELECT count(*) FROM sessions WHERE {within}").fetchone()[0]
    events, tokens = store.db.execute(
        f"""SELECT avg(event_count), avg(tokens)
        FROM (SELECT event_count, tokens FROM sessions WHERE {within} LIMIT {SESSIONS_SAMPLED})"""
    ).fetchone()
    return sessions, sessions * (events or 0), sessions * (tokens or 0)


def rarity(share: float, among: float) -> float:
    """BM25's weight for a term that such a share of the texts hold. It never reaches 0."""
    return math.log((among + 2) / (min(share, 1) * (among + 1) + 0.5))


def among_sessions(store: Store, question: Question) -> tuple[str, tuple[bytes, ...]]:
    """A condition that passes over other sessions' events without reading their rows."""
    if not (sessions := question.reach.sessions):
        return "1", ()
    if question.typing and len(sessions) > SESSIONS_OF_A_FILE:
        sessions, question.cut_short = sessions[:SESSIONS_OF_A_FILE], True
    spans = store.db.execute(
        """SELECT min(id), max(id) FROM events
        WHERE session_id IN (SELECT value FROM json_each(?)) GROUP BY session_id""",
        (json.dumps(sessions),),
    ).fetchall() or [(0, 0)]
    low, high = min(span[0] for span in spans), max(span[1] for span in spans)
    marks = bytearray(high - low + 1)
    for first, last in spans:
        marks[first - low : last - low + 1] = b"\1" * (last - first + 1)
    marked = f"substr(?, event_index.rowid - {low - 1}, 1) = x'01'"
    return f"event_index.rowid BETWEEN {low} AND {high} AND {marked}", (bytes(marks),)
