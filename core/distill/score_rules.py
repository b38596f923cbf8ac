"""Adds what a clause's wording and setting say to the scorer's odds. All sums are in log odds."""

import math
from dataclasses import dataclass, replace

from ..model import SURE
from ..text.stems import pattern, wordset
from . import clause_parts
from .candidates import Candidate
from .cues import judge
from .prose import Clause, masked
from .scorer import SURE_FROM
from .transient import doubts

CORRECTING = 1.5  # gained by naming a rival of what the agent just used
CUED = 0.7  # gained by a wording that facts often have
MARKED = 0.5  # gained by a word that they often have
DOUBT = 1.5  # lost to a weakening doubt
DOCUMENT = 2.5  # lost in a specification or a role prompt
PLAIN = SURE_FROM + 0.5  # the least for a plain statement that nothing casts doubt on
UNSURE = SURE_FROM - 0.5  # the most for a clause with any doubt

# The longer a prompt, the more of it only specifies the task in hand.
SHORT_PROMPT = 110  # characters
LOSS_PER_DOUBLING = 0.8
MOST_SENTENCES = 30  # more than this is a specification or a paste, rather than talk

FATAL = wordset("withheld fragment question checking supposed expires introduction errand")
FATAL |= {"names nothing", "breaks off"}
WEAKENING = frozenset({"tentative", "temporary", "example", "in a question", "complaint"})
_MARKS = wordset("we always never remember prefer decided switched banned uses lives kept")
_ORDERS = wordset("task inspect act use please")
_CASTS_A_ROLE = pattern(r"\s*(?:you are (?:an?|the|in)|act as|your (?:task|job|role) is)\b")


@dataclass(frozen=True)
class Setting:
    """Of a whole prompt."""

    doublings: float  # of its length, beyond a short one's
    is_a_document: bool
    lead: str = ""  # own words that stand before a sentence, such as "Remember:"

    @classmethod
    def of(cls, prompt: str, own: list[Candidate]) -> "Setting":
        length = sum(len(sentence.sentence) for sentence in own)
        doublings = min(math.log2(max(length / SHORT_PROMPT, 1)), 2.5)
        return cls(doublings, len(own) > MOST_SENTENCES or bool(_CASTS_A_ROLE.match(prompt)))


def weighed(
    found: Candidate, clause: Clause, text: str, odds: float, setting: Setting, corrects: bool
) -> float:
    """`text` is the clause as it would stand alone."""
    parts = clause_parts.take_apart(text)
    doubted = set(doubts(clause, masked(parts.core)))
    if doubted & FATAL:
        return -math.inf
    own = [token.part for token in found.tokens[found.start : found.end]]
    is_marked = corrects or not _MARKS.isdisjoint(own)
    odds += CORRECTING * corrects + MARKED * is_marked
    worded = judge(replace(clause, before=setting.lead + clause.before), parts)
    if setting.is_a_document and not (worded or is_marked):
        return -math.inf
    is_plain = worded and worded[1] >= SURE
    if worded:
        odds = max(odds + CUED, PLAIN) if is_plain and not doubted else odds + CUED
    elif not is_marked:
        odds -= LOSS_PER_DOUBLING * setting.doublings
    odds -= DOUBT * bool(doubted & WEAKENING) + DOCUMENT * setting.is_a_document
    # The scorer alone is relied on only in short talk, and never for a bare order.
    is_bare_order = own[0] in _ORDERS and not (worded or is_marked)
    is_reliable = is_plain or (setting.doublings <= 1 and not is_bare_order)
    return odds if is_reliable and not doubted and not setting.is_a_document else min(odds, UNSURE)
