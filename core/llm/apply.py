"""Carries out the model's verdicts, as far as the evidence and the person's curation allow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..curate.quote_check import facts_drawn_from
from ..model import LIVE, Authority, Claim, Fact, Receipt, Statement, Status
from ..resolve.compare import Relation, compare, old_says_more
from ..resolve.neighbours import neighbours
from ..resolve.resolver import add_receipt, learn, record_clash, settle_clashes, supersede
from ..store.conflicts import conflict_between
from ..store.events import is_persons_word
from ..store.facts import (
    claim_columns,
    facts_by_id,
    get_fact,
    has_receipt,
    last_fact_id,
    receipt_standings,
)
from ..store.journal import Action
from ..store.ledger import was_handled_by_person
from ..store.view import View
from ..text.technologies import mentions
from .answer import Verdict
from .checks import Checked
from .support import unsupported
from .wording import Source, overlap

MODEL = "model"  # the actor in the ledger
MOST_RETIRED = 3  # by one answer; a rewording counts, as the old words go
SHORT_FACT = 9  # words
SAME_REMARK = 0.4  # the share of words by which two facts from one quote are taken for one
SAME_SUBJECT = 0.15  # and by which a finding may be about the fact that it replaces


@dataclass
class Tally:
    """What one run did to memory."""

    added: int = 0
    proposed: int = 0
    updated: int = 0
    superseded: int = 0
    conflicts: int = 0
    dropped: int = 0  # findings
    guesses_dropped: int = 0


class Applier:
    """Applies one answer's findings. Use it inside `store.writing()`."""

    def __init__(
        self, action: Action, known: Mapping[int, Fact], guesses: Sequence[Fact], tally: Tally
    ) -> None:
        self.action, self.store, self.known, self.tally = action, action.store, known, tally
        self.guesses = {guess.id for guess in guesses}  # that no finding has confirmed yet
        self.own: set[int] = set()  # the facts that this answer gave
        self.retired = 0

    def twin_of(self, found: Checked) -> Fact | None:
        """Returns an earlier reading of the same words: the distiller's, or the model's own."""
        earlier = [
            fact
            for quote in found.grounds.quotes
            for fact in facts_drawn_from(self.store, quote.event, [quote.words])
            if fact.id not in self.own
        ]
        twin = max(earlier, key=lambda fact: overlap(fact.text, found.claim.text), default=None)
        return twin if twin and overlap(twin.text, found.claim.text) >= SAME_REMARK else None

    def apply(self, found: Checked) -> None:
        self.action.at = found.receipts[-1].at
        verdict, target, twin = found.finding.verdict, self._target(found), self.twin_of(found)
        if target and verdict in (Verdict.NOTHING, Verdict.UPDATE):
            fact = self._again(target, found, adds=verdict is Verdict.UPDATE)
        elif twin:
            fact = self._again(twin, found, adds=False)
        else:
            fact = self._add(found)
        self.own.add(fact.id)
        if target and verdict in (Verdict.SUPERSEDE, Verdict.CONFLICT):
            self._replace_or_dispute(get_fact(self.store, fact.id), target, found)

    def _target(self, found: Checked) -> Fact | None:
        """Returns the fact that it names, if the model was shown it and it still reads so."""
        shown = self.known.get(found.finding.target or 0)
        if shown is None or found.finding.verdict is Verdict.ADD:
            return None
        for fact in facts_by_id(self.store, [shown.id]):
            is_repeat = found.finding.verdict is Verdict.NOTHING
            fits = not is_repeat or overlap(fact.text, found.claim.text) >= SAME_REMARK
            if fits and fact.text == shown.text and fact.status is not Status.SUPERSEDED:
                return fact
        return None

    def _add(self, found: Checked) -> Fact:
        """Stores a claim that announces no change, so the resolver retires nothing for it."""
        newest, receipt = last_fact_id(self.store), found.receipts[-1]
        statement = Statement(found.claim, receipt.quote)
        project_id = found.stretch.session.project_id
        fact = learn(
            self.action, statement, receipt, project_id, not found.holds, self._rivals(found)
        )
        if fact.id > newest:
            self._cite(fact, found.receipts)
            self._count(fact, found)
        self.guesses.discard(fact.id)
        return fact

    def _rivals(self, found: Checked) -> list[int]:
        """Returns the facts with which the resolver may find a clash that the model didn't name.

        It judges short statements of a tool, a number or a prohibition well. Between others, nearly
        all its alarms are false.
        """
        claim = found.claim
        near = neighbours(self.store, claim, View(found.stretch.session.project_id))
        return [
            fact.id
            for fact in near
            if max(len(fact.text.split()), len(claim.text.split())) <= SHORT_FACT
            if fact.negated != claim.negated or (_has_a_value(fact) and _has_a_value(claim))
        ]

    def _again(self, old: Fact, found: Checked, adds: bool) -> Fact:
        """Takes in a finding that says what a stored fact says, or that and more."""
        is_a_guess = old.id in self.guesses
        self.guesses.discard(old.id)
        is_the_same = overlap(old.text, found.claim.text) >= SAME_REMARK
        if old.status not in LIVE:
            return old if is_the_same else self._add(found)
        if not (is_the_same or old.in_force):
            return self._add(found)
        is_curated = self._is_curated(old)
        if old.in_force and is_a_guess and not found.doubt:  # both readers found it
            self._reword(old, found.vouched())
        elif not old.in_force and not is_curated and (is_a_guess or found.holds):
            self._reword(old, found)
        elif adds and found.holds and self._may_extend(old, found):
            self._reword(old, found)
            self.retired += 1
        elif adds:
            return self._add(found.doubted(f"It would reword: {old.text}"))
        elif is_a_guess or not has_receipt(self.store, old.id, found.receipts[-1].event_id):
            # The model's word that it is a repeat gives the older wording no authority.
            backs = found.holds and found.supports(old.text)
            self._cite(old, found.receipts if backs else [*map(_as_inferred, found.receipts)])
            self.action.log("repeated", old, "")
        return old

    def _reword(self, old: Fact, found: Checked) -> None:
        claim = found.claim
        if old.in_force and old.authority >= Authority.PERSON:
            claim = replace(
                claim,
                scope=old.scope,
                rationale=claim.rationale or old.rationale,
                alternatives=claim.alternatives or old.alternatives,
            )
        status = Status.CURRENT if found.holds else Status.PROPOSED
        standing = {"status": status, "scope": claim.scope, "confidence": claim.confidence}
        self.action.change("facts", old.id, **claim_columns(claim), **standing)
        self._cite(old, found.receipts, anew=not old.in_force)
        fact = get_fact(self.store, old.id)
        if fact.text != old.text:
            self.action.log("edited", fact, f"Was: {old.text}")
        if old.in_force:
            self.tally.updated += fact.text != old.text
            self.action.log("repeated", fact, "")
        else:
            self.action.log("accepted" if found.holds else "proposed", fact)
            if found.holds:
                settle_clashes(self.action, fact, self._rivals(found))
            self._count(fact, found)

    def _cite(self, fact: Fact, receipts: Sequence[Receipt], anew: bool = False) -> None:
        """Adds receipts. `anew`: the old ones were for other words, and don't vouch for these."""
        for receipt_id, event_id, authority in (
            receipt_standings(self.store, fact.id) if anew else ()
        ):
            if event_id in {receipt.event_id for receipt in receipts}:
                self.action.remove("receipts", receipt_id)
            elif authority > Authority.AGENT:
                self.action.change("receipts", receipt_id, authority=Authority.INFERRED)
        for receipt in receipts:
            add_receipt(self.action, fact.id, receipt)

    def _count(self, fact: Fact, found: Checked) -> None:
        self.tally.added += fact.in_force
        self.tally.proposed += fact.status is Status.PROPOSED
        if fact.status is Status.PROPOSED:
            self.action.log("doubted", fact, found.doubt or "Your model wasn't sure that it lasts.")

    def _may_extend(self, old: Fact, found: Checked) -> bool:
        loses_nothing = not unsupported(old.text, Source(found.claim.text, found.claim.text))
        agrees = compare(found.claim, old).relation is not Relation.CLASH
        return loses_nothing and agrees and self._may_retire(old, found)

    def _replace_or_dispute(self, new: Fact, old: Fact, found: Checked) -> None:
        """Supersedes the old fact if that is allowed, and else raises a conflict."""
        _, state = conflict_between(self.store, new.id, old.id)
        if new.id == old.id or state == "both" or found.doubt or new.status not in LIVE:
            return
        if not (found.holds and new.in_force):  # the person's correction disputes even as it waits
            if is_persons_word(self.store, new.id) and new.confirmed_at > old.confirmed_at:
                record_clash(self.action, new, old, compare(new, old).reason)
            return
        is_rival = compare(new, old).relation is Relation.CLASH
        is_related = is_rival or overlap(new.text, old.text) >= SAME_SUBJECT
        announced = found.finding.verdict is Verdict.SUPERSEDE
        replaces = announced and is_related and not old_says_more(new, old)
        if old.in_force and replaces and self._may_retire(old, found):
            supersede(self.action, old, new, found.receipts[-1].at, MODEL)
            self.tally.superseded += 1
            self.retired += 1
        elif old.in_force:
            record_clash(self.action, new, old, compare(new, old).reason)
            self.tally.conflicts += new.scope is old.scope

    def _is_curated(self, fact: Fact) -> bool:
        handled = was_handled_by_person(self.store, fact.id)
        return fact.authority is Authority.CURATED or fact.pinned or handled

    def _may_retire(self, old: Fact, found: Checked) -> bool:
        last = found.receipts[-1]
        outranks = last.at >= old.confirmed_at and last.authority >= old.authority
        has_room = self.retired < MOST_RETIRED
        return (
            has_room and outranks and found.claim.scope is old.scope and not self._is_curated(old)
        )


def _as_inferred(receipt: Receipt) -> Receipt:
    return replace(receipt, authority=Authority.INFERRED)


def _has_a_value(claim: Claim) -> bool:
    return bool(mentions(claim.text)) or any(map(str.isdigit, claim.text))
