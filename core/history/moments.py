"""Moments that a person can name, and the days on which memory changed."""

import re
from datetime import timedelta

from .. import clock
from ..clock import end_of_day, start_of_day
from ..errors import MemtuiError
from ..store.database import Store
from ..store.ledger import nearest_entry_time
from ..store.view import View

TICK = 0.001
WEEK = timedelta(days=7)
EARLIEST = 2 * clock.DAY  # not every system can tell an earlier local time
HAS_A_TIME = re.compile(r"\d[Tt ]\d")


def last_moment(typed: str) -> float:
    """Returns the end of a typed day, or now for today. An exact time is taken as it is."""
    at = _in_the_past(typed)
    return at if HAS_A_TIME.search(typed) else min(end_of_day(at), clock.now())


def span(since: str, until: str = "") -> tuple[float, float | None]:
    """Returns the moments to compare, so that both days are included. None is the present."""
    start, end = _in_the_past(since) - TICK, last_moment(until) if until else None
    if end is not None and start >= end:
        raise MemtuiError(f"{since!r} comes after {until!r}. Give the earlier date first.")
    return start, end


def day_before(store: Store, view: View, moment: float | None) -> float | None:
    """Returns the end of the last earlier day with a change. `moment` is None for the present."""
    at = nearest_entry_time(store, view, start_of_day(moment or clock.now()), later=False)
    return end_of_day(at) if at and at > EARLIEST else None


def day_after(store: Store, view: View, moment: float) -> float | None:
    """Returns the end of the next day with a change, if there is one before today."""
    at = nearest_entry_time(store, view, moment, later=True)
    return end_of_day(at) if at and at < start_of_day(clock.now()) else None


def _in_the_past(typed: str) -> float:
    at = clock.parse_date(typed)
    if at > clock.now():
        raise MemtuiError(f"{typed.strip()!r} is in the future. Give today or an earlier date.")
    if at < EARLIEST:
        raise MemtuiError(f"{typed.strip()!r} is too long ago. Give a date after 1970.")
    return at
