"""Ranks events by their own words, and by their neighbours, their session and their date.

An answer seldom repeats the question's words, and an error seldom names the command that failed.

FTS5's bm25() reads every match of a term, however few are wanted. Here a rare term gives all its
events and a common one its newest, and the index is then asked for those that hold several.
"""

import heapq
import json
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Final

from ..clock import DAY
from ..store.database import IN_LIST, Store
from ..text.dates import Period
from ..text.snippet import folded, word_starts
from ..text.terms import any_of
from .filters import time_labels
from .plan import Plan
from .query import GUESS_STRENGTH, Term
from .spelling import events_with

MOST_TOGETHER = 6  # terms
SESSIONS_SAMPLED = 200
SESSIONS_OF_A_FILE = 12  # that a keystroke looks in

SPOKEN = ("prompt", "reply")
SPOKEN_BONUS = 1.25  # what was said outranks the logs that repeat its words
SATURATION, LENGTH_WEIGHT = 1.2, 0.3  # BM25's k1 and b
FROM_BEFORE, FROM_AFTER = (0.6, 0.4), (0.4, 0.3)  # what a turn gets from those 1 and 2 away
ECHO = 0.2  # the share of that which counts for a term that it holds itself
SESSION_WEIGHT = 0.4
SESSION_SATURATION = 1.2
DATE_WEIGHT, DATE_HALF_LIFE = 1.0, 3 * DAY
CLOSE_WEIGHT, CLOSE_CHARACTERS = 0.2, 30
OPENING_WEIGHT = 0.2
ALL_TERMS_WEIGHT = 0.3
QUESTION_FACTOR = 0.9
REPEAT_FACTOR = 0.6  # a command that was run fifty times fills no page
READ_CHARACTERS = 4000
FARTHEST_NEIGHBOUR = 60  # events

Row = tuple[int, int, str, float, int]  # id, session, kind, time, tokens
SESSION: Final = 1
TIME: Final = 3
Shares = dict[int, float]  # by the term's place in the plan


@dataclass
class TermMatches:
    """The events that are known to hold one term."""

    term: Term
    strengths: dict[int, float]
    is_whole: bool  # no event with the term was left unread
    unsure_strength: float  # for an event that may hold only one of the guesses
    rarity: float = 0.0


