"""Finds which of many short strings a text holds, in one pass over it."""

import re
from collections.abc import Iterable
from itertools import accumulate, groupby

COMMONEST_FIRST = " etaoinsrlcdhupmf.gy\nbw-vk"
SHORTEST_END = 3


class Hints:
    """Each is looked for from its rarest letter on, so that most of a text is skipped at once."""

    def __init__(self, hints: Iterable[str]) -> None:
        by_end: dict[str, list[tuple[str, int]]] = {}
        for hint in set(hints):
            starts = range(max(1, len(hint) - SHORTEST_END + 1))
            rarities = [_rarity(hint[start]) for start in starts]
            lead = rarities.index(max(rarities))
            by_end.setdefault(hint[lead:], []).append((hint, lead))
        self._search = re.compile(_tree(sorted(by_end))).search
        # The pattern finds the longest at each place, which stands for those it starts with.
        self._ending = {
            end: [hint for part in accumulate(end) for hint in by_end.get(part, ())]
            for end in by_end
        }

    def found_in(self, text: str) -> set[str]:
        found: set[str] = set()
        position = 0
        while match := self._search(text, position):
            position = match.start()
            for hint, lead in self._ending[match[0]]:
                if lead <= position and text.startswith(hint, position - lead):
                    found.add(hint)
            position += 1  # the next may overlap this one
        return found


def _rarity(letter: str) -> int:
    return COMMONEST_FIRST.index(letter) if letter in COMMONEST_FIRST else len(COMMONEST_FIRST)


def _tree(words: list[str]) -> str:
    """Sorted words as a pattern that reads each shared beginning once."""
    branches = [
        re.escape(first) + _tree([word[1:] for word in group]) if first else ""
        for first, group in groupby(words, lambda word: word[:1])
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(reversed(branches))})"
