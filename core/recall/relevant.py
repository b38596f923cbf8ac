"""The few facts that bear on one prompt: usually none."""

import sqlite3

from ..config.recall import Limits
from .cues import Cues
from .evidence import FILE_BONUS, convincing
from .known import known_facts, told_in
from .lines import block

INTRO = "Memory that may bear on this prompt. If you rely on a fact, cite its [id]."
MOST_FACTS = 3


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
    if not (cues := Cues(prompt)).words:
        return "", []
    new = f"NOT {_among(already_told + _heard_in(db, session))}"
    new_here = f"{told_in(project_id)} AND {new}"
    # A fact that the session knows still leads to a rival that it doesn't.
    rivalled = f"""SELECT fact_a + fact_b - f.id FROM open_conflicts
        JOIN facts f ON f.id IN (fact_a, fact_b) WHERE {new}"""
    wanted = f"({new} OR f.id IN ({rivalled}))"
    found = convincing(db, cues, told_in(project_id), wanted, _edited_files(db, session))
    if not found:
        return "", []
    from ..store.rank import rank_facts  # most prompts never get this far

    phrases = sorted({phrase for evidence in found for phrase in evidence.phrases})
    bonuses = {evidence.fact_id: FILE_BONUS for evidence in found if evidence.about_file}
    among = _among([evidence.fact_id for evidence in found])
    best = rank_facts(db, phrases, among, now, limits.half_life_days, MOST_FACTS, bonuses)
    sides = "SELECT fact_a + fact_b - ? FROM open_conflicts WHERE ? IN (fact_a, fact_b) LIMIT 2"
    order = [n for id_ in best for n in (id_, *(row[0] for row in db.execute(sides, (id_, id_))))]
    facts = known_facts(db, f"{_among(order)} AND {new_here}", now, limits)
    facts.sort(key=lambda fact: order.index(fact.id))
    if not facts:
        return "", []
    return block([INTRO, *(f"- {fact.line()}" for fact in facts)]), [fact.id for fact in facts]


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
