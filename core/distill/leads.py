"""Finds the line or the words that lead into a sentence, such as "For throwaway scripts:"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..text.markdown import marked_lines
from ..text.patterns import wordset
from .clause_parts import FROM_NOW_ON, GLOBAL
from .prose import BULLET, masked, split_sentences

LONGEST_LEAD = 300

# A lead made only of these presents what follows as the person's own, and as it stands. Any other
# word may limit it, turn it around or give it to someone else, so nothing else is taken on trust.
_NEUTRAL_WORDS = wordset("""
    a an the my our your some few couple of several one two three four five more other another last
    new final quick small short big important general basic standing hard firm strict house ground
    team project repo repository codebase coding code style working personal global key main
    rule rules convention conventions preference preferences policy standard standards principle
    principles decision decisions lesson lessons learned note notes reminder reminders thing things
    point points fact facts context background update change plans stack tech setup gotcha
    info fyi btw ps nb heads up psa also and so oh ok okay well anyway again yes yeah no nope hey
    please pls remember keep bear in mind know follow obey respect stick to for on about with by way
    this these here here's heres is are it's that that's how we i you work do should need must want
    before start starting begin get started just future reference record decided agreed settled
    always going forward now as said like told clear be first second third finally lastly next
    mine self deal dive call time worth remembering simple agreement orientation bit
    correction clarification nuance nits seriously honestly actually claude codex gemini copilot
""")
_DECORATION = "*_#: \t：-—–"
_ENDS_IN_A_COLON = re.compile(r"[:：][*_]{0,2}$")
_COLON = re.compile(r":[*_]{0,2}\s|：")


@dataclass(frozen=True)
class Line:
    start: int
    leads: tuple[str, ...]  # those of earlier lines that govern it, the outermost first
    follows_unknown_lead: bool  # nothing shows where such a lead stops holding


def is_neutral_lead(lead: str) -> bool:
    """Whether a lead only introduces the person's own words, as "A few house rules:" does."""
    lead = FROM_NOW_ON.sub("", GLOBAL.sub("", masked(lead).strip(_DECORATION)))
    return _NEUTRAL_WORDS.issuperset(re.findall(r"[\w']+", lead.lower()))


def strip_lead(lead: str) -> str:
    """Returns a lead without its bullet, emphasis and colon."""
    return BULLET.sub("", lead, count=1).strip(f"{_DECORATION}.")


def inline_lead(before: str) -> str:
    """Returns the sentence that ends in the last colon of a line so far, if any."""
    before = before[-4 * LONGEST_LEAD :]
    if ":" not in before and "：" not in before:
        return ""
    if not (colons := [*_COLON.finditer(mask := masked(before))]):
        return ""
    end = len(mask[: colons[-1].end()].rstrip())
    return _last_sentence(before[:end])


def lines_with_leads(text: str) -> Iterator[Line]:
    """Yields each line that isn't blank. A list item is led by the line above its list."""
    leads: list[tuple[int, str]] = []  # each with its indent; -1 for a line that is no item
    previous, previous_end, has_led, is_unknown, end = "", 0, False, False, -1
    for whole, is_code in marked_lines(text, typed=True):
        start, end = end + 1, end + 1 + len(whole)
        if not (line := whole.rstrip()):
            continue
        after_a_gap, previous_end = start > previous_end + 1, end
        if is_code:  # it was the code that was led into
            leads, previous, is_unknown = [], "", False
            continue
        indent = _indent(line)
        if indent is not None:
            leads = [lead for lead in leads if lead[0] < indent]
            if previous and not leads and _indent(previous) is None:
                leads = [(-1, _last_sentence(previous))]
        elif has_led and (after_a_gap or _indent(previous) is not None) and line[0] != " ":
            leads = []
        governing = tuple(lead for _, lead in leads)
        headings = (lead for depth, lead in leads if depth < 0)
        is_unknown = is_unknown or not all(map(is_neutral_lead, headings))
        yield Line(start, governing, is_unknown)
        has_led = bool(leads)
        if indent is not None:
            leads.append((indent, line.strip()[:LONGEST_LEAD]))
        elif _ENDS_IN_A_COLON.search(line) or line.startswith("#"):
            leads, has_led = [*leads[-2:], (-1, _last_sentence(line))], False
        previous = line


def _indent(line: str) -> int | None:
    """Returns the indent of a list item, or None for any other line."""
    bullet = BULLET.match(line)
    return len(line) - len(line.lstrip()) if bullet and bullet[0].strip() else None


def _last_sentence(line: str) -> str:
    line = line[-LONGEST_LEAD:]
    return line[-len(split_sentences(masked(line))[-1]) :].strip()
