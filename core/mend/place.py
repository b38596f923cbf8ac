"""Finds where a new rule fits in a page, and words it in the page's style."""

import re
from collections import Counter
from collections.abc import Iterator

from ..importers.sources.markdown import OUR_OWN
from ..model import Fact, Kind
from ..recall.brief import stems
from .page import Line, Page, Splice

HEADING = re.compile(r"(#{1,6})\s+(.*)")
BULLET = re.compile(r"[-*+•]\s+")
# Under such a heading a line may mean less than it says, or the opposite.
NARROWS = re.compile(
    r"n['’]t\b|\b(?:never|not?|donts?|avoid\w*|forbidden|prohibited|banned|anti\W?patterns?|bad"
    r"|mistakes?|pitfalls?|wrong|deprecated|obsolete|legacy|old|removed|archived?|histor\w+|past"
    r"|only|if|when|unless|before|after|during|optional|to-?dos?|roadmap|planned|future|ideas?"
    r"|known|examples?|questions?|checklist|steps?|added memories|changelog|changes)\b|[❌🚫⛔]",
    re.IGNORECASE,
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
VAGUE = stems("general key core important project repository personal global my tech use always")


def places(page: Page, fact: Fact, words: str) -> Iterator[Splice]:
    """Yields the item at the end of each fitting list, the best first, then under a new heading."""
    endings = Counter(line.ending for line in page.lines if line.ending)
    newline = max(endings, key=endings.__getitem__, default="\n")
    title, kinds = HEADINGS[fact.kind]
    said, general = stems(fact.text) - VAGUE, stems(kinds)
    scored = []
    for heading, items, last in _lists(page):
        topic = stems(heading) - VAGUE - general
        if score := 2 * (bool(topic) and 2 * len(topic & said) >= len(topic)) or (
            not topic and bool(stems(heading) & general or not heading)
        ):
            ending = last.ending or newline
            is_loose = len(items) > 1 and not page.words_at(page.lines.index(items[-1]) - 1)
            item = items[-1].indent + items[-1].marker + _in_style(words, items)
            scored.append((score, Splice(last.end, last.end, ending * (1 + is_loose) + item)))
    yield from (splice for _, splice in sorted(scored, key=lambda pair: -pair[0]))
    markers = Counter(
        line.marker
        for at, line in enumerate(page.lines)
        if BULLET.fullmatch(line.marker) and at not in page.code
    )
    marker = max(markers, key=markers.__getitem__, default="- ")
    last = page.lines[-1] if page.lines else Line(0, "", newline)
    gap = newline * ((not last.ending) + bool(last.words))
    above = [heading for _, level, heading in _headings(page) if level == 1][-1:]
    for level in (1,) if above and NARROWS.search(above[0]) else (2, 1):
        section = newline.join([f"{'#' * level} {title}", "", marker + words, ""])
        yield Splice(len(page.text), len(page.text), gap + section)


def _headings(page: Page) -> Iterator[tuple[int, int, str]]:
    for at, line in enumerate(page.body.split("\n")):
        if at not in page.code and (found := HEADING.match(line)):
            yield at, len(found[1]), found[2]


def _lists(page: Page) -> Iterator[tuple[str, list[Line], Line]]:
    """Yields each list of plain bullets that nothing narrows: its heading, items and last line."""
    starts = {rule.line - 1 for rule in page.rules}
    headings = {at: (level, words) for at, level, words in _headings(page)}
    visible = OUR_OWN.sub(lambda found: "\n" * found[0].count("\n"), page.body).split("\n")
    above: dict[int, str] = {}
    items: list[Line] = []
    last, is_free, in_a_condition = Line(0, "", ""), True, False
    for at, line in enumerate([*page.lines, Line(0, "end", "")]):
        if not line.words or (at < len(page.lines) and not visible[at].strip()):
            continue
        if BULLET.fullmatch(line.marker) and not line.indent and at not in page.code:
            items.append(line)
            is_free = is_free and not line.words.startswith(("[ ]", "[x]"), len(line.marker))
        elif not (items and line.indent):
            is_read = any(page.lines.index(item) in starts for item in items)
            if (
                is_read
                and is_free
                and not in_a_condition
                and not NARROWS.search(" ".join(above.values()))
            ):
                yield above[max(above)] if above else "", items, last
            items = []
            if at in headings:
                level, words = headings[at]
                above = {**{n: above[n] for n in above if n < level}, level: words}
            if line.words.startswith("<"):  # such as <important if="…">
                in_a_condition = bool(NARROWS.search(line.words)) and line.words[1] != "/"
            is_free = at in headings or line.words.endswith((".", ">"))  # else it leads in
        last = line


def _in_style(words: str, items: list[Line]) -> str:
    """Ends it with a full stop if the list's other items have one."""
    with_stop = 2 * sum(item.words.endswith(".") for item in items) > len(items)
    return f"{words}." if with_stop and words[-1] not in ".!?。" else words
