"""Decides what a finding is worth: force, the inbox with a reason, or nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..capture.learn import SCRIPT, event_receipt
from ..distill.claims import parse_fact
from ..distill.grants import LOOSENS, relaxations
from ..distill.safeguards import may_relax_a_safeguard
from ..model import PASTED, PERSON, Authority, Claim, Doubt, EventKind, Fact, Kind, Receipt, Scope
from ..text.patterns import pattern
from ..text.terms import words
from .answer import Finding, Verdict
from .evidence import Basis, Evidence, Grounds
from .quotes import Quote, places_of
from .stretch import Stretch
from .support import unsupported
from .wording import CODE, Source, clauses_of, share_in, terms_of

LEAST_OF_A_PERMISSION = 0.75  # the share of its terms that a finding keeps
LEAST_RELATED = 0.3  # the share of a finding's terms that must stand near its quote
LEAST_OF_AN_OPTION = 0.75  # and of an option that was turned down
LONGEST_OPTION = 8  # words
CONFIDENCE = {Basis.SAID: 0.85, Basis.APPROVED: 0.8, Basis.PROVEN: 0.75}
# In the inbox, which is ranked by these.
ONLY_UNSURE, UNVOUCHED, UNSUPPORTED = 0.66, 0.62, 0.55
AGENT_ALONE = "Only the agent said this."
RELAXES = "It relaxes a safeguard, and you didn't say so in your own words."
_ORDERS = pattern(r"\b(?:always|never|must|should)\b")
ONLY_THE_PERSONS = (Kind.RULE, Kind.PREFERENCE)


@dataclass(frozen=True)
class Checked:
    finding: Finding
    stretch: Stretch
    grounds: Grounds
    doubt: str  # why it can't go into force, however sure the model is

    @property
    def holds(self) -> bool:
        return self.finding.sure and not self.doubt

    @cached_property
    def claim(self) -> Claim:
        """What is stored. A reason or an option that the exchange doesn't give is left out."""
        finding, own = self.finding, self.grounds.own
        read = parse_fact(finding.text).claim
        is_global = finding.is_global and own and not own.voice and own.scope is Scope.GLOBAL
        rationale = finding.rationale if self._gives(finding.rationale) else ""
        synonyms = filter(None, (" ".join(words(synonym)) for synonym in finding.synonyms))
        return replace(
            read,
            kind=finding.kind,
            scope=Scope.GLOBAL if is_global else Scope.PROJECT,
            rationale=rationale or read.rationale,
            alternatives=tuple(filter(self._names, finding.alternatives)) or read.alternatives,
            keywords=tuple(dict.fromkeys((*read.keywords, *synonyms))),
            confidence=self._confidence,
        )

    @cached_property
    def receipts(self) -> list[Receipt]:
        return [*map(self._receipt, self.grounds.quotes)]

    def supports(self, text: str) -> bool:
        """Whether its grounds would put this other wording into force too."""
        return not _doubt(text, self.finding.kind, self.grounds, self.stretch)

    def vouched(self) -> "Checked":
        """Returns it as if the model were sure, for when another reader is."""
        return replace(self, finding=replace(self.finding, sure=True))

    def doubted(self, why: str) -> "Checked":
        return replace(self, doubt=self.doubt or why)

    @property
    def _confidence(self) -> float:
        if not self.doubt:
            return CONFIDENCE[self.grounds.basis] if self.finding.sure else ONLY_UNSURE
        is_sound = self.finding.sure and not unsupported(self.finding.text, self.grounds.source)
        return UNVOUCHED if is_sound else UNSUPPORTED

    def _gives(self, reason: str) -> bool:
        said = self.grounds.source.vouched
        return not (unsupported(reason, Source(said, said)) or relaxations(reason))

    def _names(self, option: str) -> bool:
        is_a_name = len(option.split()) <= LONGEST_OPTION and not _ORDERS.search(option)
        is_given = share_in(option, self.grounds.source.all) >= LEAST_OF_AN_OPTION
        return is_a_name and is_given and not relaxations(option)

    def _receipt(self, quote: Quote) -> Receipt:
        host, own = self.stretch.session.host, self.grounds.own
        speaker = PERSON
        if quote.event.kind is EventKind.REPLY:
            speaker, authority = host, Authority.AGENT
        elif self.stretch.is_scripted:
            speaker, authority = SCRIPT, Authority.INFERRED
        elif self.doubt:
            speaker = PASTED if own and own.voice is Doubt.PASTED else PERSON
            authority = Authority.INFERRED
        else:  # thanks for a fix don't make the lesson the person's
            authority = Authority.AGENT if self.grounds.basis is Basis.PROVEN else Authority.PERSON
        return event_receipt(quote.event, host, quote.words, speaker, authority)


