"""Finds which of a file's new items each of its old lines has become."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

from ...distill.claims import parse_fact
from ...resolve.compare import may_clash
from ...store.file_lines import Line, Where
from ...text.terms import words
from ..entries import Entry

# The share of words that two items have in common.
ALIKE_IN_PLACE, ALIKE, ALIKE_ACROSS_FILES = 0.35, 0.6, 0.75
MOST_HOLDERS = 100  # a word in more items than this finds no partner
SMALL = {"a", "an", "the", "to", "of", "in", "on", "for", "with", "and", "or", "is", "are", "be"}


@dataclass(frozen=True, eq=False)
class Item:
    """What a file holds now."""

    file_id: int
    entry: Entry
    quote: str  # as it may be stored
    line: int
    last_line: int

    @property
    def wording(self) -> str:
        return self.entry.claim.text

    @property
    def context(self) -> str:
        return self.entry.claim.context

    @property
    def home(self) -> int | None:
        return self.entry.project_id


Side = Line | Item


def pair(lines: list[Line], items: list[Item]) -> dict[Item, Line]:
    """Pairs them, each at most once: first what is unchanged or moved, and then what was edited."""
    pairing = _Pairing(lines, items)
    for is_past in (False, True):
        pairing.by_key(is_past, lambda s: (s.file_id, s.home, s.quote, s.context, s.wording))
        pairing.by_key(is_past, lambda s: (s.file_id, s.home, s.quote))
        pairing.by_key(is_past, lambda s: (s.file_id, s.quote))
        pairing.by_key(is_past, lambda s: (s.file_id, letters(s.wording or s.quote)))
        pairing.by_key(is_past, lambda s: (s.quote, s.context))
        pairing.by_key(is_past, lambda s: letters(s.quote))
    pairing.by_likeness()
    return pairing.pairs


def letters(text: str) -> str:
    """Returns a text without its case, emphasis and punctuation."""
    return " ".join(re.findall(r"[^\s*_`\"“”(),:;!]+", text.lower())).rstrip(".")


class _Pairing:
    def __init__(self, lines: list[Line], items: list[Item]) -> None:
        self.lines, self.items = dict.fromkeys(lines), dict.fromkeys(items)  # those still free
        self.pairs: dict[Item, Line] = {}

    def join(self, line: Line, item: Item) -> None:
        if line in self.lines and item in self.items and _may_be_one(line, item):
            del self.lines[line], self.items[item]
            self.pairs[item] = line

    def by_key(self, is_past: bool, key: Callable[[Side], Hashable]) -> None:
        free = defaultdict(list)
        for line in self.lines:
            if (line.where is Where.GONE) is is_past:
                free[key(line)].append(line)
        for item in [*self.items] if free else ():
            for line in free.get(key(item), ()):
                self.join(line, item)

    def by_likeness(self) -> None:
        lines = [line for line in self.lines if line.where is not Where.GONE]
        gaps = self._gaps(lines)
        found = [
            (likeness + 0.2 * in_place, -abs(line.line - item.line), line, item)
            for line, item, likeness in _likenesses(lines, [*self.items])
            for in_place in [gaps.get(line) == gaps[item]]
            if likeness >= _needed(line, item, in_place)
        ]
        for *_, line, item in sorted(found, key=lambda one: one[:2], reverse=True):
            self.join(line, item)
        # One that took another's place may say the opposite in other words.
        in_gap = defaultdict(list)
        for side, gap in gaps.items():
            if side in self.lines or side in self.items:
                in_gap[gap].append(side)
        for sides in in_gap.values():
            match sides:
                case [Line() as line, Item() as item]:
                    if may_clash(parse_fact(line.wording or line.quote).claim, item.entry.claim):
                        self.join(line, item)

    def _gaps(self, lines: list[Line]) -> dict[Side, Hashable]:
        """Names the place of each free line and item, by the paired line that stands above it."""
        before: dict[int, list[Line]] = defaultdict(list)
        after: dict[int, list[Item]] = defaultdict(list)
        for item, line in sorted(self.pairs.items(), key=lambda pair: pair[0].line):
            if line.where is Where.HERE and line.file_id == item.file_id:
                before[line.file_id].append(line)
                after[item.file_id].append(item)
        for anchors in before.values():
            anchors.sort(key=_number)
        gaps: dict[Side, Hashable] = {}
        for line in lines:
            if line.where is Where.HERE:
                place = bisect(before[line.file_id], line.line, key=_number)
                gaps[line] = before[line.file_id][place - 1] if place else line.file_id
        for item in self.items:
            place = bisect(after[item.file_id], item.line, key=_number)
            gaps[item] = self.pairs[after[item.file_id][place - 1]] if place else item.file_id
        return gaps


def _number(side: Side) -> int:
    return side.line


def _may_be_one(line: Line, item: Item) -> bool:
    """One file may speak of several projects."""
    return line.home == item.home or None in (line.home, item.home)


def _needed(line: Line, item: Item, in_place: bool) -> float:
    if line.file_id != item.file_id:
        return ALIKE_ACROSS_FILES
    return ALIKE_IN_PLACE if in_place else ALIKE


def _likenesses(lines: list[Line], items: list[Item]) -> Iterator[tuple[Line, Item, float]]:
    sides: list[Side] = [*lines, *items] if lines else []
    bags = {side: {*words(side.quote)} - SMALL for side in sides}
    holders = defaultdict(list)
    for line in lines:
        for word in bags[line]:
            holders[word].append(line)
    for item in items if lines else ():
        sharing = (holders.get(word, []) for word in sorted(bags[item]))
        rare = (line for found in sharing if len(found) <= MOST_HOLDERS for line in found)
        for line in dict.fromkeys(rare):
            ours, theirs = bags[item], bags[line]
            yield line, item, 2 * len(ours & theirs) / (len(ours) + len(theirs))
