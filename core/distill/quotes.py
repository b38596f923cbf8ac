"""Finds a quote among the person's own words, and the part of a quote that a fact came from."""

import re
from collections.abc import Sequence
from itertools import islice

from ..model import ANSWERED
from ..text.stems import stems
from ..text.terms import words
from .passages import passages
from .prose import Clause, masked, split_clauses

MOST_PLACES = 20  # in one prompt, at which a quote is looked at


def spaced(text: str) -> str:
    """Returns the text's words with a space around each, for finding whole words with `in`."""
    return f" {' '.join(words(text))} "


def quoted_clauses(prompt: str, quote: str) -> list[Clause]:
    """Returns the person's clauses that a quote overlaps, whole, so that no "don't" is cut off.

    The list is empty if the prompt doesn't hold the quote, or holds it only in a marked paste. A
    clause with a `doubt` is not the person's word.
    """
    spoken, wanted = spaced(prompt), spaced(quote)
    spans = [found.span() for found in islice(re.finditer(re.escape(wanted), spoken), MOST_PLACES)]
    reached, start = [], 0
    for passage in passages(prompt) if wanted.strip() and spans else ():
        for clause in passage.clauses():
            own = spaced(clause.text)
            if (at := spoken.find(own, start)) >= 0:
                start = at + len(own) - 1
                if any(begin < start and at < end - 1 for begin, end in spans):
                    reached.append(passage.in_context(clause))
    return reached


def quote_of(run: Sequence[Clause]) -> str:
    """Returns what a receipt shows for these clauses: their sentences, with their lead lines."""
    return "\n".join(dict.fromkeys(line for clause in run for line in clause.quote.split("\n")))


def source_clauses(fact: str, quote: str) -> list[str]:
    """Returns the clauses of a receipt's quote that a fact was drawn from."""
    said = quote.partition(ANSWERED)[0]  # of a question and its "yes", the question
    parts = [
        c.text for line in said.split("\n") for c in split_clauses(line, masked(line), len(line))
    ]
    own = stems(fact)
    drawn = [part for part in parts if (its := stems(part)) and 2 * len(its & own) >= len(its)]
    return drawn or [part for part in parts if stems(part) & own] or [said]
