"""The few facts that bear on one prompt: usually none."""

import json
import sqlite3

from ..search.terms import INDEXED_FACTS, STOP_WORDS, any_of, words
from .known import known_facts, told_in
from .limits import Limits
from .lines import block

INTRO = "Memory that may bear on this prompt. If you rely on a fact, cite its [id]."
MOST_FACTS = 3
CANDIDATES = 12
MOST_TERMS = 40
READ_CHARACTERS = 4000
FILE_BONUS = 0.5
# Words of any request, and the names of the kinds, which every fact is indexed under.
EVERYDAY_WORDS = frozenset(
    """add always another anything app back because better call change check code continue
    convention create decided decision don done each else every explain file find first fix get
    give go going good help instead issue keep know last lesson let like ll look make many much
    need never new next no not now ok okay old one only other please prefer preference problem
    project put re remove right rule run same say see set show something stack start still sure
    take tell thank thanks thing think time too try two update use used uses using ve want way well
    work working write yes""".split()  # noqa: SIM905
)


def relevant(
    db: sqlite3.Connection,
    project_id: int,
    prompt: str,
    session: str,
    already_told: list[int],
    now: float,
    limits: Limits,
) -> tuple[str, list[int]]:
    """The text, and the ids of the facts in it."""
    if not (terms := _terms(prompt)):
        return "", []
    new = f"NOT {_among(already_told + _heard_in(db, session))}"
    new_here = f"{told_in(project_id)} AND {new}"
    # A fact that the session knows still leads to a rival that it doesn't.
    rivalled = f"""SELECT fact_a + fact_b - f.id FROM open_conflicts
        JOIN facts f ON f.id IN (fact_a, fact_b) WHERE {new}"""
    wanted = f"{told_in(project_id)} AND ({new} OR f.id IN ({rivalled}))"
    shared, on_file = _candidates(db, terms, wanted, _edited_files(db, session))
    if not shared:
        return "", []
    from ..search.rank import rank_facts  # most prompts never get this far

    phrases = sorted({term for found in shared.values() for term in found})
    bonuses = dict.fromkeys(on_file, FILE_BONUS)
    among = _among([*shared])
    best = rank_facts(db, phrases, among, now, limits.half_life_days, MOST_FACTS, bonuses)
    sides = "SELECT fact_a + fact_b - ? FROM open_conflicts WHERE ? IN (fact_a, fact_b) LIMIT 2"
    order = [n for id_ in best for n in (id_, *(row[0] for row in db.execute(sides, (id_, id_))))]
    facts = known_facts(db, f"{_among(order)} AND {new_here}", now, limits)
    facts.sort(key=lambda fact: order.index(fact.id))
    if not facts:
        return "", []
    return block([INTRO, *(f"- {fact.line()}" for fact in facts)]), [fact.id for fact in facts]


def _terms(prompt: str) -> list[str]:
    telling = {
        word.removesuffix("s"): word
        for word in words(prompt[:READ_CHARACTERS].lower().replace("in order to", ""))
        if len(word) > 1 and not word.isdigit()
        if word not in STOP_WORDS and not {word, word.removesuffix("s")} & EVERYDAY_WORDS
    }
    return [*telling.values()][:MOST_TERMS]


def _candidates(
    db: sqlite3.Connection, terms: list[str], condition: str, files: list[str]
) -> tuple[dict[int, list[str]], list[int]]:
    """Facts that share enough with the prompt, with the terms; and those about an edited file.

    The longer the prompt, the more it shares by chance. A word that many facts have counts half.
    """
    needed = 1 if len(terms) <= 6 else 2 if len(terms) <= 24 else 3
    rows = db.execute(
        f"SELECT f.id, matchinfo(fact_index, 'nx'), f.paths FROM {INDEXED_FACTS}"
        f" WHERE fact_index MATCH ? AND {condition}",
        (any_of(terms),),
    )
    scored = []
    for fact_id, match, paths in rows:
        counts = memoryview(match).cast("I")
        common = max(8, counts[0] // 20)
        found = [n for n, hits in enumerate(counts[1::3]) if hits]
        evidence = sum(1 if counts[3 + 3 * n] <= common else 0.5 for n in found)
        about_file = paths != "[]" and _covers(json.loads(paths), files)
        if evidence + about_file >= needed:
            scored.append((evidence + about_file, fact_id, about_file, found))
    best = sorted(scored, reverse=True)[:CANDIDATES]
    shared = {fact_id: [terms[n] for n in found] for _, fact_id, _, found in reversed(best)}
    return shared, [fact_id for _, fact_id, about_file, _ in best if about_file]


def _covers(globs: list[str], files: list[str]) -> bool:
    pieces = ([p for p in glob.removeprefix("./").split("*") if p.strip("/")] for glob in globs)
    return any(parts and all(p in file for p in parts) for parts in pieces for file in files)


def _edited_files(db: sqlite3.Connection, session: str) -> list[str]:
    rows = db.execute(
        """SELECT text FROM events WHERE kind = 'edit' AND session_id =
            (SELECT id FROM sessions WHERE native_id = ? AND subagent = '')
        ORDER BY at DESC LIMIT 50""",
        (session,),
    )
    return [row[0].replace("\\", "/") for row in rows]


def _heard_in(db: sqlite3.Connection, session: str) -> list[int]:
    """Ids of the facts that the agent has from the person or through MCP, and still has in view."""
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
