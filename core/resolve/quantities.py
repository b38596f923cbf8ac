"""Finds numbers, and puts them in one unit so that 60s equals 1 minute."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..text.patterns import pattern

_DAY = 86400
_UNITS = {
    unit: (dimension, size)
    for dimension, size, units in (
        ("duration", 0.001, "ms millisecond milli msec"),
        ("duration", 1, "s sec second sekunde sekunden segundo seconde 秒"),
        ("duration", 60, "m min minute minuten minuto 分 分钟"),
        ("duration", 3600, "h hr hour stunde stunden hora heure 時間 小时"),
        ("duration", _DAY, "d day night morning tag tage tagen día dia jour 日 天"),
        ("duration", 7 * _DAY, "wk week woche wochen semana semaine"),
        ("duration", 14 * _DAY, "fortnight"),
        ("duration", 30 * _DAY, "month monat monate mes meses mois"),
        ("duration", 90 * _DAY, "quarter"),
        ("duration", 365 * _DAY, "yr year jahr jahre año"),
        ("size", 1 / 1024, "byte"),
        ("size", 1, "kb kib kilobyte"),
        ("size", 1024, "mb mib mi meg megabyte"),
        ("size", 1024**2, "gb gib gi gig gigabyte"),
        ("size", 1024**3, "tb tib terabyte"),
        ("percentage", 1, "% percent pct prozent"),
        ("frequency", 1, "hz fps"),
        ("frequency", 1e3, "khz"),
        ("frequency", 1e6, "mhz"),
        ("length", 1, "px pixel pt dp"),
        ("length", 16, "rem"),
        ("voltage", 1, "v volt"),
        ("number", 1e3, "k thousand"),
        ("number", 1e6, "million"),
    )
    for unit in units.split()
}
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_DIGITS = dict(enumerate(_SMALL.split()[1:10], 1))
SPELLED: dict[str, float] = {
    **{word: number for number, word in enumerate(_SMALL.split())},
    **{word: 10 * number for number, word in enumerate(_TENS.split(), 2)},
    **{
        f"{tens}{joint}{word}": 10 * number + digit
        for number, tens in enumerate(_TENS.split()[:-1], 2)
        for digit, word in _DIGITS.items()
        for joint in " -"
    },
    **{f"{word} hundred": 100 * digit for digit, word in _DIGITS.items()},
    "twice": 2,
    "a single": 1,
    "a couple of": 2,
    "a hundred": 100,
    "zwei": 2,
    "drei": 3,
    "vier": 4,
    "tres": 3,
    "deux": 2,
    "trois": 3,
}
_OF_A_UNIT = {"a quarter of an": 0.25, "half a": 0.5, "half an": 0.5, "a": 1, "an": 1}
_AND_A_HALF = " and a half"
_ADVERBS = {"hourly": 3600, "daily": _DAY, "nightly": _DAY, "weekly": 7 * _DAY}
_ADVERBS |= {"biweekly": 14 * _DAY, "fortnightly": 14 * _DAY, "monthly": 30 * _DAY}
_ADVERBS |= {"quarterly": 90 * _DAY, "yearly": 365 * _DAY, "annually": 365 * _DAY}

_UNIT = "|".join(sorted(_UNITS, key=len, reverse=True))
_TIME = "second|sec|minute|min|hour|day|night|morning|week|fortnight|month|quarter|year"
_DIGIT = "|".join(_DIGITS.values())
_COMPOUND = rf"(?:{'|'.join(_TENS.split()[:-1])})[ -](?:{_DIGIT})|(?:{_DIGIT}) hundred"
_SIMPLE = "|".join(word for word in SPELLED if not re.fullmatch(_COMPOUND, word))
_NUMBER = rf"\d{{1,3}}(?:,\d{{3}})+|\d+(?:\.\d+)*|(?:{_COMPOUND}|{_SIMPLE})\b"
# ASCII, or the long s of old print would match as an "s" that no table holds.
_QUANTITY = pattern(rf"""(?a)
    (?<![a-z\d.])(?:
    (?P<hour>\d\d?)(?=:\d\d|[ ]?[ap]m\b)(?::(?P<minute>\d\d))?(?:[ ]?(?P<half>[ap]m))?
    |(?P<noon>noon|midnight)|(?P<adverb>{"|".join(_ADVERBS)})
    |(?:every|each|(?P<times>once|twice) (?:an?|per|every))[ ](?:(?P<every>{_NUMBER}|other
    |half)[ ]?)?
    (?P<period>{_TIME}|ms|(?<=\d)[smhd])s?
    |(?P<article>{"|".join(_OF_A_UNIT)})[ ](?P<whole>(?!night|morning)(?:{_TIME}))
    |(?!(?<=this )[a-z]|(?<=that )[a-z]|(?<=the )[a-z]|(?<=no )[a-z])
    (?!one(?: (?:in|for|of|or|to|is|that)\b|[,.]|$))
    (?P<mark>[v$€£])?(?P<number>\d+x\d+|\d+e-?\d|{_NUMBER})
    (?:\.x|\+|x|st|nd|rd|th)?(?:[ -]?(?P<unit>{_UNIT})s?)?
    )(?![a-z\d])""")
_PER = pattern(rf"(?a)((?: [a-z]+){{0,2}}?)(?: per | an? |/)({_TIME}|s|h)\b")


class Quantity(NamedTuple):
    dimension: str
    value: str
    start: int
    end: int


def quantities(text: str) -> Iterator[Quantity]:
    """Yields each amount, time, rate or version in a text, with its value in the base unit."""
    reached = 0
    for match in _QUANTITY.finditer(text):
        if match.start() < reached:  # the "a minute" of a rate
            continue
        dimension, value = _measure(match)
        reached = match.end()
        per = _PER.match(text, reached)
        if dimension == "number" and per:
            dimension, value = "rate", _shown(_amount(value) / _UNITS[per[2].lower()][1])
            reached = per.end()
        elif dimension == "duration" and text.startswith(_AND_A_HALF, reached) and match["whole"]:
            value, reached = _shown(float(value) * 1.5), reached + len(_AND_A_HALF)
        yield Quantity(dimension, value, match.start(), reached)


def _measure(match: re.Match[str]) -> tuple[str, str]:
    found = {name: text.lower() for name, text in match.groupdict().items() if text}
    if "hour" in found:
        hour = int(found["hour"])
        if "half" in found:
            hour = hour % 12 + (12 if found["half"] == "pm" else 0)
        return "time of day", f"{hour}:{found.get('minute', '00')}"
    if "noon" in found:
        return "time of day", "12:00" if found["noon"] == "noon" else "0:00"
    if "adverb" in found:
        return "period", _shown(_ADVERBS[found["adverb"]])
    if "period" in found:
        every = found.get("every", "1")
        count = {"other": 2, "half": 0.5}.get(every) or _amount(every)
        times = 2 if found.get("times") == "twice" else 1
        return "period", _shown(count * _UNITS[found["period"]][1] / times)
    if "article" in found:
        return "duration", _shown(_OF_A_UNIT[found["article"]] * _UNITS[found["whole"]][1])
    number = found["number"].replace(",", "")
    if re.fullmatch(r"\d+x\d+", number):
        return "number", number
    if re.fullmatch(r"\d+e-?\d", number):
        number = _shown(float(number))
    if "unit" in found:
        dimension, size = _UNITS[found["unit"]]
        if size == 30 * _DAY and _amount(number) % 12 == 0:  # whole years
            size = 365 * _DAY / 12
        return dimension, _shown(_amount(number) * size)
    # Bare numbers stay text, because Python 3.10 is not Python 3.1.
    dimension = {"": "number", "v": "version"}.get(found.get("mark", ""), "price")
    return dimension, _shown(SPELLED[number]) if number in SPELLED else number


def _amount(number: str) -> float:
    if number in SPELLED:
        return SPELLED[number]
    return float(".".join(re.split("[.x]", number.replace(",", ""))[:2]))


def _shown(amount: float) -> str:
    return f"{amount:.12g}"
