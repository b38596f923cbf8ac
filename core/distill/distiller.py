"""Finds the lasting facts in a prompt, and words each so that it stands alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..model import SURE, Kind, Scope, Statement
from . import wording
from .candidates import Candidate, scored, whole
from .claims import claim_of
from .cues import judge
from .exchange import NOTHING_BEFORE, Exchange
from .passing import doubts
from .prose import Clause, masked, sentences
from .scope import names_everywhere
from .scorer import PLAUSIBLE_FROM, SURE_FROM, confidence
from .standalone import forbids_the_last_deed, standing_alone
from .words import pattern, wordset

SHORT = 120  # up to this length a fact keeps its reason in the text
LONGEST_FACT = 280
MOST_SENTENCES = 30  # more than this is a specification or a paste, rather than talk
MOST_FACTS = 10

# In log odds.
WORTH_A_LOOK = -3.5
CORRECTING = 1.5  # gained by naming a rival of what the agent just used
CUED = 0.7  # gained by a wording that facts often have
DOUBT = 1.5  # lost to a weakening doubt
PLAIN = SURE_FROM + 0.5  # the least for a plain statement that nothing casts doubt on
UNSURE = SURE_FROM - 0.5  # the most for a clause with any doubt

FATAL = wordset("withheld fragment question checking supposed expires introduction")
WEAKENING = frozenset({"tentative", "temporary", "example", "in a question"})

_GIVES_A_REASON = pattern(r"(?:because|(?:the )?(?:main )?reason(?: is| being|:)(?: that)?) (.+)")
_REFERS_BACK = pattern(r"(?:and )?(?:that|this|goes)")
_AFTERTHOUGHT = pattern(r"(?:,|;| [-–—]+) (?!not\b|and\b|or\b)(?:it's that )?((?:\S+ ){3,}\S+)$")


@dataclass(frozen=True)
class _Scored:
    clause: Clause
    odds: float
    previous: Candidate | None
    following: str  # the next clause, in this sentence or the next


def distill(prompt: str, exchange: Exchange = NOTHING_BEFORE) -> list[Statement]:
    """The lasting facts in one prompt that the person typed."""
    own = [whole(*sentence) for sentence in sentences(prompt)]
    found: dict[str, Statement] = {}
    for candidate in _in_order(own):
        if statement := _statement(candidate, exchange, len(own) > MOST_SENTENCES):
            found.setdefault(statement.claim.text.casefold(), statement)
    best = sorted(found.values(), key=lambda statement: -statement.claim.confidence)[:MOST_FACTS]
    return [statement for statement in found.values() if statement in best]


def _in_order(own: Sequence[Candidate]) -> Iterator[_Scored]:
    """The clauses that might be facts, each with its neighbours."""
    found = [pair for sentence in own for pair in scored(sentence)]
    for n, (candidate, odds) in enumerate(found):
        if odds < PLAUSIBLE_FROM and forbids_the_last_deed(candidate):
            odds = PLAUSIBLE_FROM + 1
        if odds >= WORTH_A_LOOK:
            following = found[n + 1][0].clause.text if n + 1 < len(found) else ""
            yield _Scored(candidate.clause, odds, found[n - 1][0] if n else None, following)


def _weighed(found: _Scored, text: str, corrects: bool) -> float:
    """The scorer's odds, with what the wording and the context add to them."""
    parts = wording.take_apart(text)
    odds = found.odds + CORRECTING * corrects
    if doubted := set(doubts(found.clause, masked(parts.core))):
        return (
            -math.inf if doubted & FATAL else min(odds - DOUBT * bool(doubted & WEAKENING), UNSURE)
        )
    if not (worded := judge(found.clause, parts)):
        return odds
    return max(odds + CUED, PLAIN) if worded[1] >= SURE else odds + CUED


def _statement(found: _Scored, exchange: Exchange, in_a_document: bool) -> Statement | None:
    clause, tidied = found.clause, wording.tidy(found.clause.text)
    if not (text := standing_alone(tidied, found.previous, exchange)):
        return None
    rival = exchange.rival_of(tidied)
    if (odds := _weighed(found, text, bool(rival))) < PLAUSIBLE_FROM:
        return None
    if in_a_document or text != tidied:
        odds = min(odds, UNSURE)
    shown = wording.without_reason(text)[0] if len(text) > SHORT else text
    if len(shown) > LONGEST_FACT:
        return None
    said = clause.before + clause.text + clause.after
    claim = claim_of(wording.capitalised(shown), text, said)
    claim = replace(
        claim,
        confidence=confidence(odds),
        rationale=claim.rationale or _reason(text, claim.kind, found.following),
        alternatives=claim.alternatives or tuple(filter(None, [rival])),
        scope=Scope.GLOBAL if _widens(found.following) else claim.scope,
    )
    announces = claim.confidence >= SURE and wording.announces_change(clause.text)
    return Statement(claim, clause.text, announces)


def _reason(text: str, kind: Kind, following: str) -> str:
    """One that is given with no "because" in the clause itself."""
    if given := _GIVES_A_REASON.match(following):
        return given[1].rstrip(" .!")
    afterthought = kind is Kind.DECISION and _AFTERTHOUGHT.search(masked(text))
    return text[afterthought.start(1) :] if afterthought else ""


def _widens(following: str) -> bool:
    """As "That goes for all my projects" does."""
    return bool(_REFERS_BACK.match(following)) and names_everywhere(following)
