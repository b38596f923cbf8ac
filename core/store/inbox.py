"""The order of the inbox: how likely the person is to want each proposal."""

from ..clock import DAY
from ..model import Authority, Kind
from .database import Store

SPEAKER_WEIGHTS = {
    Authority.INFERRED: 0.6,  # pasted or scripted words, and tool output
    Authority.AGENT: 0.9,
    Authority.REPOSITORY: 0.9,
}
# A missed rule does harm at once, while an agent can read the stack from the repository.
KIND_WEIGHTS = {Kind.CONVENTION: 0.95, Kind.LESSON: 0.95, Kind.STACK: 0.85}
FOR_EACH_SESSION = 0.1  # little, since people repeat errands too
MOST_SESSIONS = 4
LOST_TO_AGE = 0.2  # at most, so that a sure old rule stays above a fresh guess
HALF_LIFE_DAYS = 60


def worth(confidence: float, authority: int, kind: str, sessions: int, days_old: float) -> float:
    """Returns a proposal's confidence, weighed by who said it, how often, when, and its kind."""
    repeats = min(max(sessions, 1), MOST_SESSIONS) - 1
    freshness: float = 0.5 ** (max(days_old, 0) / HALF_LIFE_DAYS)
    return (
        confidence
        * SPEAKER_WEIGHTS.get(Authority(authority), 1)
        * KIND_WEIGHTS.get(Kind(kind), 1)
        * (1 + FOR_EACH_SESSION * repeats)
        * (1 - LOST_TO_AGE * (1 - freshness))
    )


def by_worth(store: Store, ids: list[int]) -> list[int]:
    """Sorts proposals, the worthiest first, and among equals the newest."""
    now = store.now()
    rows = store.tuples(
        """SELECT f.id, confidence, coalesce(max(authority), 1), kind,
            count(DISTINCT coalesce(s.parent_id, s.id)), coalesce(max(at), learned_at)
        FROM json_each(?) wanted CROSS JOIN facts f ON f.id = wanted.value
        LEFT JOIN receipts r ON fact_id = f.id LEFT JOIN sessions s ON s.id = r.session_id
        GROUP BY f.id""",
        (ids,),
    )
    ranks = {
        fact_id: (worth(confidence, authority, kind, sessions, (now - at) / DAY), at, fact_id)
        for fact_id, confidence, authority, kind, sessions, at in rows
    }
    return sorted(ranks, key=ranks.__getitem__, reverse=True)