def check(
    finding: Finding, stretches: Sequence[Stretch], known: Mapping[int, Fact]
) -> Checked | None:
    """Returns a finding on its best grounds. None if nobody said its quote, or not about this."""
    old = known.get(finding.target or 0) if finding.verdict is Verdict.UPDATE else None
    waiting = []
    for found in _readings(finding, stretches, old.text if old and old.in_force else ""):
        if not found.doubt:
            return found
        waiting.append(found)
    return max(waiting, key=_fit, default=None)


def _readings(finding: Finding, stretches: Sequence[Stretch], extends: str) -> Iterator[Checked]:
    if not (quoted := places_of(finding.quote, finding.text, stretches)):
        return
    approved = places_of(finding.approval, finding.text, stretches)
    for stretch, quote in [*quoted, *approved[:1]]:
        for grounds in Evidence(finding, stretch, quote).grounds():
            if extends:  # the known fact vouches for its own part
                said = grounds.source
                both = replace(
                    said, quote=f"{said.quote}\n{extends}", vouched=f"{said.vouched}\n{extends}"
                )
                grounds = replace(grounds, source=both)
            if _bears_on(finding, grounds, is_as_quoted=grounds.quotes[-1].event == quote.event):
                yield Checked(
                    finding, stretch, grounds, _doubt(finding.text, finding.kind, grounds, stretch)
                )


def _bears_on(finding: Finding, grounds: Grounds, is_as_quoted: bool) -> bool:
    if grounds.basis is Basis.REPORTED and finding.kind in ONLY_THE_PERSONS:
        return False
    said = grounds.source.all if is_as_quoted else grounds.source.vouched
    return share_in(finding.text, said) >= LEAST_RELATED


def _doubt(text: str, kind: Kind, grounds: Grounds, stretch: Stretch) -> str:
    if stretch.is_scripted:
        return "A script or another tool gave this session, so these may not be your words."
    if grounds.own and (doubt := grounds.own.doubt(text)):
        return doubt
    if doubt := unsupported(text, grounds.source):
        return doubt
    if grounds.basis is Basis.REPORTED:
        return AGENT_ALONE
    if grounds.basis is not Basis.SAID:
        is_a_rule = kind in ONLY_THE_PERSONS
        return RELAXES if relaxations(text) or (is_a_rule and _orders_a_risk(text)) else ""
    return _allows_more(text, grounds.source)


def _allows_more(text: str, source: Source) -> str:
    """Returns why a finding may permit what the person's own words don't."""
    own = replace(source, context="")
    relaxed = relaxations(text)
    acts = (words for words in relaxed if terms_of(words) and not LOOSENS.fullmatch(words))
    is_new = any(share_in(words, own.vouched) < 1 for words in acts)
    if is_new or (relaxed and unsupported(text, own)):
        return RELAXES
    given = (clause for clause in clauses_of(source.quote) if LOOSENS.search(clause.text))
    is_widened = any(share_in(clause.text, text) < LEAST_OF_A_PERMISSION for clause in given)
    return "It may allow more than you did." if is_widened and LOOSENS.search(text) else ""


def _orders_a_risk(text: str) -> bool:
    """No list has every way to relax a safeguard, so an agent's rule is suspected on less."""
    orders = (clause for clause in clauses_of(text) if clause.orders and not clause.denies)
    return any(may_relax_a_safeguard(CODE.sub("", clause.text)) for clause in orders)


def _fit(found: Checked) -> tuple[bool, float]:
    """Ranks the grounds of a finding that waits, so that its receipt and its reason are apt."""
    source = found.grounds.source
    return found.doubt in (AGENT_ALONE, RELAXES), share_in(found.finding.text, source.quote)
