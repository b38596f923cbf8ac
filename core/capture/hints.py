"""Finds which of many short strings a text holds, in one pass over it."""

import re
from collections.abc import Iterable
from itertools import accumulate, groupby


class Hints:
    def __init__(self, hints: Iterable[str]) -> None:
        known = set(hints)
        self._search = re.compile(_tree(sorted(known))).search
        # The pattern finds the longest at each place, which stands for those it starts with.
        self._within = {hint: known.intersection(accumulate(hint)) for hint in known}

    def found_in(self, text: str) -> set[str]:
        found: set[str] = set()
        position = 0
        while match := self._search(text, position):
            found.update(self._within[match[0]])
            position = match.start() + 1  # the next may overlap this one
        return found


def _tree(words: list[str]) -> str:
    """Sorted words as a pattern that reads each shared beginning once."""
    branches = [
        re.escape(first) + _tree([word[1:] for word in group]) if first else ""
        for first, group in groupby(words, lambda word: word[:1])
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(reversed(branches))})"
