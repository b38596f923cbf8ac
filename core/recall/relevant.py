"""Chooses the few facts that bear on one prompt: usually none."""

import sqlite3
from collections import Counter
from itertools import compress
from math import log

from ..config.recall import Limits
from ..store.fact_cues import nearest_facts
from ..text.terms import INDEXED_FACTS, any_of
from ..trust import rank_boosts
from .cues import HINT, SAME, SYNONYM, Cues
from .everyday import Everyday
from .evidence import Evidence, Link, Wording, need
from .facts import block, glob_covers, in_force_in, known_facts

INTRO = "Memory that may bear on this prompt. If you rely on a fact, cite its [id]."
MOST_FACTS = 3

# In the scores of `evidence`, which are logarithms of odds.
NEEDED = -0.9
FILE_BONUS = 2.5
BEHIND_BEST = 3.0
BOOST_WEIGHT = 3.0  # of trust, pins and citations, in the order of those that pass

# Only so many facts are scored. They are picked by a rough count of their links, and by meaning.
MOST_LINKED, MOST_NEAR = 10, 3
ROUGH_WORTH = {SAME: 1.0, SYNONYM: 0.7, HINT: 0.7}
SPREAD = 0.35  # how fast a word loses its worth as more of the project's facts have it

Linked = tuple[int, int, list[Link], float]  # a fact, the one that has the words, links, file bonus
Candidate = tuple[int, Evidence, float]  # a fact's id, its signs, and its file bonus


def relevant_facts(
    db: sqlite3.Connection,
    project_id: int,
    prompt: str,
    session: str,
    already_told: list[int],
    now: float,
    limits: Limits,
) -> tuple[str, list[int]]:
    """Returns the text to add to a prompt, and the ids of the facts in it."""
    if not (cues := Cues(prompt, Everyday(db, project_id, session, now))).phrases:
        return "", []
    new = f"NOT {_among(already_told + _heard_in(db, session))}"
    new_here = f"{in_force_in(project_id)} AND {new}"
    # A fact that the session knows still leads to a rival that it doesn't.
    rivalled = f"""SELECT fact_a + fact_b - f.id FROM open_conflicts
        JOIN facts f ON f.id IN (fact_a, fact_b) WHERE f.status = 'current' AND {new}"""
    wanted = f"({new} OR f.id IN ({rivalled}))"
    scored = (
        (fact_id, evidence.score() + bonus)
        for fact_id, evidence, bonus in candidates(db, project_id, cues, wanted, session)
        if bonus or not evidence.is_thin
    )
    scores = dict(sorted(scored))  # a merged fact has several wordings, and the best one counts
    least = max([NEEDED - need(cues), *(score - BEHIND_BEST for score in scores.values())])
    if not (scores := {fact_id: score for fact_id, score in scores.items() if score >= least}):
        return "", []
    for fact_id, lifts in rank_boosts(db, [*scores], now, limits.half_life_days).items():
        scores[fact_id] += BOOST_WEIGHT * sum(lifts.values())
    best = sorted(scores, key=lambda fact_id: (-scores[fact_id], -fact_id))[:MOST_FACTS]
    sides = """SELECT f.id FROM open_conflicts CROSS JOIN facts f ON f.id = fact_a + fact_b - ?
        WHERE ? IN (fact_a, fact_b) AND f.status = 'current' LIMIT 2"""
    order = [n for id_ in best for n in (id_, *(row[0] for row in db.execute(sides, (id_, id_))))]
    facts = known_facts(db, f"{_among(order)} AND {new_here}", now, limits)
    facts.sort(key=lambda fact: order.index(fact.id))
    if not facts:
        return "", []
    return block([INTRO, *(f"- {fact.line()}" for fact in facts)]), [fact.id for fact in facts]


