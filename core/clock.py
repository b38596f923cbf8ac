"""The present, and times as people and scripts write them."""

import re
import time
from datetime import date, datetime, timedelta

from .errors import MemtuiError

DAY = 86400.0
SKEW = 600.0  # seconds by which two sound clocks may differ


def now() -> float:
    return time.time()


def local(at: float) -> datetime:
    return datetime.fromtimestamp(at)


def today() -> date:
    return local(now()).date()


def iso(at: float) -> str:
    return local(at).astimezone().isoformat(timespec="seconds")


def parse_date(text: str) -> float:
    """A day's local start or an exact time: 2026-11-03, an ISO time, today, yesterday, 7d, 2w."""
    text = text.strip()
    days_back = {"today": 0, "yesterday": 1}.get(text.lower())
    if span := re.fullmatch(r"(\d{1,4}) ?([dw])", text.lower()):
        days_back = int(span[1]) * (7 if span[2] == "w" else 1)
    try:
        if days_back is not None:
            text = str(today() - timedelta(days=days_back))
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise MemtuiError(
            f"{text!r} is not a date. Write it like 2026-11-03, today, yesterday, 7d or 2w."
        ) from None
