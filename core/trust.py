"""How far a fact can be relied on today."""

import sqlite3
import time

AUTHORITY_WEIGHTS = {1: 0.5, 2: 0.6, 3: 0.8, 4: 0.9, 5: 1.0}  # by model.Authority
OLD_AFTER_HALF_LIVES = 3
STANDING_KINDS = ("rule", "preference", "convention")
STANDING_WEIGHT = 0.3
SCOPE_BONUS = 0.05  # what holds for the project says more than what holds anywhere


def trust(confidence: float, authority: int, days_old: float, half_life_days: float) -> float:
    """A fact's confidence, weighed by its authority and faded by its age."""
    if days_old < -1:  # a wrong clock, so nobody knows its age
        days_old = half_life_days
    fading: float = 0.5 ** (max(days_old, 0.0) / half_life_days)
    return confidence * AUTHORITY_WEIGHTS[authority] * fading


def standing(trust: float, pinned: bool, times_cited: int) -> float:
    """A fact's weight in any ranking. Being cited shows that it is useful, not true."""
    return trust + 0.3 * pinned + times_cited / (times_cited + 3)


def rank_boosts(
    db: sqlite3.Connection, ids: list[int], now: float, half_life_days: float
) -> dict[int, dict[str, float]]:
    """Returns what each fact's score gains whatever the query, by reason."""
    rows = db.execute(
        "SELECT id, confidence, authority, confirmed_at, pinned, times_cited, scope FROM fact_view"
        f" WHERE id IN ({','.join(map(str, ids))})"
    )
    found = {}
    for fact_id, confidence, authority, confirmed_at, pinned, cited, scope in rows:
        trusted = trust(confidence, authority, (now - confirmed_at) / 86400, half_life_days)
        found[fact_id] = {
            "trust": STANDING_WEIGHT * standing(trusted, False, 0),
            "pin": STANDING_WEIGHT * standing(0, pinned, 0),
            "citations": STANDING_WEIGHT * standing(0, False, cited),
            "scope": SCOPE_BONUS if scope == "project" else 0.0,
        }
    return found


class Ages:
    """Tells which facts are old, by their project's activity and not by the calendar.

    A fact is old once half of its project's sessions began three half-lives or more after it was
    last confirmed. So nothing ages while a project rests, and most of a busy one never does.
    """

    def __init__(self, db: sqlite3.Connection, now: float, half_life_days: float) -> None:
        self._db = db
        self._span = OLD_AFTER_HALF_LIVES * half_life_days * 86400
        # Today's sessions don't count, so that the brief stays the same all day.
        self._midnight = time.mktime((*time.localtime(now)[:3], 0, 0, 0, 0, 0, -1))
        self._middles: dict[int, float] = {}

    def is_old(self, project_id: int | None, kind: str, authority: int, at: float) -> bool:
        """Whether a fact that was last confirmed `at` is old.

        How the person wants work done never is: nobody repeats a rule that is being followed.
        """
        is_standing = kind in STANDING_KINDS and authority >= 3
        if is_standing or project_id is None or at + self._span > self._midnight:
            return False
        if project_id not in self._middles:
            earlier = "FROM sessions WHERE project_id = :id AND started_at < :midnight"
            row = self._db.execute(
                f"""SELECT started_at {earlier} ORDER BY started_at
                LIMIT 1 OFFSET (SELECT count(*) / 2 {earlier})""",
                {"id": project_id, "midnight": self._midnight},
            ).fetchone()
            self._middles[project_id] = row[0] if row else 0.0
        return at + self._span <= self._middles[project_id]
