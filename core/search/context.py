"""Scores events by their own words, and by their neighbours, their session and their date.

An answer seldom repeats the question's words, and an error seldom names the command that failed.
"""

import heapq
import json
from collections import Counter, defaultdict
from itertools import pairwise

from ..clock import DAY
from ..store.database import Store
from ..text.dates import Period
from .gather import Gathering, rarity
from .question import Question
from .snippet import folded, word_starts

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
ASKING_FACTOR = 0.9
REPEAT_FACTOR = 0.6  # a command that was run fifty times fills no page
READ_CHARACTERS = 4000
FARTHEST_NEIGHBOUR = 60  # events
Shares = dict[int, float]  # by the term's place in the question


def scores_in_context(store: Store, question: Question, limit: int) -> dict[int, float]:
    found = Gathering(store, question)
    shares = _shares(found)
    if not shares:
        return {}
    rows, best = found.rows, max(sum(own.values()) for own in shares.values())
    sessions = _session_scores(found)
    bonuses = {id_: best * SESSION_WEIGHT * sessions[rows[id_][1]] for id_ in shares}
    if period := question.period:
        for id_ in bonuses:
            bonuses[id_] += best * DATE_WEIGHT * nearness(rows[id_][3], period)
    rough = {id_: sum(own.values()) + bonuses[id_] for id_, own in shares.items()}
    most = limit + found.budget.reread * (1 + 4 * bool(question.exact))
    pool = heapq.nlargest(most, rough, key=lambda id_: (rough[id_], rows[id_][3]))
    leaders = pool[: found.budget.reread]
    lenders = _lenders(store, found, leaders) if len(found.holders) > 1 else {}
    pool = [*dict.fromkeys((*pool, *lenders))]
    texts = _texts(store, pool)
    for id_ in dict.fromkeys((*leaders, *lenders)):
        bonuses[id_] += _reread(found, id_, texts.get(id_, ""), shares[id_], best)
    scores = {}
    for id_ in pool:
        lent = [(weight, shares[lender]) for weight, lender in lenders.get(id_, ())]
        scores[id_] = _with_neighbours(shares[id_], lent) + bonuses[id_]
        if len(shares[id_]) == len(found.holders) > 1:
            scores[id_] += ALL_TERMS_WEIGHT * best
        if texts.get(id_, "").endswith("?"):  # what is sought is more often the answer
            scores[id_] *= ASKING_FACTOR
    seen = Counter[str]()
    for id_ in sorted(pool, key=lambda id_: (-scores[id_], -rows[id_][3])):
        scores[id_] *= REPEAT_FACTOR ** min(seen[text := texts.get(id_, "")], 3)
        seen[text] += 1
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], -rows[pair[0]][3])))


def nearness(at: float, period: Period) -> float:
    """People misremember dates, and speak of a day on the days after it."""
    away = max(3 * (period.start - at), at - period.end, 0)
    half_life = min(DATE_HALF_LIFE, max(period.end - period.start, DAY) * 2)
    return float(0.5 ** (away / half_life)) * (0.8 if away else 1)


def _frequency_weight(found: Gathering, event_id: int, times: int) -> float:
    _, _, kind, _, tokens = found.rows[event_id]
    length = tokens * (found.events + 1) / (found.tokens + 1)
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length)
    return float(times / (times + damping) * (SPOKEN_BONUS if kind in SPOKEN else 1))


def _shares(found: Gathering) -> dict[int, Shares]:
    """Each term's BM25 in each event, as if it stood there once."""
    weights = {id_: _frequency_weight(found, id_, 1) for id_ in found.rows}
    shares: dict[int, Shares] = defaultdict(dict)
    for place, holders in enumerate(found.holders):
        for id_, strength in holders.strengths.items():
            shares[id_][place] = holders.rarity * strength * weights[id_]
    return dict(shares)


def _session_scores(found: Gathering) -> dict[int, float]:
    """BM25 with each session as one text, scaled to a best of 1."""
    scores: dict[int, float] = defaultdict(float)
    for holders in found.holders:
        counts = Counter(found.rows[id_][1] for id_ in holders.strengths)
        weight = holders.term.weight * rarity(len(counts) / (found.sessions + 1), found.sessions)
        weight = min(weight, holders.rarity)  # of a common term, only some sessions were seen
        for session, count in counts.items():
            scores[session] += weight * count / (count + SESSION_SATURATION)
    best = max(scores.values())
    return {session: score / best for session, score in scores.items()}


def _lenders(
    store: Store, found: Gathering, leaders: list[int]
) -> dict[int, list[tuple[float, int]]]:
    """For the leaders and their neighbours: who lends them words, and with what weight."""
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
            near = store.db.execute(query, (session, at, leader)) if kind != "title" else ()
            for step, (other,) in enumerate(near):
                if other in found.rows:
                    links[leader, other], links[other, leader] = gets[step], gives[step]
    lenders = defaultdict(list)
    for (borrower, lender), weight in links.items():
        lenders[borrower].append((weight, lender))
    return lenders


def _with_neighbours(own: Shares, lent: list[tuple[float, Shares]]) -> float:
    """A neighbour mostly adds the terms that the event lacks."""
    best, total = dict(own), sum(own.values())
    for weight, shares in lent:
        for place, share in shares.items():
            best[place] = max(best.get(place, 0), weight * share)
            total += weight * share
    return (1 - ECHO) * sum(best.values()) + ECHO * total


def _reread(found: Gathering, event_id: int, text: str, own: Shares, best: float) -> float:
    """Corrects the shares by how often each term stands in the text. Gives a bonus for where."""
    text, starts = folded(text), []
    for place, holders in enumerate(found.holders):
        if holders.is_whole and place not in own:
            continue
        strength = holders.strengths.get(event_id, holders.unsure_strength)
        if here := word_starts(text, tuple(holders.term.spellings)):
            own[place] = holders.rarity * strength * _frequency_weight(found, event_id, len(here))
            starts.append((place, here))
    bonus = OPENING_WEIGHT * best * any(here[0] == 0 for _, here in starts)
    for (one, here), (next_one, there) in pairwise(starts):
        if any(abs(a - b) <= CLOSE_CHARACTERS for a in here for b in there):
            bonus += CLOSE_WEIGHT * min(own[one], own[next_one])
    return bonus


def _texts(store: Store, ids: list[int]) -> dict[int, str]:
    query = f"""SELECT id, substr(text, 1, {READ_CHARACTERS}) FROM events
        WHERE id IN (SELECT value FROM json_each(?))"""
    return dict(store.db.execute(query, (json.dumps(ids),)).fetchall())
