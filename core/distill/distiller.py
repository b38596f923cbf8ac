"""Finds the lasting facts in a prompt, and words each so that it stands alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..model import SURE, Kind, Scope, Statement
from . import wording
from .candidates import Candidate, scored, whole
from .claims import claim_of
from .exchange import NOTHING_BEFORE, Exchange
from .prose import masked, sentences
from .scope import names_everywhere
from .scorer import PLAUSIBLE_FROM, confidence
from .standalone import forbids_the_last_deed, plainly, standing_alone
from .weighing import UNSURE, Setting, weighed
from .words import pattern

SHORT = 120  # up to this length a fact keeps its reason in the text
LONGEST_FACT = 280
MOST_FACTS = 10
READ_AT_EACH_END = 30  # sentences
WORTH_WEIGHING = -3.5  # log odds

_GIVES_A_REASON = pattern(r"(?:because|(?:the )?(?:main )?reason(?: is| being|:)(?: that)?) (.+)")
_AFTERTHOUGHT = pattern(r"(?:,|;| [-–—]+) (?!not\b|and\b|or\b)((?:\S+ ){3,}\S+)$")
_REFERS_BACK = pattern(r"(?:and )?(?:that|this|goes)")


@dataclass(frozen=True)
class _Scored:
    candidate: Candidate
    odds: float
    previous: Candidate | None
    following: str  # the next clause, in this sentence or the next


def distill(prompt: str, exchange: Exchange = NOTHING_BEFORE) -> list[Statement]:
    """The lasting facts in one prompt that the person typed."""
    own = [whole(*sentence) for sentence in _ends(list(sentences(prompt)))]
    setting = Setting.of(prompt, own)
    found: dict[str, Statement] = {}
    for candidate in _in_order(own):
        if statement := _statement(candidate, setting, exchange):
            found.setdefault(statement.claim.text.casefold(), statement)
    best = sorted(found.values(), key=lambda statement: -statement.claim.confidence)[:MOST_FACTS]
    return [statement for statement in found.values() if statement in best]


def _ends(own: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The middle of a very long prompt is a paste, and reading it would hold up capture."""
    return (
        own
        if len(own) <= 2 * READ_AT_EACH_END
        else own[:READ_AT_EACH_END] + own[-READ_AT_EACH_END:]
    )


def _in_order(own: Sequence[Candidate]) -> Iterator[_Scored]:
    """The clauses that might be facts, each with its neighbours."""
    found = [pair for sentence in own for pair in scored(sentence)]
    for n, (candidate, odds) in enumerate(found):
        if odds < PLAUSIBLE_FROM and forbids_the_last_deed(candidate):
            odds = PLAUSIBLE_FROM + 1
        if odds >= WORTH_WEIGHING:
            following = found[n + 1][0].clause.text if n + 1 < len(found) else ""
            yield _Scored(candidate, odds, found[n - 1][0] if n else None, following)


def _statement(found: _Scored, setting: Setting, exchange: Exchange) -> Statement | None:
    clause = found.candidate.clause
    tidied = plainly(wording.tidy(clause.text))
    if not (text := standing_alone(tidied, found.previous, exchange)):
        return None
    rival = exchange.rival_of(tidied)
    odds = weighed(found.candidate, text, found.odds, setting, corrects=bool(rival))
    shown = wording.without_reason(text)[0] if len(text) > SHORT else text
    if odds < PLAUSIBLE_FROM or len(shown) > LONGEST_FACT:
        return None
    claim = claim_of(wording.capitalised(shown), text, clause.before + clause.text + clause.after)
    claim = replace(
        claim,
        confidence=confidence(odds if text == tidied else min(odds, UNSURE)),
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
