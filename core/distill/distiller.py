"""Finds the lasting facts in a prompt, and words each so that it stands alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..model import SURE, Doubt, Kind, Scope, Statement
from ..text.stems import pattern
from ..transcripts.spans import IMAGE_MARK, PASTE_MARK
from . import clause_parts
from .candidates import Candidate, scored, whole
from .claims import claim_of, describe
from .exchange import NOTHING_BEFORE, Exchange
from .leads import is_own_lead
from .passages import Passage, passages
from .prose import Clause, masked
from .qualifiers import limit_in
from .scope import names_everywhere
from .score_rules import UNSURE, Setting, weighed
from .scorer import PLAUSIBLE_FROM, confidence
from .standalone import forbids_the_last_deed, plainly, standing_alone
from .voice import passes_on_a_view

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
    clause: Clause  # with any limit that follows it
    passage: Passage
    lead: str
    odds: float
    previous: Candidate | None
    following: str  # the next clause, in this sentence or the next


def distill(prompt: str, exchange: Exchange = NOTHING_BEFORE) -> list[Statement]:
    """The lasting facts in one prompt that the person typed."""
    own = [(passage, whole(passage.text, passage.shadow)) for passage in _ends(passages(prompt))]
    setting = Setting.of(prompt, [sentence for _, sentence in own])
    found: dict[str, Statement] = {}
    for candidate in _in_order(own, exchange):
        if statement := _statement(candidate, replace(setting, lead=candidate.lead), exchange):
            found.setdefault(statement.claim.text.casefold(), statement)
    if any(statement.doubt for statement in found.values()) and _is_dictated(prompt, exchange):
        return [describe(prompt.rstrip("."))]
    best = sorted(found.values(), key=lambda statement: -statement.claim.confidence)[:MOST_FACTS]
    return [statement for statement in found.values() if statement in best]


def distill_paste(paste: str, exchange: Exchange) -> list[Statement]:
    """Proposals from a marked paste, if it was sent as the person's rules, or alone."""
    typed = exchange.last_prompt().replace(PASTE_MARK, "").strip()
    if not is_own_lead(typed):
        return []
    least = 0 if typed else confidence(UNSURE)
    return [_doubted(s, Doubt.PASTED) for s in distill(paste) if s.claim.confidence >= least]


def _is_dictated(prompt: str, exchange: Exchange) -> bool:
    """A line given to our own skill counts whole, as it would for `memtui remember`."""
    is_a_line = len(prompt) <= LONGEST_FACT and "\n" not in prompt and not prompt.endswith("?")
    return is_a_line and exchange.asks_to_remember()


def _ends(own: list[Passage]) -> list[Passage]:
    """The middle of a very long prompt is a paste, and reading it would hold up capture."""
    return (
        own
        if len(own) <= 2 * READ_AT_EACH_END
        else own[:READ_AT_EACH_END] + own[-READ_AT_EACH_END:]
    )


def _in_order(own: Sequence[tuple[Passage, Candidate]], exchange: Exchange) -> Iterator[_Scored]:
    """The clauses that might be facts, each with its neighbours."""
    asked = "remember: " if own and exchange.asks_to_remember() else ""
    found = []
    for passage, sentence in own:
        parts = {len(part.clause.before): (part, odds) for part, odds in scored(sentence)}
        for clause in passage.with_limits(part.clause for part, _ in parts.values()):
            found.append((*parts[len(clause.before)], clause, passage))
    for n, (candidate, odds, clause, passage) in enumerate(found):
        if odds < PLAUSIBLE_FROM and forbids_the_last_deed(candidate):
            odds = PLAUSIBLE_FROM + 1
        if odds >= WORTH_WEIGHING or asked:
            lead = asked + "".join(f"{lead} " for lead in passage.leads if is_own_lead(lead))
            previous = found[n - 1][0] if n else None
            following = found[n + 1][2].text if n + 1 < len(found) else ""
            yield _Scored(candidate, clause, passage, lead, odds, previous, following)


def _statement(found: _Scored, setting: Setting, exchange: Exchange) -> Statement | None:
    clause = found.clause
    if _widens(clause.text):
        return None
    tidied = plainly(clause_parts.tidy(IMAGE_MARK.sub("", clause.text)))
    if not (text := standing_alone(tidied, found.previous, exchange)):
        return None
    rival = exchange.rival_of(tidied)
    odds = weighed(found.candidate, clause, text, found.odds, setting, corrects=bool(rival))
    shown = clause_parts.without_reason(text)[0] if len(text) > SHORT else text
    if odds < PLAUSIBLE_FROM or len(shown) > LONGEST_FACT:
        return None
    clause = found.passage.placed(clause)
    said = found.lead + clause.before + clause.text + clause.after
    claim = claim_of(clause_parts.capitalised(_in_its_setting(shown, clause)), text, said)
    claim = replace(
        claim,
        confidence=confidence(odds if text == tidied else min(odds, UNSURE)),
        negated=claim.negated or clause_parts.take_apart(clause.label).negated,
        rationale=claim.rationale or _reason(text, claim.kind, found.following),
        alternatives=claim.alternatives or tuple(filter(None, [rival])),
        scope=Scope.GLOBAL if _widens(found.following) else claim.scope,
    )
    announces = claim.confidence >= SURE and clause_parts.announces_change(clause.text)
    statement = Statement(claim, clause.quote, announces)
    # A long reason is left out of the words, and may have ended in a limit.
    is_cut_short = limit_in(text[len(shown) :])
    doubt = clause.doubt or (Doubt.LIMITED if is_cut_short else None)
    return _doubted(statement, doubt) if doubt else statement


def _in_its_setting(text: str, clause: Clause) -> str:
    """With its label and its limit, so that accepting it puts no more into force than was said."""
    if passes_on_a_view(clause.before):  # so that it says whose view it is
        text = clause_parts.tidy(f"{clause.before}{clause.text}")
    elif clause.label:
        text = f"{clause.label}: {text}"
    whole_text = f"{text}. {clause.limit.rstrip('.!')}" if clause.limit else text
    return whole_text if len(whole_text) <= LONGEST_FACT else text


def _doubted(statement: Statement, doubt: Doubt) -> Statement:
    """It waits and replaces nothing. Unless it is surely the person's, it stays in this project."""
    claim = statement.claim
    unsure = min(claim.confidence, confidence(UNSURE))
    claim = replace(
        claim, confidence=unsure, scope=claim.scope if doubt is Doubt.LIMITED else Scope.PROJECT
    )
    return Statement(claim, statement.quote, doubt=doubt)


def _reason(text: str, kind: Kind, following: str) -> str:
    """One that is given with no "because" in the clause itself."""
    if given := _GIVES_A_REASON.match(following):
        return given[1].rstrip(" .!")
    afterthought = kind is Kind.DECISION and _AFTERTHOUGHT.search(masked(text))
    return text[afterthought.start(1) :] if afterthought else ""


def _widens(following: str) -> bool:
    """As "That goes for all my projects" does."""
    return bool(_REFERS_BACK.match(following)) and names_everywhere(following)
