"""`memory.overview`: what the Overview pane charts. It reads no event, only sessions' counts."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from .. import clock
from ..maintenance.space import store_size
from ..model import IN_FORCE, Status
from ..recall.facts import fact_line, size
from ..store.counts import capture_totals
from ..store.database import Store
from ..store.sessions import LISTED
from ..store.view import View
from ..text.display import count_tokens
from ..trust import trust

__all__ = ["TRUST_BANDS", "Figures"]

TRUST_BANDS = 4  # of equal width


@dataclass(frozen=True)
class Figures:
    """The numbers behind the Overview pane."""

    activity: dict[str, Counter[int]]  # sessions begun, by agent and by days ago
    statuses: Counter[Status]
    trust: list[int]  # facts in force in each band, from the least trusted
    # The rest is of the whole store, since one transcript can hold several projects.
    events: int
    captured: int  # tokens, all three estimated
    stored: int
    injected: int
    space: dict[str, int]  # bytes


def gather(store: Store, view: View) -> Figures:
    """Counts the figures for a view."""
    totals, home = capture_totals(store), store.home
    return Figures(
        _activity(store, view),
        *_facts(store, view),
        events=totals.events,
        captured=totals.raw_tokens,
        stored=totals.stored_tokens,
        injected=_injected(store),
        space={
            "store": store_size(store),
            "archives": _folder_size(home.archives),
            "backups": _folder_size(home.backups),
        },
    )


def _activity(store: Store, view: View) -> dict[str, Counter[int]]:
    activity, today = dict[str, Counter[int]](), clock.today()
    for host, day, count in store.tuples(
        f"""SELECT host, date(started_at, 'unixepoch', 'localtime') AS day, count(*)
        FROM sessions s WHERE {LISTED} AND {view.sessions("s")} AND started_at > 0 AND day NOT NULL
        GROUP BY 1, 2"""
    ):
        days_ago = max((today - date.fromisoformat(day)).days, 0)  # a clock may have run ahead
        activity.setdefault(host, Counter())[days_ago] += count
    return activity


def _facts(store: Store, view: View) -> tuple[Counter[Status], list[int]]:
    statuses, bands = Counter[Status](), [0] * TRUST_BANDS
    now, half_life = store.now(), store.config.general.half_life_days
    for status, confidence, authority, confirmed_at in store.tuples(
        f"SELECT status, confidence, authority, confirmed_at FROM fact_view f"
        f" WHERE {view.facts('f')} AND NOT listed"
    ):
        statuses[Status(status)] += 1
        if status in IN_FORCE:
            level = trust(confidence, authority, (now - confirmed_at) / clock.DAY, half_life)
            bands[min(int(level * TRUST_BANDS), TRUST_BANDS - 1)] += 1
    return statuses, bands


def _injected(store: Store) -> int:
    """Estimates the tokens told to agents: a fact's line, once for each session that got it."""
    told = store.tuples(
        """SELECT id, text, times FROM facts
        JOIN (SELECT fact_id, count(*) AS times FROM tellings GROUP BY 1) ON fact_id = id"""
    )
    return count_tokens(sum(size(fact_line(id_, text)) * times for id_, text, times in told))


def _folder_size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # a sweep may take it away
            total += path.stat().st_size if path.is_file() else 0
    return total
