"""Writes the brief: what an agent is told at the start of a session.

Prompt caches hold only while the bytes do. So dates are absolute, age is judged by the day, and
the one part that changes with each session, the index of sessions, comes last.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import tee

from ..config.recall import Limits
from .facts import Known, block, date, in_force_in, known_facts, safe_line, size
from .loaded_rules import already_loaded

INTRO = "Memory from this person's earlier sessions. When you rely on a fact, cite its [id]."
STORE = "When a lasting decision is made, store it with memtui's MCP tool memory_decide."
DISPUTED = "Disputed, so ask before relying on either side:"
SECTIONS = {
    "preference": "Preferences:",
    "stack": "Project profile:",
    "convention": "Project profile:",
    "rule": "Working rules:",
    "lesson": "Lessons:",
    "decision": "Decisions:",
}
ORDER = [*dict.fromkeys(SECTIONS.values()), DISPUTED]
RECENT_SESSIONS = 4
SESSIONS_SHARE = 0.1
SHORTEST_LINE = 16
LARGEST_BRIEF_TOKENS = 2250  # above about 9,000 bytes, agents cut the text or move it to a file
Entry = list[Known]  # a fact, or the two sides of a conflict


def brief(
    db: sqlite3.Connection,
    project_id: int | None,
    now: float,
    limits: Limits,
    session: str = "",
    besides: list[int] | None = None,
) -> tuple[str, list[int]]:
    """Returns the brief's text, and the ids of the facts in it.

    `session` is left out of the index of sessions. `besides` are facts that the agent has from its
    own rules files.
    """
    budget = limits.max_tokens * 4
    room = budget - size(block([INTRO, STORE]))
    if room < 0:
        return "", []
    reserved = int(budget * SESSIONS_SHARE) if room > 1000 else 0
    news = f"{in_force_in(project_id)} AND f.id NOT IN ({','.join(map(str, besides or ()))})"
    lines, ids = fact_sections(db, news, now, limits, room - reserved)
    room -= sum(map(size, lines))
    return block([INTRO, *lines, STORE, *_session_index(db, project_id, session, room)]), ids


def brief_for(
    db: sqlite3.Connection,
    host: str,
    folder: str,
    project_id: int,
    now: float,
    limits: Limits,
    session: str = "",
) -> tuple[str, list[int], list[int]]:
    """Returns the brief that a hook gives this agent in this folder.

    That is its text, the ids of its facts, and the ids of those that the agent's rules files hold.
    """
    loaded = already_loaded(db, host, folder, project_id)
    capped = Limits(hook_budget(limits), limits.min_trust, limits.half_life_days)
    text, ids = brief(db, project_id, now, capped, session, loaded)
    return text, ids, loaded


def hook_budget(limits: Limits) -> int:
    return min(limits.max_tokens, LARGEST_BRIEF_TOKENS)


def fact_sections(
    db: sqlite3.Connection, condition: str, now: float, limits: Limits, room: int
) -> tuple[list[str], list[int]]:
    """Returns the lines and the ids of as many facts as fit in `room` bytes, under headings."""
    count, leaders = db.execute(
        f"""SELECT count(*), group_concat(f.id) FILTER (WHERE f.pinned OR f.kind = 'rule')
        FROM facts f WHERE {condition}"""
    ).fetchone()
    if limits.min_trust > 0:
        count = len(known_facts(db, condition, now, limits))
    entries, again = tee(_by_priority(db, condition, leaders or "", now, limits))
    sections, ids = _fill(entries, room)
    closing = []
    if len(ids) < count:
        room -= size(_left_out(count))
        sections, ids = _fill(again, room)
        closing = [_left_out(count - len(ids))] if room >= 0 else []
    lines = [line for title in ORDER if title in sections for line in (title, *sections[title])]
    return lines + closing, sorted(ids)


def _left_out(count: int) -> str:
    return f"{count} more left out for space; memory_recall finds them."


def _by_priority(
    db: sqlite3.Connection, condition: str, leaders: str, now: float, limits: Limits
) -> Iterator[Entry]:
    """Yields entries by priority. The `leaders`, pins and rules, are read first and may suffice."""
    rivals = db.execute(
        f"""SELECT fact_a FROM conflicts WHERE fact_b IN ({leaders})
        UNION ALL SELECT fact_b FROM conflicts WHERE fact_a IN ({leaders})"""
    )
    first = f"f.id IN ({','.join([leaders, *(str(rival) for (rival,) in rivals)])})"
    facts: list[Known] = []
    for leading, among in ((True, first), (False, f"NOT {first}")):
        facts += known_facts(db, f"{among} AND ({condition})", now, limits)
        entries = (entry for entry in _entries(db, facts) if _comes_first(entry) == leading)
        yield from sorted(entries, key=_priority)


def _comes_first(entry: Entry) -> bool:
    return any(fact.pinned or fact.kind == "rule" for fact in entry)


def _entries(db: sqlite3.Connection, facts: list[Known]) -> list[Entry]:
    disputed = {fact.id: fact for fact in facts if fact.disputed}
    ids = ",".join(map(str, disputed))
    pairs = db.execute(f"SELECT fact_a, fact_b FROM open_conflicts WHERE fact_a IN ({ids})")
    conflicts = [[disputed[a], disputed[b]] for a, b in pairs if b in disputed]
    paired = {fact.id for pair in conflicts for fact in pair}
    return conflicts + [[fact] for fact in facts if fact.id not in paired]


def _priority(entry: Entry) -> tuple[bool, bool, bool, bool, float, int, int]:
    """Sorts pinned facts first, then rules, then conflicts, and within each by trust and use.

    What an agent can read in the manifests comes last, though its trust is renewed daily.
    """
    first, last = entry[0], entry[-1]
    return (
        not (first.pinned or last.pinned),
        "rule" not in (first.kind, last.kind),
        first is last,
        first is last and first.is_read_off_manifests,
        -max(first.worth, last.worth),
        -last.id,
        -first.id,
    )


def _fill(entries: Iterable[Entry], room: int) -> tuple[dict[str, list[str]], set[int]]:
    sections: dict[str, list[str]] = {}
    ids: set[int] = set()
    misses = 0
    for entry in entries:
        if len(entry) == 1:
            title, line = SECTIONS[entry[0].kind], f"- {entry[0].line()}"
        else:
            title, line = DISPUTED, "- " + " VERSUS ".join(fact.line(False) for fact in entry)
        cost = size(line) + (0 if title in sections else size(title))
        if cost <= room:
            room -= cost
            sections.setdefault(title, []).append(line)
            ids.update(fact.id for fact in entry)
        elif (misses := misses + 1) > 20 or room < SHORTEST_LINE:
            break
    return sections, ids


def _session_index(
    db: sqlite3.Connection, project_id: int | None, session: str, room: int
) -> list[str]:
    # A title often repeats a fact, and must not bring back one that is no longer in force.
    rows = db.execute(
        f"""SELECT started_at, host, coalesce(title, opening) AS name FROM sessions s
        WHERE {"1" if project_id is None else f"project_id = {project_id:d}"}
            AND parent_id IS NULL AND event_count AND NOT scripted AND native_id != ?
            AND name IS NOT NULL AND imported_from IS NULL AND NOT EXISTS (
                SELECT 1 FROM receipts JOIN facts f ON f.id = fact_id
                WHERE session_id = s.id AND (speaker = 'person' OR event_id)
                AND (f.status != 'current' OR EXISTS (
                    SELECT 1 FROM ledger WHERE fact_id = f.id AND action = 'edited')))
        ORDER BY started_at DESC LIMIT {RECENT_SESSIONS}""",
        (session,),
    )
    lines = ["Recent sessions (memory_search looks inside):"]
    for at, host, name in rows:
        short = name if len(name) <= 60 else name[:59] + "…"
        lines.append(f"- {date(at)} {host}: {safe_line(short)}")
    while lines and sum(map(size, lines)) > room:
        lines.pop()
    return lines if len(lines) > 1 else []