class Matches:
    """The events that hold a plan's terms, as many as its budget allows."""

    def __init__(self, store: Store, plan: Plan) -> None:
        self.store, self.plan = store, plan
        self.rows: dict[int, Row] = {}
        self._shortcut, self._values = among_sessions(store, plan)
        self.sessions, self.events, self.tokens = _size(store, plan.bounds.projects)
        self._last_id = store.value("SELECT max(id) FROM events") or 1
        share = max(plan.budget.events // max(len(plan.terms), 2), plan.budget.together)
        self.by_term = [self._matches_of(term, share) for term in plan.terms]
        if not all(matches.is_whole for matches in self.by_term):
            plan.cut_short = True
            self._add_older_events()

    def _newest(self, limit: int, *expressions: str, condition: str = "1") -> list[int]:
        rows = self.store.tuples(
            f"""SELECT e.id, e.session_id, e.kind, e.at, e.tokens FROM event_index
            CROSS JOIN events e ON e.id = event_index.rowid
            CROSS JOIN sessions s ON s.id = e.session_id
            WHERE event_index MATCH ? AND {self._shortcut} AND {self.plan.event_condition}
                AND {condition}
            ORDER BY event_index.rowid DESC LIMIT {limit:d}""",
            (self.plan.match_expression(*expressions), *self._values),
        )
        self.rows.update((row[0], row) for row in rows)
        return [row[0] for row in rows]

    def _matches_of(self, term: Term, limit: int) -> TermMatches:
        sure = self._newest(limit, any_of([*term.phrases], fts5=True)) if term.phrases else []
        guessed = self._newest(limit, any_of([*term.guesses], fts5=True)) if term.guesses else []
        doubt = GUESS_STRENGTH if sure and term.guesses else 1.0
        strengths = dict.fromkeys(guessed, doubt) | dict.fromkeys(sure, 1.0)
        matches = TermMatches(term, strengths, max(len(sure), len(guessed)) < limit, doubt)
        share = len(strengths) / (self.events + 1)
        if self.plan.bounds.filtered or self.plan.exact or not matches.is_whole:
            # What was read says too little of how common the term is.
            single = [phrase for phrase in term.spellings if " " not in phrase]
            counted = sum(events_with(self.store, word) for word in single) / self._last_id
            read = max(sure, guessed, key=len)
            dense = 0 if matches.is_whole else len(read) / (self._last_id - read[-1] + 1)
            share = max(share, counted or dense)
        matches.rarity = term.weight * _rarity(share, self.events)
        return matches

    def _add_older_events(self) -> None:
        """Finds older events that would rank well: those with several terms, or of the date."""
        found = sorted((m for m in self.by_term if m.strengths), key=lambda m: -m.rarity)
        most = min(len(found), MOST_TOGETHER)
        for count in range(2, most + 1):
            if self.plan.quick and 2 < count < most:
                continue
            if not self._add_events_with_all(found[:count]):
                break
        for pair in [*combinations(found[: self.plan.budget.paired_terms], 2)][1:]:
            self._add_events_with_all([*pair])
        if (period := self.plan.period) and (then := time_labels(period.start, period.end)):
            alone = [[matches] for matches in found[: self.plan.budget.paired_terms or 1]]
            for chosen in [*alone, found[:2]] if len(found) > 1 else alone:
                self._add_events_with_all(chosen, *then, condition=self.plan.period_condition)

    def _add_events_with_all(
        self, chosen: list[TermMatches], *more: str, condition: str = "1"
    ) -> bool:
        if all(matches.is_whole for matches in chosen):
            return bool(set.intersection(*({*matches.strengths} for matches in chosen)))
        each = (any_of(matches.term.spellings, fts5=True) for matches in chosen)
        ids = self._newest(self.plan.budget.together, *each, *more, condition=condition)
        for matches in chosen:
            matches.strengths = dict.fromkeys(ids, matches.unsure_strength) | matches.strengths
        return bool(ids)


def rank_events(store: Store, plan: Plan, limit: int) -> dict[int, float]:
    """Returns the scores of the best events by their id, the best first."""
    found = Matches(store, plan)
    shares = _shares(found)
    if not shares:
        return {}
    rows, best = found.rows, max(sum(own.values()) for own in shares.values())
    sessions = _session_scores(found)
    bonuses = {id_: best * SESSION_WEIGHT * sessions[rows[id_][SESSION]] for id_ in shares}
    if period := plan.period:
        for id_ in bonuses:
            bonuses[id_] += best * DATE_WEIGHT * _date_closeness(rows[id_][TIME], period)
    rough = {id_: sum(own.values()) + bonuses[id_] for id_, own in shares.items()}
    most = limit + plan.budget.reread * (5 if plan.exact else 1)
    pool = heapq.nlargest(most, rough, key=lambda id_: (rough[id_], rows[id_][TIME]))
    leaders = pool[: plan.budget.reread]
    neighbours = _neighbours(found, leaders) if len(found.by_term) > 1 else {}
    pool = [*dict.fromkeys((*pool, *neighbours))]
    query = f"SELECT id, substr(text, 1, {READ_CHARACTERS}) FROM events WHERE id {IN_LIST}"
    texts = dict(store.tuples(query, (json.dumps(pool),)))
    for id_ in dict.fromkeys((*leaders, *neighbours)):
        bonuses[id_] += _reread(found, id_, texts.get(id_, ""), shares[id_], best)
    scores = {}
    for id_ in pool:
        nearby = [(weight, shares[neighbour]) for weight, neighbour in neighbours.get(id_, ())]
        scores[id_] = _with_neighbours(shares[id_], nearby) + bonuses[id_]
        if len(shares[id_]) == len(found.by_term) > 1:
            scores[id_] += ALL_TERMS_WEIGHT * best
        if texts.get(id_, "").endswith("?"):  # what is sought is more often the answer
            scores[id_] *= QUESTION_FACTOR
    seen = Counter[str]()
    for id_ in sorted(pool, key=lambda id_: (-scores[id_], -rows[id_][TIME])):
        text = texts.get(id_, "")
        scores[id_] *= REPEAT_FACTOR ** min(seen[text], 3)
        seen[text] += 1
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], -rows[pair[0]][TIME])))


def _size(store: Store, projects: list[int] | None) -> tuple[int, float, float]:
    """Counts sessions, events and tokens. Among many sessions, a sample stands for the rest."""
    within = "1" if projects is None else f"project_id IN ({','.join(map(str, projects))})"
    sessions = store.value(f"SELECT count(*) FROM sessions WHERE {within}")
    events, tokens = store.db.execute(
        f"""SELECT avg(event_count), avg(tokens)
        FROM (SELECT event_count, tokens FROM sessions WHERE {within} LIMIT {SESSIONS_SAMPLED})"""
    ).fetchone()
    return sessions, sessions * (events or 0), sessions * (tokens or 0)


def _rarity(share: float, among: float) -> float:
    """Returns BM25's weight for a term that such a share of the texts hold. It is never 0."""
    return math.log((among + 2) / (min(share, 1) * (among + 1) + 0.5))


def among_sessions(store: Store, plan: Plan) -> tuple[str, tuple[bytes, ...]]:
    """Returns a condition, and its values, that skips other sessions' events unread."""
    if not (sessions := plan.bounds.sessions):
        return "1", ()
    if plan.quick and len(sessions) > SESSIONS_OF_A_FILE:
        sessions, plan.cut_short = sessions[:SESSIONS_OF_A_FILE], True
    query = f"SELECT min(id), max(id) FROM events WHERE session_id {IN_LIST} GROUP BY session_id"
    spans = store.tuples(query, (json.dumps(sessions),)) or [(0, 0)]
    low, high = min(span[0] for span in spans), max(span[1] for span in spans)
    marks = bytearray(high - low + 1)
    for first, last in spans:
        marks[first - low : last - low + 1] = b"\1" * (last - first + 1)
    marked = f"substr(?, event_index.rowid - {low - 1}, 1) = x'01'"
    return f"event_index.rowid BETWEEN {low} AND {high} AND {marked}", (bytes(marks),)


