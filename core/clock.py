"""The present, local days, and times as people and programs write them."""

import re
import time
from datetime import UTC, date, datetime, timedelta, tzinfo

from .errors import MemtuiError

DAY = 86400.0
SKEW = 600.0  # seconds by which two sound clocks may differ
# Beyond these, some systems can't show a time.
EARLIEST, LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1971, 3000))
EPOCH_TIME = re.compile(r"[0-9]{9,13}(?:\.[0-9]{1,9})?")


def now() -> float:
    return time.time()


def local(at: float) -> datetime:
    return datetime.fromtimestamp(at)


def today() -> date:
    return day_of(now())


def day_of(at: float) -> date:
    return local(at).date()


def start_of_day(at: float) -> float:
    return local(at).replace(hour=0, minute=0, second=0, microsecond=0, fold=0).timestamp()


def end_of_day(at: float) -> float:
    return local(at).replace(hour=23, minute=59, second=59, microsecond=999_000, fold=0).timestamp()


def iso(at: float) -> str:
    return local(at).astimezone().isoformat(timespec="seconds")


def to_the_minute(at: float) -> str:
    return f"{local(at):%Y-%m-%d %H:%M}"


def for_file_name(at: float) -> str:
    return f"{local(at):%Y%m%d-%H%M%S}"


def parse_iso(text: str, zone: tzinfo | None = None) -> float:
    """Reads an ISO date or time, or raises ValueError. `zone` is for one that names none."""
    moment = datetime.fromisoformat(text)
    try:
        return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    except (OverflowError, OSError) as error:
        raise ValueError(text) from error


def parse_time(value: object) -> float | None:
    """Reads a program's time: ISO text, in UTC by default, or epoch seconds or milliseconds."""
    if isinstance(value, str) and EPOCH_TIME.fullmatch(value):
        value = float(value)
    if isinstance(value, int | float):
        if EARLIEST <= value < EARLIEST * 1000:
            value *= 1000
        return value / 1000 if EARLIEST * 1000 <= value < LATEST * 1000 else None
    try:
        at = parse_iso(value, UTC) if isinstance(value, str) else 0
    except ValueError:
        return None
    return at if EARLIEST <= at < LATEST else None


def parse_date(text: str) -> float:
    """Reads what a person types: 2026-11-03, today, yesterday, 7d, 2w, or an exact ISO time.

    A day stands for its local start.
    """
    text = text.strip()
    days_back = {"today": 0, "yesterday": 1}.get(text.lower())
    if span := re.fullmatch(r"(\d{1,4}) ?([dw])", text.lower()):
        days_back = int(span[1]) * (7 if span[2] == "w" else 1)
    if days_back is not None:
        text = str(today() - timedelta(days=days_back))
    try:
        return parse_iso(text)
    except ValueError:
        raise MemtuiError(
            f"{text!r} is not a date. Write it like 2026-11-03, today, yesterday, 7d or 2w."
        ) from None
