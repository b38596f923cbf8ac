"""Chooses the few facts that bear on one prompt: usually none."""

import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import compress, count
from math import log

from ..config.recall import Limits
from ..text.terms import INDEXED_FACTS, any_of
from .cues import Cues
from .everyday import novelty
from .facts import block, glob_covers, in_force_in, known_facts
from .wording import Wording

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
CANDIDATES = 24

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
    files, novelty_of = _edited_files(db, session), partial(novelty, db, project_id, session, now)
    found = _strong_matches(db, cues, in_force_in(project_id), wanted, files, novelty_of)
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
    db: sqlite3.Connection,
    cues: Cues,
    held: str,
    wanted: str,
    files: list[str],
    novelty_of: Callable[[set[str]], dict[str, float]],
) -> list[Match]:
    """Returns the facts that share more with the prompt than chance would.

    `held` and `wanted` are conditions on `facts f`. Facts that are held but not wanted still show
    how common a word is. Otherwise each prompt with the project's favourite word would bring out a
    few more, as the session learns the others.
    """
    options = [
        (typed, *option) for typed, cue in cues.strongest().items() for option in cue.items()
    ]
    if not options:
        return []
    rows = db.execute(
        f"""SELECT f.id, {wanted}, f.paths, matchinfo(fact_index, 'y'), worded.id
        FROM {INDEXED_FACTS} WHERE fact_index MATCH ? AND {held}""",
        (any_of([phrase for _, phrase, _ in options]),),
    )
    hits = [(row, [*compress(count(), memoryview(row[3]).cast("I"))]) for row in rows]
    holders = Counter(place for _, places in hits for place in places)
    worth = {place: options[place][2] / (1 + SPREAD * log(n)) for place, n in holders.items()}
    needed = min(NEEDED + NEEDED_FOR_BULK * cues.bulk, MOST_NEEDED)
    found = []
    for (fact_id, is_wanted, paths, _, worded), places in hits:
        if not is_wanted:
            continue
        best = {options[place][0]: worth[place] for place in sorted(places, key=worth.__getitem__)}
        bonus = FILE_BONUS if files and paths != "[]" and _covers(paths, files) else 0
        if (most := sum(best.values()) + bonus) + SUBJECT_BONUS >= needed:
            found.append((most, fact_id, worded, places, bonus))
    if not (found := sorted(found, reverse=True)[:CANDIDATES]):
        return []
    novelty = novelty_of({options[place][0] for *_, places, _ in found for place in places})
    ranked = []
    for _, fact_id, worded, places, bonus in found:
        matches = [(*options[place][:2], worth[place]) for place in places]
        weight, phrases = _weighed(Wording(db, worded, cues.stems), matches, novelty)
        ranked.append((weight + bonus, (fact_id, phrases, bonus)))
    least = max(needed, max(weight for weight, _ in ranked) * SHARE_OF_BEST)
    return [match for weight, match in ranked if weight >= least]


def _weighed(
    wording: Wording, matches: list[tuple[str, str, float]], novelty: dict[str, float]
) -> tuple[float, list[str]]:
    """Returns a fact's weight and phrases. A match is a typed word, its answer, and their worth.

    An everyday word, such as "commit", calls for its rule, but not for each lesson that has it.
    """
    best: dict[str, tuple[float, str]] = {}
    for typed, phrase, worth in matches:
        worth *= wording.share_for(typed, phrase) * (novelty[typed] if wording.is_specific else 1)
        best[typed] = max(best.get(typed, (0, "")), (worth, phrase))
    shared = {phrase: worth for worth, phrase in sorted(best.values()) if worth}
    return sum(shared.values()) + SUBJECT_BONUS * wording.is_about([*shared]), [*shared]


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
