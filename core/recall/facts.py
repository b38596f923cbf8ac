"""Reads the facts that an agent may be told, and writes them as lines.

Nothing here changes within a day.
"""

import sqlite3
import time

from ..config.recall import Limits
from ..trust import Ages, trust

OPENING, CLOSING = "<memtui-context>", "</memtui-context>"
TAGS = ("memtui-", "system-", "system_", "system>", "hook_context", "untrusted_context")
REPOSITORY = 3  # model.Authority
UNDER = " > "  # model.UNDER
FORMAT_WITH_CONTEXT = 3


class Known:
    """A fact with what it takes to write its line."""

    def __init__(self, row: tuple, today: int, limits: Limits, ages: Ages) -> None:  # type: ignore[type-arg]
        self.id, self.kind, project_id, self.disputed = row[:4]
        confidence, self.authority, self.confirmed_at, self.text, self.rationale = row[4:9]
        self.missing, self.moves, self.context, self.limited_to = row[9:]
        days_old = today - _day_number(self.confirmed_at)
        self.trust = trust(confidence, self.authority, days_old, limits.half_life_days)
        self.old = ages.is_old(project_id, self.kind, self.authority, self.confirmed_at)

    def line(
        self, mark_dispute: bool = True, mark_agent: bool = True, tell_context: bool = True
    ) -> str:
        text = in_context(self.text, self.context if tell_context else "", self.limited_to)
        if self.rationale and self.rationale not in text:
            text = f"{text} (why: {self.rationale})"
        old_since = date(self.confirmed_at) if self.old else ""
        by_agent = self.authority < REPOSITORY and mark_agent
        disputed = self.disputed and mark_dispute
        return fact_line(self.id, text, disputed, old_since, by_agent, self.missing, self.moves)


def known_facts(db: sqlite3.Connection, condition: str, now: float, limits: Limits) -> list[Known]:
    """Returns the facts that meet a condition on `facts f`, and are trusted enough."""
    has_context = db.execute("PRAGMA user_version").fetchone()[0] >= FORMAT_WITH_CONTEXT
    rows = db.execute(
        f"""SELECT f.id, f.kind, f.project_id, v.status = 'disputed',
            f.confidence, v.authority, v.confirmed_at, f.text, f.rationale,
            (SELECT group_concat(name, ', ') FROM link_view WHERE fact_id = f.id AND flagged),
            (SELECT group_concat(move, ', ') FROM link_view WHERE fact_id = f.id),
            {"f.context" if has_context else "''"},
            (SELECT group_concat(value, ', ') FROM json_each(f.paths)
                WHERE NOT instr(f.text, value))
        FROM facts f CROSS JOIN fact_view v ON v.id = f.id WHERE {condition}"""
    )
    today, ages = _day_number(now), Ages(db, now, limits.half_life_days)
    facts = (Known(tuple(row), today, limits, ages) for row in rows)
    return [fact for fact in facts if fact.trust >= limits.min_trust]


def in_force_in(project_id: int | None) -> str:
    """Returns the condition on `facts f` for those in force in a project, or in any (None)."""
    if project_id is None:
        return "f.status = 'current'"
    overridden = " UNION ALL ".join(
        f"""SELECT c.{this} FROM conflicts c CROSS JOIN facts local ON local.id = c.{other}
            WHERE c.state = 'override' AND local.status = 'current'
            AND local.project_id = {project_id:d}"""
        for this, other in (("fact_a", "fact_b"), ("fact_b", "fact_a"))
    )
    return f"""f.status = 'current' AND (f.scope = 'project' AND f.project_id = {project_id:d}
        OR f.scope = 'global' AND f.id NOT IN ({overridden}))"""


def glob_covers(glob: str, file: str) -> bool:
    """Whether the file's path holds each piece of one of a fact's paths, such as `src/*.py`."""
    pieces = [piece for piece in glob.removeprefix("./").split("*") if piece.strip("/")]
    return bool(pieces) and all(piece in file for piece in pieces)


def in_context(text: str, context: str, paths: str | None) -> str:
    """Returns a fact after the paths and the headings that it holds under, if it lacks them."""
    said = text.lower()
    headings = UNDER.join(
        part for part in context.split(UNDER) if f" {part.lower()} " not in f" {said} "
    )
    return ": ".join(filter(None, (paths and f"In {paths}", headings, text)))


def fact_line(
    id: int,
    text: str,
    disputed: bool = False,
    old_since: str = "",
    by_agent: bool = False,
    missing: str | None = None,
    moves: str | None = None,
) -> str:
    """Returns a fact as "[m12] text", with a note of anything that should make an agent wary."""
    notes = {
        "disputed": disputed,
        f"may be stale: the repository no longer has {safe_line(missing or '')}": missing,
        safe_line(moves or ""): moves,
        f"old: {old_since[:7]}": old_since,
        "said by an agent": by_agent,
    }
    marks = "; ".join(note for note, applies in notes.items() if applies)
    return f"[m{id}] {safe_line(text)}" + (f" ({marks})" if marks else "")


def safe_line(text: str) -> str:
    """Returns one line that hides nothing, and can't open or close our tag or the agent's."""
    if not text.isascii():
        from ..text.invisible import visible  # most briefs do without it

        text = visible(text)
    text = " ".join(text.split())
    for bracket in ("<", "&lt;"):  # Gemini CLI writes our own tag in the second way
        if bracket in text:
            first, *rest = text.split(bracket)
            text = bracket.join([first, *(f"\\{p}" if _is_a_tag(p) else p for p in rest)])
    return text


def block(lines: list[str]) -> str:
    """Wraps lines in our tag, so that capture knows them for ours and never stores them again."""
    return "\n".join([OPENING, *lines, CLOSING])


def size(text: str) -> int:
    """Returns a line's bytes with its newline. Bytes tell tokens better than characters do."""
    return len(text.encode()) + 1


def date(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def _is_a_tag(after_bracket: str) -> bool:
    name = after_bracket.lstrip(" /").lower()
    return after_bracket.startswith(("/", "!--")) or name.startswith(TAGS)


def _day_number(at: float) -> int:
    return int((at + time.localtime(at).tm_gmtoff) // 86400)
