"""The record of calls: the daily cap, and how long to hold off after a fault."""

from dataclasses import dataclass
from itertools import takewhile

from .. import clock
from ..store.database import Store

FIRST_PAUSE, LONGEST_PAUSE = 300, 6 * 3600
KEPT_SECONDS = 30 * clock.DAY


@dataclass(frozen=True)
class Usage:
    calls_today: int
    tokens_today: int
    faults_today: int
    fault: str | None  # of the latest call
    retry_at: float  # no call starts by itself before this


def usage(store: Store) -> Usage:
    calls, tokens, faults = store.db.execute(
        "SELECT count(*), coalesce(sum(tokens), 0), count(fault) FROM model_calls WHERE at >= ?",
        (clock.parse_date("today"),),
    ).fetchone()
    latest = store.db.execute("SELECT at, fault FROM model_calls ORDER BY id DESC LIMIT 10")
    if not (failed := [*takewhile(lambda call: call["fault"], latest.fetchall())]):
        return Usage(calls, tokens, faults, None, 0)
    pause = min(FIRST_PAUSE * 2 ** (len(failed) - 1), LONGEST_PAUSE)
    return Usage(calls, tokens, faults, failed[0]["fault"], failed[0]["at"] + pause)


def begin_call(store: Store, cap: int, tokens: int) -> int | None:
    """Counts it first, so that a call whose process dies is counted too. None at the cap."""
    with store.writing():
        store.db.execute("DELETE FROM model_calls WHERE at < ?", (clock.now() - KEPT_SECONDS,))
        if usage(store).calls_today >= cap:
            return None
        query = "INSERT INTO model_calls (at, tokens) VALUES (?, ?)"
        return store.db.execute(query, (clock.now(), tokens)).lastrowid


def end_call(store: Store, call_id: int, tokens: int, fault: str | None = None) -> None:
    query = "UPDATE model_calls SET tokens = tokens + ?, fault = ? WHERE id = ?"
    store.db.execute(query, (tokens, fault, call_id))


def retry_at_once(store: Store) -> None:
    """After a change of settings, an earlier fault says nothing. The call still counts."""
    with store.writing():
        store.db.execute("UPDATE model_calls SET fault = NULL")
        store.db.execute("UPDATE model_progress SET failures = 0")
