"""Finds the clash between two texts that differ only in a "not", a number or a tool.

It needs no parsing, so it holds for a long line, and for a difference inside code.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from ..text.patterns import pattern
from .clashes import Clash, Grade
from .parse import LONGEST_READ, SEVERAL
from .terms import NUMBERS_AN_ENTRY, Sort, terms, weight

FEWEST_TERMS = 3
NEARBY = 60  # characters

_SENTENCE_END = pattern(r"(?<=[.;]) | [-–—] ")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+(?:'t)?")
_HELPS = "do|does|must|should|is|are|can|will"
_NO = pattern(rf"(?:(?:{_HELPS}) ?)?(?:not|no|never|n't|avoid)|can't|won't")
_YES = pattern(rf"|always|use|prefer|{_HELPS}")


def twin_clashes(a: str, b: str) -> Iterator[Clash]:
    """Compares the texts whole, and a lone sentence with each of the other's."""
    a, b = (text[:LONGEST_READ].replace("’", "'") for text in (a, b))
    ours, theirs = _SENTENCE_END.split(a), _SENTENCE_END.split(b)
    yield from _twins(a, b)
    if (len(ours) == 1) != (len(theirs) == 1):
        yield from (clash for x in ours for y in theirs for clash in _twins(x, y))


def _twins(a: str, b: str) -> Iterator[Clash]:
    first, second = _WORD.findall(a.lower()), _WORD.findall(b.lower())
    start = _alike_at_first(first, second)
    end = _alike_at_first(first[start:][::-1], second[start:][::-1])
    x, y = (" ".join(side[start : len(side) - end]) for side in (first, second))
    if x == y or max(x.count(" "), y.count(" ")) > 1 or start + end < FEWEST_TERMS:
        return
    at = [*(word.start() for word in _WORD.finditer(a)), len(a)][start]
    before, after = terms(a[:at])[-2:], terms(a[at:][:NEARBY])[:3]
    if weight(terms(a.replace("`", " "))) < FEWEST_TERMS:
        return
    if any(_NO.fullmatch(no) and _YES.fullmatch(yes) for no, yes in ((x, y), (y, x))):
        yield Clash(Grade.CERTAIN, after or before)
    elif len(values := [*terms(f"use {x}"), *terms(f"use {y}")]) == 2 and x and y:
        u, v = values
        questions = {*u.questions} & {*v.questions} - {*SEVERAL}
        is_a_number = u.sort is Sort.AMOUNT and at and not NUMBERS_AN_ENTRY.search(a[:at])
        is_finer = u.key.startswith(f"{v.key}.") or v.key.startswith(f"{u.key}.")  # 3.12.4, 3.12
        if questions and (is_a_number or u.sort is Sort.TOOL) and not (is_finer or u.agrees(v)):
            yield Clash(Grade.LIKELY, before or after[1:], values)


def _alike_at_first(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))
