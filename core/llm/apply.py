"""Carries out the model's verdicts, as far as the evidence and the person's curation allow."""

from dataclasses import dataclass, replace

from ..curate.quote_check import facts_drawn_from
from ..distill.claims import parse_fact
from ..model import LIVE, SURE, Authority, Claim, Fact, Scope, Statement, Status
from ..resolve.compare import Relation, compare, old_says_more
from ..resolve.resolver import learn, record_clash, supersede
from ..resolve.sameness import differs_in_substance, has_swapped_words
from ..store.conflicts import conflict_between
from ..store.facts import claim_columns, get_fact, has_receipt, last_fact_id
from ..store.journal import Action
from ..store.ledger import was_handled_by_person
from .answer import Finding, Verdict
from .batch import Batch
from .evidence import Evidence, terms

MODEL = "model"  # the actor in the ledger
MOST_RETIRED = 3  # in one run; a rewording counts, as the old words go
CONFIDENT, UNSURE = 0.85, SURE - 0.15
SAME_REMARK = 0.6  # the share of words by which two facts from one quote are taken for one
CLASH_REASON = "your model says both can't hold"


@dataclass
class Tally:
    """What one run did to memory."""

    added: int = 0
    proposed: int = 0
    updated: int = 0
    superseded: int = 0
    conflicts: int = 0
    dropped: int = 0


class Applier:
    """Applies the finding that one piece of evidence is for. Use it inside `store.writing()`."""

    def __init__(self, action: Action, batch: Batch, tally: Tally, evidence: Evidence) -> None:
        self.action, self.store, self.batch, self.tally = action, action.store, batch, tally
        self.evidence = evidence

    def apply(self, finding: Finding) -> None:
        target = self._target(finding)
        if finding.verdict is Verdict.NOTHING and target is None:
            return
        if target and target.status is Status.REJECTED:
            if finding.verdict in (Verdict.NOTHING, Verdict.UPDATE):
                return
            target = None
        claim = _claim(finding, self.evidence)
        sure = finding.sure and self.evidence.confirms(finding.text)
        if target and finding.verdict is Verdict.NOTHING:
            self._repeat(target, finding.sure)
        elif target and finding.verdict is Verdict.UPDATE:
            self._update(target, claim, finding.sure)
        elif (fact := self._add(claim, sure)) and target and sure:
            self._replace_or_dispute(fact, get_fact(self.store, target.id), finding.verdict)

    def _target(self, finding: Finding) -> Fact | None:
        """Returns the fact that it names, if the model was shown it and it still reads so."""
        shown = self.batch.known.get(finding.target or 0)
        if shown is None or finding.verdict is Verdict.ADD:
            return None
        fact = get_fact(self.store, shown.id)
        return fact if fact.text == shown.text and fact.status is not Status.SUPERSEDED else None

    def _add(self, claim: Claim, sure: bool) -> Fact | None:
        if twin := self._made_of_the_same_words(claim):
            if twin.status not in LIVE:
                return None
            self._repeat(twin, sure)
            return get_fact(self.store, twin.id)
        newest = last_fact_id(self.store)
        fact = self._learn(claim, sure)
        if fact.id > newest:
            self.tally.added += fact.in_force
            self.tally.proposed += fact.status is Status.PROPOSED
        return fact

    def _made_of_the_same_words(self, claim: Claim) -> Fact | None:
        """Returns the default distiller's fact for this quote. The person may have judged it."""
        ours = terms(claim.text)
        for fact in facts_drawn_from(self.store, self.evidence.event, [self.evidence.quote]):
            theirs = terms(fact.text)
            judged = fact.status is Status.REJECTED or fact.authority is Authority.CURATED
            if judged or len(ours & theirs) >= SAME_REMARK * min(len(ours), len(theirs)):
                return fact
        return None

    def _repeat(self, fact: Fact, sure: bool) -> None:
        """Adds a receipt, if the quote confirms the fact: the model's word gives no authority."""
        is_cited = has_receipt(self.store, fact.id, self.evidence.event.id)
        is_news = not is_cited or fact.status is Status.PROPOSED
        if is_news and sure and self.evidence.confirms(fact.text):
            scope = fact.scope if self.evidence.scope is Scope.GLOBAL else Scope.PROJECT
            claim = replace(parse_fact(fact.text).claim, kind=fact.kind, scope=scope)
            self.tally.added += self._learn(claim, True).in_force and not fact.in_force

    def _update(self, old: Fact, claim: Claim, sure: bool) -> None:
        earlier_words = old.text if old.in_force and old.authority >= Authority.PERSON else ""
        sure = sure and self.evidence.confirms(claim.text, earlier_words)
        loses_nothing = terms(old.text) <= terms(claim.text) and old.negated == claim.negated
        loses_nothing = loses_nothing and not has_swapped_words(old.text, claim.text)
        is_repeat = terms(old.text) == terms(claim.text) and not differs_in_substance(old, claim)
        if is_repeat and loses_nothing:
            self._repeat(old, sure)
        elif (
            sure
            and loses_nothing
            and self._may_retire(old, claim.scope)
            and compare(claim, old).relation is not Relation.CLASH
        ):
            if earlier_words:
                claim = replace(
                    claim,
                    rationale=claim.rationale or old.rationale,
                    alternatives=claim.alternatives or old.alternatives,
                )
            self.action.change("facts", old.id, **claim_columns(claim))
            self.action.log("edited", get_fact(self.store, old.id), f"Was: {old.text}")
            self._learn(claim, True)  # now a repeat, which adds the receipt
            self.tally.updated += 1
        else:
            self._add(claim, False)

    def _replace_or_dispute(self, new: Fact, old: Fact, verdict: Verdict) -> None:
        """Supersedes the old fact if that is allowed, and else raises a conflict."""
        _, state = conflict_between(self.store, new.id, old.id)
        if new.id == old.id or not (new.in_force and old.in_force) or state == "both":
            return
        is_replaced = verdict is Verdict.SUPERSEDE and not old_says_more(new, old)
        if is_replaced and self._may_retire(old, new.scope):
            supersede(self.action, old, new, self.evidence.event.at, MODEL)
            self.tally.superseded += 1
        else:
            record_clash(self.action, new, old, CLASH_REASON)
            self.tally.conflicts += new.scope is old.scope

    def _may_retire(self, old: Fact, scope: Scope) -> bool:
        handled = was_handled_by_person(self.store, old.id)
        curated = old.authority is Authority.CURATED or old.pinned or handled
        is_later = self.evidence.event.at >= old.confirmed_at
        has_room = self.tally.updated + self.tally.superseded < MOST_RETIRED
        return has_room and is_later and scope is old.scope and not curated

    def _learn(self, claim: Claim, sure: bool) -> Fact:
        """Stores a claim that announces no change, so the resolver retires nothing for it."""
        claim = replace(claim, confidence=CONFIDENT if sure else UNSURE)
        session = self.batch.session
        receipt = self.evidence.receipt(session.host, sure)
        statement = Statement(claim, self.evidence.quote)
        return learn(self.action, statement, receipt, session.project_id, only_propose=not sure)


def _claim(finding: Finding, evidence: Evidence) -> Claim:
    """Returns a finding's claim, with only the reason and the options that the person gave."""
    read = parse_fact(finding.text).claim
    rationale = finding.rationale if evidence.covers(finding.rationale) else ""
    return replace(
        read,
        kind=finding.kind,
        scope=evidence.scope if finding.is_global else Scope.PROJECT,
        rationale=rationale or read.rationale,
        alternatives=tuple(filter(evidence.covers, finding.alternatives)) or read.alternatives,
    )