def candidates(
    db: sqlite3.Connection, project_id: int, cues: Cues, wanted: str, session: str
) -> list[Candidate]:
    """Returns the signs of the likeliest facts, of those that meet a condition on `facts f`."""
    held, files = in_force_in(project_id), _edited_files(db, session)
    linked = _linked(db, cues, held, wanted, files)
    picked = linked[:MOST_LINKED]
    for near in nearest_facts(db, cues.vector, f"{held} AND {wanted}", MOST_NEAR):
        if all(fact_id != near for fact_id, *_ in picked):
            picked.append(next((one for one in linked if one[0] == near), (near, near, [], 0)))
    wordings = {worded: Wording(db, worded) for _, worded, _, _ in picked}
    cues.lexicon.look_up(word for wording in wordings.values() for word in wording.words)
    (total,) = db.execute(f"SELECT count(*) FROM facts f WHERE {held}").fetchone()
    return [
        (fact_id, Evidence(cues, wordings[worded], links, total), bonus)
        for fact_id, worded, links, bonus in picked
    ]


def _linked(
    db: sqlite3.Connection, cues: Cues, held: str, wanted: str, files: list[str]
) -> list[Linked]:
    """Returns the wanted facts that have any of the prompt's phrases, roughly the best first.

    Facts that are held but not wanted still show how common a word is. Otherwise each prompt with
    the project's favourite word would bring out a few more, as the session learns the others.
    """
    phrases = [*cues.phrases]
    rows = db.execute(
        f"""SELECT f.id, {wanted}, f.paths, worded.id, matchinfo(fact_index, 'y')
        FROM {INDEXED_FACTS} WHERE fact_index MATCH ? AND {held}""",
        (any_of(phrases),),
    )
    hits = [(row, [*compress(phrases, memoryview(row[4]).cast("I"))]) for row in rows]
    links = {
        phrase: [(said, way, phrase, holders) for said, way in cues.phrases[phrase]]
        for phrase, holders in Counter(phrase for _, found in hits for phrase in found).items()
    }
    worth = {link: _rough_worth(cues, link) for found in links.values() for link in found}
    ranked = []
    for (fact_id, is_wanted, paths, worded, _), found in hits:
        if is_wanted:
            own = sorted(
                (link for phrase in found for link in links[phrase]), key=worth.__getitem__
            )
            best = {link[0]: worth[link] for link in own}  # for each thing that was said
            bonus = FILE_BONUS if files and paths != "[]" and _covers(paths, files) else 0
            ranked.append((sum(best.values()) + bonus, (fact_id, worded, own, bonus)))
    return [one for _, one in sorted(ranked, reverse=True)]


def _rough_worth(cues: Cues, link: Link) -> float:
    said, way, _, holders = link
    size = max(cues.lexicon[word].size for word in said.split())
    return ROUGH_WORTH[way] * size * cues.shares.get(said, 1) / 100 / (1 + SPREAD * log(holders))


def _covers(paths: str, files: list[str]) -> bool:
    import json  # few facts name a path

    return any(glob_covers(glob, file) for glob in json.loads(paths) for file in files)


def _edited_files(db: sqlite3.Connection, session: str) -> list[str]:
    rows = db.execute(
        """SELECT text FROM events WHERE kind = 'edit' AND session_id =
            (SELECT id FROM sessions WHERE native_id = ? AND subagent = '')
        ORDER BY at DESC LIMIT 50""",
        (session,),
    )
    return [row[0].replace("\\", "/") for row in rows]


def _heard_in(db: sqlite3.Connection, session: str) -> list[int]:
    """Returns the ids of the facts that the agent still has from the person or through MCP."""
    rows = db.execute(
        """SELECT fact_id FROM sessions s JOIN receipts ON session_id = s.id
        WHERE native_id = :id AND at > coalesce(compacted_at, 0)
        UNION SELECT fact_id FROM tellings WHERE session = :id AND via = 'mcp'
            AND at > (SELECT coalesce(max(compacted_at), 0) FROM sessions WHERE native_id = :id)""",
        {"id": session},
    )
    return [row[0] for row in rows]


def _among(ids: list[int]) -> str:
    return f"f.id IN ({','.join(map(str, ids))})"
