"""The facts that an agent may be told, as of today. Nothing here changes within a day."""

import sqlite3
import time

from ..config.recall import Limits
from ..trust import OLD_BELOW, standing, trust
from .lines import fact_line

REPOSITORY = 3  # model.Authority


class Known:
    __slots__ = ("cited", "disputed", "id", "kind", "pinned", "row", "scope", "trust", "worth")

    @property
    def is_read_off_manifests(self) -> bool:
        authority, is_borne_out = self.row[7], self.row[-1]
        return bool(is_borne_out and authority == REPOSITORY)

    def __init__(self, row: tuple, today: int, limits: Limits) -> None:  # type: ignore[type-arg]
        self.row = row
        self.id, self.kind, self.scope, self.pinned, self.disputed, self.cited = row[:6]
        confidence, authority, confirmed_at = row[6:9]
        days_old = today - _day_number(confirmed_at)
        self.trust = trust(confidence, authority, days_old, limits.half_life_days)
        self.worth = standing(self.trust, self.pinned, self.cited)

    def line(self, mark_dispute: bool = True) -> str:
        authority, confirmed_at, text, rationale, missing, moves = self.row[7:-1]
        if rationale and rationale not in text:
            text = f"{text} (why: {rationale})"
        old_since = date(confirmed_at) if self.trust < OLD_BELOW else ""
        by_agent = authority < REPOSITORY
        disputed = self.disputed and mark_dispute
        return fact_line(self.id, text, disputed, old_since, by_agent, missing, moves)


def date(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def _day_number(at: float) -> int:
    return int((at + time.localtime(at).tm_gmtoff) // 86400)


def known_facts(db: sqlite3.Connection, condition: str, now: float, limits: Limits) -> list[Known]:
    """Those that meet a condition on `facts f`, and the least trust that was asked for."""
    rows = db.execute(
        f"""SELECT f.id, f.kind, f.scope, f.pinned, v.status = 'disputed', v.times_cited,
            f.confidence, v.authority, v.confirmed_at, f.text, f.rationale,
            (SELECT group_concat(name, ', ') FROM link_view WHERE fact_id = f.id AND flagged),
            (SELECT group_concat(move, ', ') FROM link_view WHERE fact_id = f.id),
            f.id IN (SELECT fact_id FROM confirmations)
        FROM facts f CROSS JOIN fact_view v ON v.id = f.id WHERE {condition}"""
    )
    today = _day_number(now)
    facts = (Known(tuple(row), today, limits) for row in rows)
    return [fact for fact in facts if fact.trust >= limits.min_trust]


def told_in(project_id: int | None) -> str:
    """The condition for facts that hold in a project, or in any (None)."""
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
