"""Finds where a new rule fits in a page, and words it in the page's style."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..importers.sources.headings import Lead
from ..importers.sources.markup import visible_part
from ..model import Fact, Kind
from ..text.sections import parts_named
from ..text.stems import stems
from .page import Line, Page, Splice

HEADING = re.compile(r"(#{1,6})\s+(.*)")
BULLET = re.compile(r"[-*+•]\s+")
CONDITIONAL_TAG = re.compile(r"<[\w-]+ [^>]*>")  # such as <important if="…">
NOT_FOR_RULES = re.compile(
    r"added memories|checklist|example|changes|changelog|structure|layout|commands|overview", re.I
)
# The heading that a fact gets if none fits, and the words of those that take any of its kind.
HEADINGS = {
    Kind.RULE: ("Rules", "rules guidelines instructions conventions principles"),
    Kind.CONVENTION: ("Conventions", "conventions guidelines standards rules"),
    Kind.PREFERENCE: ("Preferences", "preferences guidelines instructions"),
    Kind.STACK: ("Stack", "stack technology technologies"),
    Kind.DECISION: ("Decisions", "decisions"),
    Kind.LESSON: ("Lessons", "lessons learned gotchas notes"),
}
VAGUE = stems("general key core important project repository personal global my tech code agent")
ON_ITS_TOPIC, OF_ITS_KIND = 2, 1


@dataclass(frozen=True)
class Bullets:
    """A list that stands directly under its headings."""

    headings: dict[int, str]  # by their levels
    items: list[Line]
    last: Line
    is_loose: bool


def places(page: Page, fact: Fact, words: str) -> Iterator[Splice]:
    """Yields the item at the end of each fitting list, the best first, then under a new heading."""
    endings = Counter(line.ending for line in page.lines if line.ending)
    newline = max(endings, key=endings.__getitem__, default="\n")
    rated = [(_fit(fact, found.headings), found) for found in _lists(page)]
    for fit, found in sorted(rated, key=lambda pair: -pair[0]):
        if fit:
            gap = (found.last.ending or newline) * (1 + found.is_loose)
            item = found.items[-1].marker + _in_style(words, found.items)
            yield Splice(found.last.end, found.last.end, gap + item)
    prose = (line for at, line in enumerate(page.lines) if at not in page.code)
    markers = Counter(line.marker for line in prose if BULLET.fullmatch(line.marker))
    marker = max(markers, key=markers.__getitem__, default="- ")
    last = page.lines[-1] if page.lines else Line(0, "", newline)
    gap = newline * ((not last.ending) + bool(last.words))
    tops = [words for level, words in _headings(page).values() if level == 1]
    is_under_a_title = not tops or (len(tops) == 1 and not _narrows(tops[0]))
    for marks in ("##", "#") if is_under_a_title else ("#",):
        section = newline.join([f"{marks} {HEADINGS[fact.kind][0]}", "", marker + words, ""])
        yield Splice(len(page.text), len(page.text), gap + section)


def _fit(fact: Fact, headings: dict[int, str]) -> int:
    """Rates a list's headings. None may limit the fact, reverse it, or give it to one part."""
    if not headings:
        return OF_ITS_KIND
    *outer, own = headings.values()
    said, general = stems(fact.text), stems(HEADINGS[fact.kind][1])
    below_title = " ".join(words for level, words in headings.items() if level > 1)
    is_apart = parts_named(replace(fact, context=below_title)) - said - general - VAGUE
    if is_apart or any(map(_narrows, (*outer, own))):
        return 0
    if topic := stems(own) - general - VAGUE:
        return ON_ITS_TOPIC * (2 * len(topic & said) >= len(topic))
    return OF_ITS_KIND * bool(stems(own) & general)


def _narrows(heading: str) -> bool:
    return Lead(heading, is_heading=True).governs or bool(NOT_FOR_RULES.search(heading))


def _headings(page: Page) -> dict[int, tuple[int, str]]:
    lines = enumerate(visible_part(page.body).split("\n"))
    found = ((at, HEADING.match(line)) for at, line in lines if at not in page.code)
    return {at: (len(heading[1]), heading[2]) for at, heading in found if heading}


def _lists(page: Page) -> Iterator[Bullets]:
    """Yields the lists of plain bullets that no line leads into, and no tag makes conditional."""
    visible, headings = visible_part(page.body).split("\n"), _headings(page)
    shown = [(at, line) for at, line in enumerate(page.lines) if visible[at].strip()]
    above: dict[int, str] = {}
    items: list[Line] = []
    last, is_free, is_loose, is_conditional = Line(0, "", ""), True, False, False
    for at, line in [*shown, (-1, Line(0, "the end", ""))]:
        if BULLET.fullmatch(line.marker) and not line.indent and at not in page.code:
            is_loose = bool(items) and not page.words_at(at - 1)
            is_free = is_free and not line.words.startswith("[", len(line.marker))
            items.append(line)
        elif not (items and line.indent):
            wraps = at > 0 and at not in headings and line.start == last.end + len(last.ending)
            if items and is_free and not is_conditional and not (wraps and line.words[0].isalpha()):
                yield Bullets(above, items, last, is_loose)
            items = []
            if at in headings:
                level, words = headings[at]
                above = {**{n: above[n] for n in above if n < level}, level: words}
            if line.words.startswith("<"):
                is_conditional = bool(CONDITIONAL_TAG.match(line.words))
            is_free = at in headings or line.words.endswith((".", ">"))
        last = line


def _in_style(words: str, items: list[Line]) -> str:
    """Ends it with a full stop if the list's other items have one."""
    with_stop = 2 * sum(item.words.endswith(".") for item in items) > len(items)
    return f"{words}." if with_stop and words[-1] not in ".!?。" else words
