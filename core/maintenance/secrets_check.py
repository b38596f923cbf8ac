"""Looks for secrets that an earlier version stored because its patterns missed them."""

from ..redaction.redact import redact
from ..store.database import Store
from .erasure import Target, What, erasure_of
from .finding import Finding, unwell, well

OLDEST_EVENTS = 10_000  # keeps the check short in a large store; `forget --secrets` reads them all


def check_secrets(store: Store) -> Finding:
    """It has no fix, since erasing can't be undone and may take facts with it."""
    query = """SELECT branch FROM sessions WHERE branch != ''
        UNION ALL SELECT * FROM (SELECT text FROM events ORDER BY id LIMIT ?)"""
    texts = store.tuples(query, (OLDEST_EVENTS,))
    if erasure_of(store, Target(What.SECRETS)).facts or any(redact(t) != t for (t,) in texts):
        remedy = "`memtui forget --secrets` shows what it would erase, and asks."
        return unwell("secrets", "The store holds some that an earlier version missed.", remedy)
    return well("secrets", f"None was found in the facts or the first {OLDEST_EVENTS:,} events.")