def _date_closeness(at: float, period: Period) -> float:
    """Returns 1 within the period and less outside. People speak of a day on the days after it."""
    away = max(3 * (period.start - at), at - period.end, 0)
    half_life = min(DATE_HALF_LIFE, max(period.end - period.start, DAY) * 2)
    return float(0.5 ** (away / half_life)) * (0.8 if away else 1)


def _frequency_weight(found: Matches, event_id: int, times: int) -> float:
    _, _, kind, _, tokens = found.rows[event_id]
    length = tokens * (found.events + 1) / (found.tokens + 1)
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length)
    return float(times / (times + damping) * (SPOKEN_BONUS if kind in SPOKEN else 1))


def _shares(found: Matches) -> dict[int, Shares]:
    """Returns each term's BM25 in each event, as if it stood there once."""
    weights = {id_: _frequency_weight(found, id_, 1) for id_ in found.rows}
    shares: dict[int, Shares] = defaultdict(dict)
    for place, matches in enumerate(found.by_term):
        for id_, strength in matches.strengths.items():
            shares[id_][place] = matches.rarity * strength * weights[id_]
    return dict(shares)


def _session_scores(found: Matches) -> dict[int, float]:
    """Returns BM25 with each session as one text, scaled to a best of 1."""
    scores: dict[int, float] = defaultdict(float)
    for matches in found.by_term:
        counts = Counter(found.rows[id_][SESSION] for id_ in matches.strengths)
        weight = matches.term.weight * _rarity(len(counts) / (found.sessions + 1), found.sessions)
        weight = min(weight, matches.rarity)  # of a common term, only some sessions were seen
        for session, count in counts.items():
            scores[session] += weight * count / (count + SESSION_SATURATION)
    best = max(scores.values())
    return {session: score / best for session, score in scores.items()}


def _neighbours(found: Matches, leaders: list[int]) -> dict[int, list[tuple[float, int]]]:
    """Returns, for the leaders and the events beside them, each neighbour's weight and id."""
    links: dict[tuple[int, int], float] = {}
    for leader in leaders:
        _, session, kind, at, _ = found.rows[leader]
        # A prompt and its reply are neighbours, however many tools ran between them.
        kinds = f"kind IN {SPOKEN}" if kind in SPOKEN else "kind != 'title'"
        for side, order, gets, gives in (
            ("<", "DESC", FROM_BEFORE, FROM_AFTER),
            (">", "ASC", FROM_AFTER, FROM_BEFORE),
        ):
            query = f"""SELECT id FROM (SELECT id, kind FROM events
                WHERE session_id = ?1 AND at {side}= ?2 AND (at {side} ?2 OR id {side} ?3)
                ORDER BY at {order}, id {order} LIMIT {FARTHEST_NEIGHBOUR}) WHERE {kinds} LIMIT 2"""
            near = found.store.db.execute(query, (session, at, leader)) if kind != "title" else ()
            for step, (other,) in enumerate(near):
                if other in found.rows:
                    links[leader, other], links[other, leader] = gets[step], gives[step]
    neighbours = defaultdict(list)
    for (event_id, neighbour), weight in links.items():
        neighbours[event_id].append((weight, neighbour))
    return neighbours


def _with_neighbours(own: Shares, nearby: list[tuple[float, Shares]]) -> float:
    """Sums an event's shares. A neighbour mostly adds the terms that the event lacks."""
    best, total = dict(own), sum(own.values())
    for weight, shares in nearby:
        for place, share in shares.items():
            best[place] = max(best.get(place, 0), weight * share)
            total += weight * share
    return (1 - ECHO) * sum(best.values()) + ECHO * total


def _reread(found: Matches, event_id: int, text: str, own: Shares, best: float) -> float:
    """Corrects the shares by how often each term stands in the text. Returns a bonus for where."""
    text, starts = folded(text), []
    for place, matches in enumerate(found.by_term):
        if matches.is_whole and place not in own:
            continue
        strength = matches.strengths.get(event_id, matches.unsure_strength)
        if here := word_starts(text, tuple(matches.term.spellings)):
            own[place] = matches.rarity * strength * _frequency_weight(found, event_id, len(here))
            starts.append((place, here))
    bonus = OPENING_WEIGHT * best if any(here[0] == 0 for _, here in starts) else 0.0
    for (one, here), (next_one, there) in pairwise(starts):
        if any(abs(a - b) <= CLOSE_CHARACTERS for a in here for b in there):
            bonus += CLOSE_WEIGHT * min(own[one], own[next_one])
    return bonus
