"""Months and weekdays by name, and the period that a query names, such as "last week"."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
MONTH = "|".join((*MONTHS, "sept", *(name[:3] for name in MONTHS)))  # a pattern
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "few": 3}
PIECES = {
    "month": f"(?P<month>{MONTH})",
    "day": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "year": r"(?P<year>(?:19|20)\d\d)",
    "count": rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)})",
    "unit": "(?P<unit>day|week|month|year)",
}
LEAD = r"(?:(?P<lead>in|on|during|from|since|after|before|until|around|of) )?"
ONE_DAY = timedelta(days=1)
FOREVER = 1e11
Days = tuple[date, date]  # the first, and the one after the last
Parts = dict[str, str]


@dataclass(frozen=True)
class Period:
    start: float
    end: float
    said: str  # the words of the query that named it
    meant: str  # the same as dates


def month_number(name: str) -> int:
    return [full[:3] for full in MONTHS].index(name[:3]) + 1


def _month(year: int, month: int) -> Days:
    """The month may lie outside 1 to 12."""
    first, after = (divmod(year * 12 + month - 1 + step, 12) for step in (0, 1))
    return date(first[0], first[1] + 1, 1), date(after[0], after[1] + 1, 1)


def _back(today: date, unit: str, count: int) -> Days:
    """The calendar's day, week, month or year, so many before the present one."""
    if unit == "year":
        return date(today.year - count, 1, 1), date(today.year - count + 1, 1, 1)
    if unit == "month":
        return _month(today.year, today.month - count)
    length, days_in = (7, today.weekday()) if unit == "week" else (1, 0)
    first = today - timedelta(days=count * length + days_in)
    return first, first + length * ONE_DAY


def _count(parts: Parts) -> int:
    return COUNTS.get(parts["count"]) or int(parts["count"])


def _calendar(parts: Parts, latest: date) -> Days:
    """With no year, it is the last such date that there is anything to find in."""
    name = parts["month"]
    month = int(name) if name.isdigit() else month_number(name)
    day = int(parts.get("day", 1))
    year = int(parts.get("year", latest.year - ((month, day) > (latest.month, latest.day))))
    first = date(year, month, day)
    return (first, first + ONE_DAY) if "day" in parts else _month(year, month)


def _year(parts: Parts, today: date) -> Days:
    return _back(today, "year", today.year - int(parts["year"]))


def _ago(parts: Parts, today: date) -> Days:
    return _back(today, parts["unit"], _count(parts))


def _span_of(parts: Parts) -> timedelta:
    days = {"day": 1, "week": 7, "month": 30, "year": 365}[parts["unit"]]
    return days * _count({"count": "a"} | parts) * ONE_DAY


def _past(parts: Parts, today: date) -> Days:
    return today - _span_of(parts), today + ONE_DAY


def _this_or_last(parts: Parts, today: date) -> Days:
    return _back(today, parts.get("unit", "day"), int("last" in parts))


def _weekday(parts: Parts, today: date) -> Days:
    return _back(today, "day", (today.weekday() - WEEKDAYS.index(parts["weekday"]) - 1) % 7 + 1)


# The first that fits wins. "May", "2048" or "Monday" alone may be anything, so they need a cue.
CUE = "(?(lead)|(?:last|this|early|mid|late)[ -])"
FORMS: tuple[tuple[str, Callable[[Parts, date], Days]], ...] = (
    (r"{year}-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _calendar),
    ("(?:the )?{day} (?:of )?{month}(?:,? ?{year})?", _calendar),
    (r"{month}\.? {day}(?:(?:, ?| ){year})?", _calendar),
    ("{month},? (?:of )?{year}", _calendar),
    (CUE + "{month}", _calendar),
    (CUE + "{year}", _year),
    ("(?:a (?=few))?{count} {unit}s? ago", _ago),
    ("(?:the )?(?:last|past) {count} {unit}s?", _past),
    ("(?:the last|(?:the )?past) {unit}", _past),
    ("(?:this|(?P<last>last)) (?P<unit>week|month|year)", _this_or_last),
    ("today|this (?:morning|afternoon)|(?P<last>yesterday|last night)", _this_or_last),
    (f"{CUE}(?P<weekday>{'|'.join(WEEKDAYS)})", _weekday),
)
FLAGS = re.IGNORECASE | re.ASCII
BETWEEN = re.compile(r"(?<!\S)(?:between|from) (.{3,25}?) (?:and|to) (.{3,30})", FLAGS)
SPAN = re.compile(r"(?<!\S)(?:the |{count} ){unit}s? $".format(**PIECES), FLAGS)
HINT = re.compile(
    rf"\d{{4}}|day|week|month|year|morning|noon|night|\b(?:{'|'.join(m[:3] for m in MONTHS)})", re.I
)


def find_period(text: str, today: date, latest: Callable[[], date]) -> Period | None:
    """Finds the period that a text names. `latest` gives the last day with anything to find."""
    if not HINT.search(text):
        return None
    if both := BETWEEN.search(text):
        first, last = (_named(f"in {side}", today, latest) for side in both.groups())
        if first and last and first[0][0] == f"in {both[1]}" and last[0].start() == 0:
            said = text[both.start() : both.start(2) + last[0].end() - len("in ")]
            if first[1][0] < last[1][1]:
                return _period(said, None, first[1][0], last[1][1])
    if not (named := _named(text, today, latest)):
        return None
    found, (start, after) = named
    lead = (found["lead"] or "").lower()
    span = SPAN.search(text[: found.start()]) if lead in ("before", "after") else None
    if span:  # "the week before 3 May"
        length = _span_of(_parts(span))
        days = (start - length, start + ONE_DAY) if lead == "before" else (after, after + length)
        with suppress(ValueError, OverflowError, OSError):
            return _period(span[0] + found[0], None, *days)
    return _period(found[0], lead, start, after)


def _named(text: str, today: date, latest: Callable[[], date]) -> tuple[re.Match[str], Days] | None:
    for form, read in FORMS:
        pattern = rf"(?<!\S){LEAD}(?:{form.format(**PIECES)})(?=[?!.,;]*(?:\s|$))"
        for found in re.finditer(pattern, text, FLAGS):
            with suppress(ValueError, OverflowError):  # the 31st of June
                days = read(_parts(found), latest() if read is _calendar else today)
                if days[0].year > 1970:  # not every system can tell an earlier local time
                    return found, days
    return None


def _parts(found: re.Match[str]) -> Parts:
    return {name: part.lower() for name, part in found.groupdict().items() if part}


def _period(said: str, lead: str | None, first: date, after: date) -> Period:
    start, end = (datetime.combine(day, time()).timestamp() for day in (first, after))
    meant = _spelt(first, after - ONE_DAY)
    if lead in ("since", "after"):
        return Period(start if lead == "since" else end, FOREVER, said, f"{lead} {meant}")
    if lead in ("before", "until"):
        return Period(0, start if lead == "before" else end, said, f"{lead} {meant}")
    return Period(start, end, said, meant)


def _spelt(first: date, last: date) -> str:
    if (first, last) == (date(last.year, 1, 1), date(last.year, 12, 31)):
        return str(last.year)
    if first.day == 1 == (last + ONE_DAY).day:
        return f"{first:%B %Y}" if (last - first).days < 31 else f"{first:%b %Y} to {last:%b %Y}"
    end = f"{last.day} {last:%b %Y}"
    return end if first == last else f"{first.day} {first:%b} to {end}"
