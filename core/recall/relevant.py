"""Chooses the few facts that bear on one prompt: usually none."""

import sqlite3
from collections import Counter
from itertools import compress, count, pairwise
from math import log

from ..config.recall import Limits
from ..text.terms import INDEXED_FACTS, any_of, words
from .cues import Cues, forms, weight_of
from .facts import block, glob_covers, in_force_in, known_facts

INTRO = "Memory that may bear on this prompt. If you rely on a fact, cite its [id]."
MOST_FACTS = 3

# In the weights of `cues`.
NEEDED = 0.7
NEEDED_FOR_BULK = 0.04  # more for each unusual word in the prompt
MOST_NEEDED = 2.1  # two unusual words, however long a paste is
SPREAD = 0.35  # how fast a word loses its worth as more of the project's facts have it
SUBJECT_BONUS = 0.2
FILE_BONUS = 0.5
SHARE_OF_BEST = 0.6
CANDIDATES = 12
OCCASIONS = ("before", "after", "when", "whenever", "for")

Match = tuple[int, list[str], float]  # a fact's id, the phrases that it shares, and its file bonus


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
    if not (cues := Cues(prompt)).words:
        return "", []
    new = f"NOT {_among(already_told + _heard_in(db, session))}"
    new_here = f"{in_force_in(project_id)} AND {new}"
    # A fact that the session knows still leads to a rival that it doesn't.
    rivalled = f"""SELECT fact_a + fact_b - f.id FROM open_conflicts
        JOIN facts f ON f.id IN (fact_a, fact_b) WHERE f.status = 'current' AND {new}"""
    wanted = f"({new} OR f.id IN ({rivalled}))"
    found = _strong_matches(db, cues, in_force_in(project_id), wanted, _edited_files(db, session))
    if not found:
        return "", []
    from ..store.rank import rank_facts  # most prompts never get this far

    phrases = sorted({phrase for _, shared, _ in found for phrase in shared})
    bonuses = {fact_id: bonus for fact_id, _, bonus in found}
    among = _among([*bonuses])
    best = rank_facts(db, phrases, among, now, limits.half_life_days, MOST_FACTS, bonuses)
    sides = """SELECT f.id FROM open_conflicts CROSS JOIN facts f ON f.id = fact_a + fact_b - ?
        WHERE ? IN (fact_a, fact_b) AND f.status = 'current' LIMIT 2"""
    order = [n for id_ in best for n in (id_, *(row[0] for row in db.execute(sides, (id_, id_))))]
    facts = known_facts(db, f"{_among(order)} AND {new_here}", now, limits)
    facts.sort(key=lambda fact: order.index(fact.id))
    if not facts:
        return "", []
    return block([INTRO, *(f"- {fact.line()}" for fact in facts)]), [fact.id for fact in facts]


def _strong_matches(
    db: sqlite3.Connection, cues: Cues, held: str, wanted: str, files: list[str]
) -> list[Match]:
    """Returns the facts that share more with the prompt than chance would.

    `held` and `wanted` are conditions on `facts f`. Facts that are held but not wanted still show
    how common a word is. Otherwise each prompt with the project's favourite word would bring out a
    few more, as the session learns the others.
    """
    options = [(n, *option) for n, cue in enumerate(cues.strongest()) for option in cue.items()]
    if not options:
        return []
    rows = db.execute(
        f"SELECT f.id, {wanted}, f.text, f.paths, matchinfo(fact_index, 'y') FROM {INDEXED_FACTS}"
        f" WHERE fact_index MATCH ? AND {held}",
        (any_of([phrase for _, phrase, _ in options]),),
    )
    hits = [(row, [*compress(count(), memoryview(row[4]).cast("I"))]) for row in rows]
    holders = Counter(place for _, places in hits for place in places)
    worth = {place: options[place][2] / (1 + SPREAD * log(n)) for place, n in holders.items()}
    needed = min(NEEDED + NEEDED_FOR_BULK * cues.bulk, MOST_NEEDED)
    found = []
    for (fact_id, is_wanted, text, paths, _), places in hits:
        if not is_wanted:
            continue
        best = {options[place][0]: place for place in sorted(places, key=worth.__getitem__)}
        shared = {options[place][1]: worth[place] for place in best.values()}
        bonus = FILE_BONUS if files and paths != "[]" and _covers(paths, files) else 0
        weight = sum(shared.values()) + bonus
        if weight + SUBJECT_BONUS >= needed:
            found.append((weight, fact_id, text, [*shared], bonus))
    ranked = [
        (weight + (SUBJECT_BONUS if _is_about(text, phrases) else 0), (fact_id, phrases, bonus))
        for weight, fact_id, text, phrases, bonus in sorted(found, reverse=True)[:CANDIDATES]
    ]
    best_weight = max((weight for weight, _ in ranked), default=0)
    return [match for weight, match in ranked if weight >= max(needed, best_weight * SHARE_OF_BEST)]


def _is_about(text: str, phrases: list[str]) -> bool:
    """Whether a phrase names the fact's subject (its first words) or occasion (after "before")."""
    found = words(text)
    leading = [word for word in found[:12] if weight_of(word)][:2]
    leading += [word for before, word in pairwise(found) if before in OCCASIONS]
    asked = {form for phrase in phrases for form in forms(phrase.split()[0])}
    return any(asked.intersection(forms(word)) for word in leading)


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
