"""Builds the patterns and word sets that are written out in the source."""

import re
from typing import cast


class _LazyPattern:
    """Compiled at its first use. There are hundreds, and a worker's one turn needs few of them."""

    def __init__(self, source: str) -> None:
        self.pattern = source

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self.pattern, re.IGNORECASE), name))
        return found


def pattern(source: str) -> re.Pattern[str]:
    """Returns a case-blind pattern, less any space around the line breaks in its source."""
    return cast("re.Pattern[str]", _LazyPattern(re.sub(r"\s*\n\s*", "", source)))


def wordset(words: str) -> frozenset[str]:
    return frozenset(words.split())
