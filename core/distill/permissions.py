"""Finds words that may lift a rule, such as "Friday deploys are ok now".

Alone, they read like a report on the work. Only the rule that they contradict makes them a fact.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..model import Statement
from ..text.patterns import pattern
from .claims import parse_fact
from .clause_parts import capitalised, tidy
from .distiller import LONGEST_FACT, own_sentences
from .prose import masked
from .score_rules import FATAL
from .scorer import PLAUSIBLE_FROM, confidence
from .transient import transient_signs

_SINCE = pattern(r"\b(?:(?<!for )(?<!right )now|these days|any ?more|no longer|after all)\b")
_ALLOWS = pattern(r"""
    (?:\b(?:is|are)|'s|'re) (?:\w+ )?(?:ok|okay|fine|allowed|permitted|acceptable|optional|safe)\b
    |\b(?:you|we) (?:can|may) |\bno longer (?:needed|required|necessary|need|have to)\b
    |(?:\bno|\bnot|n'?t) (?:needed|required|necessary|need|have to)\b""")


def permissions(prompt: str) -> Iterator[Statement]:
    """Yields, as proposals, the person's own clauses that allow something from now on."""
    for passage in own_sentences(prompt) if _SINCE.search(prompt) else ():
        if not _SINCE.search(passage.mask):
            continue
        for clause in passage.clauses():
            text = capitalised(tidy(clause.text))
            mask = masked(text)
            if len(text) > LONGEST_FACT or not (_SINCE.search(mask) and _ALLOWS.search(mask)):
                continue
            clause = passage.in_context(clause)
            signs = FATAL.intersection(transient_signs(clause, mask))
            if not (signs or clause.doubt or clause.label or clause.limit):
                claim = replace(parse_fact(text).claim, confidence=confidence(PLAUSIBLE_FROM))
                yield Statement(claim, clause.quote)
