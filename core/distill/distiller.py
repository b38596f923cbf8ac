"""Finds the lasting facts in a prompt, and words each so that it stands alone."""

import re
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
from .standalone import standing_alone
from .words import pattern

SHORT = 120  # up to this length a fact keeps its reason in the text
LONGEST_FACT = 260
MOST_SENTENCES = 30  # more than this is a specification or a paste, rather than talk
MOST_FACTS = 10
CORRECTING = 1.5  # what a clause gains in log odds by naming a rival of what the agent just used
FATAL = frozenset({"withheld", "fragment", "question", "introduction"})
WEAKENING = frozenset({"tentative", "temporary", "example"})
DOUBT = 1.5
CUED = 0.7
WORTH_A_LOOK = -2.0
UNSURE = SURE_FROM - 0.5

_GIVES_A_REASON = pattern(r"(?:because|(?:the )?(?:main )?reason(?: is| being|:)(?: that)?) (.+)")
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
        if odds >= WORTH_A_LOOK:
            following = found[n + 1][0].clause.text if n + 1 < len(found) else ""
            yield _Scored(candidate.clause, odds, found[n - 1][0] if n else None, following)


def _statement(found: _Scored, exchange: Exchange, in_a_document: bool) -> Statement | None:
    clause, tidied = found.clause, wording.tidy(found.clause.text)
    rival = exchange.rival_of(tidied)
    odds = found.odds + CORRECTING * bool(rival)
    if not (text := standing_alone(tidied, found.previous, exchange)):
        return None
    parts = wording.take_apart(text)
    doubted = set(doubts(clause, masked(parts.core)))
    if doubted:
        odds -= DOUBT * bool(doubted & WEAKENING)
    elif worded := judge(clause, parts):
        odds = max(odds + CUED, SURE_FROM + 0.5) if worded[1] >= SURE else odds + CUED
    if doubted & FATAL or odds < PLAUSIBLE_FROM:
        return None
    if doubted or in_a_document or text != tidied:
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
    return bool(re.match(r"(?i)(?:and )?(?:that|this|goes)", following)) and names_everywhere(
        following
    )
