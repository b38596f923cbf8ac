"""When a fact that speaks of a time ahead has outlived that time."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

from .. import clock
from ..model import Fact
from ..text.dates import MONTH, WEEKDAYS, month_number

OPEN_ENDED_DAYS = 30
SPANS = {"day": 1, "week": 7, "sprint": 14, "month": 31, "quarter": 92, "year": 366}
COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "six": 6, "a few": 4, "a couple of": 3}

_SPAN, _COUNT = "|".join(SPANS), "|".join([r"\d{1,3}", *COUNTS])
_INTENT = (
    r"\b(?:(?:we|i)(?:'ll| will| plan to| intend to)|(?:going|planning|about) to"
    r"|(?:are|am|we're|i'm) (?:moving|migrating|switching|upgrading|replacing))\b"
)
# "By Friday" and "in 30 days" set a date only in a plan. In a rule they come round again.
_UNTIL = r"\b(?:until|till)"
_AHEAD = r"\b(?:until|till|by|before|on|in)"
_DATES = (
    r"(?P<iso>\d{4}-\d\d-\d\d)"
    rf"|(?:(?P<day>\d\d?)(?:st|nd|rd|th)? )?(?P<month>{MONTH})\b"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>20\d\d))?"
    rf"|q(?P<quarter>[1-4])(?: (?P<its_year>20\d\d))?|(?P<weekday>{'|'.join(WEEKDAYS)})"
    rf"|(?P<span>{_SPAN})|(?P<count>{_COUNT}) (?P<unit>{_SPAN})s?"
)
DEADLINE = re.compile(rf"{_UNTIL} (?:the )?(?:end of )?(?:the )?(?:{_DATES})\b")
PLANNED_DATE = re.compile(rf"{_AHEAD} (?:the )?(?:end of )?(?:the )?(?:{_DATES})\b")
SOON = re.compile(
    rf"(?<!the )\b(?:(?P<which>this|next) (?P<span>{_SPAN})|tomorrow)\b"
    rf"|\bfor the next (?P<count>{_COUNT}) (?P<unit>{_SPAN})s?\b"
)
INTENT = re.compile(_INTENT)
STANDING = re.compile(r"\b(?:always|never|every|each|from now on|going forward)\b")
STOPGAP = re.compile(
    r"\b(?:for now|for the (?:time being|moment)|temporarily"
    r"|until (?:we|i) (?:migrate|move|switch|upgrade|finish|replace|fix|launch)"
    r"|until .{1,40} (?:lands|ships|is (?:fixed|done|released|finished)))\b"
)
CHANGING = re.compile(
    r"\b(?:plan(?:ning)? to|intend to|(?:(?:going|about) to|'ll|will) "
    r"(?:move|migrate|switch|upgrade|replace|drop|remove|rewrite)"
    r"|(?:are|am|we're|i'm) (?:moving|migrating|switching|upgrading|replacing))\b"
)
# For SQL: a fact that holds none of these is no plan.
CUES = (
    *("until", "till ", "this ", "next ", "tomorrow", "for now", "time being", "moment"),
    *("temporar", "plan", "intend", "going to", "about to", "ll ", "moving", "migrating"),
    *("switching", "upgrading", "replacing"),
)


def lapse(fact: Fact) -> tuple[float, str] | None:
    """Returns when a fact's time is up, and the words that say so. None if confirmed since."""
    text = fact.text.lower().replace("’", "'")
    said = datetime.combine(clock.day_of(fact.valid_from), time.min)
    is_plan = INTENT.search(text) and not STANDING.search(text)
    if found := (PLANNED_DATE if is_plan else DEADLINE).search(text) or SOON.search(text):
        with suppress(ValueError, OverflowError, OSError):  # such as 31 February
            ends = _end(found.groupdict(), said).timestamp()
            return (ends, _as_said(fact, found[0])) if ends > fact.confirmed_at else None
    if found := STOPGAP.search(text) or CHANGING.search(text):
        return fact.confirmed_at + OPEN_ENDED_DAYS * clock.DAY, _as_said(fact, found[0])
    return None


def _as_said(fact: Fact, phrase: str) -> str:
    found = re.search(re.escape(phrase), fact.text, re.IGNORECASE)
    return found[0] if found else phrase


def _end(named: dict[str, str | None], said: datetime) -> datetime:
    """Returns the first moment after the time that was named."""
    if iso := named.get("iso"):
        return datetime.fromisoformat(iso) + timedelta(1)
    if month := named.get("month"):
        day = named["day"] or named["day_after"]
        return _coming(said, named["year"], month_number(month), day)
    if quarter := named.get("quarter"):
        return _coming(said, named["its_year"], 3 * int(quarter), None)
    if weekday := named.get("weekday"):
        return said + timedelta((WEEKDAYS.index(weekday) - said.weekday() - 1) % 7 + 2)
    if count := named["count"]:
        return said + timedelta((COUNTS.get(count) or int(count)) * SPANS[named["unit"] or ""] + 1)
    if span := named["span"]:
        return said + timedelta(SPANS[span] * (2 if named.get("which") == "next" else 1))
    return said + timedelta(2)  # tomorrow


def _coming(said: datetime, year: str | None, month: int, day: str | None) -> datetime:
    def end_in(year: int) -> datetime:
        if day:
            return datetime(year, month, int(day)) + timedelta(1)
        return datetime(year + month // 12, month % 12 + 1, 1)

    if year:
        return end_in(int(year))
    return ends if (ends := end_in(said.year)) > said else end_in(said.year + 1)
