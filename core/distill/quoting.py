"""Finds a quote among the person's own words."""

import re

from ..search.terms import words
from .prose import Clause, clauses


def spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def says(prompt: str, quote: str) -> list[Clause]:
    """The person's own clauses that a quote reaches into, whole, so that no "don't" is cut off.

    Empty if the prompt doesn't hold the quote, or holds it only in a paste.
    """
    spoken, wanted = spaced(prompt), spaced(quote)
    spans = [found.span() for found in re.finditer(re.escape(wanted), spoken)]
    reached, start = [], 0
    for clause in clauses(prompt) if wanted.strip() and spans else ():
        own = spaced(clause.text)
        if (at := spoken.find(own, start)) >= 0:
            start = at + len(own) - 1
            if any(begin < start and at < end - 1 for begin, end in spans):
                reached.append(clause)
    return reached
