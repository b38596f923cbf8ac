"""The order of the inbox: how likely the person is to want each proposal."""

from ..clock import DAY
from ..model import Authority, Kind
from .database import Store

# In real inboxes an agent's finding is no worse than the person's unsure words, which are often an
# errand that looks like a rule. Pasted words are worse, and so is a fragment.
NOT_THEIR_WORDS = 0.7  # pasted or scripted words, and tool output
KIND_WEIGHTS = {Kind.LESSON: 1.15, Kind.DECISION: 1.1}
LOST_TO_BREVITY = 0.25  # at most
FULL_LENGTH = 90  # characters
FOR_EACH_SESSION = 0.1  # little, since people repeat errands too
MOST_SESSIONS = 4
LOST_TO_AGE = 0.2  # at most, so that a sure old rule stays above a fresh guess
HALF_LIFE_DAYS = 60


def worth(
    confidence: float, authority: int, kind: str, length: int, sessions: int, days_old: float
) -> float:
    """Returns a proposal's confidence, weighed by what it is, who said it, how often and when."""
    repeats = min(max(sessions, 1), MOST_SESSIONS) - 1
    freshness: float = 0.5 ** (max(days_old, 0) / HALF_LIFE_DAYS)
    return (
        confidence
        * (NOT_THEIR_WORDS if authority == Authority.INFERRED else 1)
        * KIND_WEIGHTS.get(Kind(kind), 1)
        * (1 - LOST_TO_BREVITY * max(1 - length / FULL_LENGTH, 0))
        * (1 + FOR_EACH_SESSION * repeats)
        * (1 - LOST_TO_AGE * (1 - freshness))
    )


def by_worth(store: Store, ids: list[int]) -> list[int]:
    """Sorts proposals, the worthiest first, and among equals the newest."""
    now = store.now()
    rows = store.tuples(
        """SELECT f.id, confidence, coalesce(max(authority), 1), kind, length(f.text),
            count(DISTINCT coalesce(s.parent_id, s.id)), coalesce(max(at), learned_at)
        FROM json_each(?) wanted CROSS JOIN facts f ON f.id = wanted.value
        LEFT JOIN receipts r ON fact_id = f.id LEFT JOIN sessions s ON s.id = r.session_id
        GROUP BY f.id""",
        (ids,),
    )
    ranks = {
        fact_id: (
            worth(confidence, authority, kind, length, sessions, (now - at) / DAY),
            at,
            fact_id,
        )
        for fact_id, confidence, authority, kind, length, sessions, at in rows
    }
    return sorted(ranks, key=ranks.__getitem__, reverse=True)
