"""Carries out the model's verdicts, as far as the evidence and the person's curation allow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..curate.guesses import is_a_rule, was_dictated
from ..curate.quote_check import facts_drawn_from
from ..distill.clause_parts import announces_change
from ..model import LIVE, PERSON, Authority, Fact, Kind, Party, Receipt, Statement, Status
from ..resolve.compare import Relation, compare, describe, may_clash, old_says_more
from ..resolve.resolver import add_receipt, learn
from ..resolve.settle import record_clash, settle_clashes, supersede
from ..store.conflicts import may_both_hold
from ..store.events import is_persons_word
from ..store.facts import (
    claim_columns,
    facts_by_id,
    get_fact,
    has_receipt,
    last_fact_id,
    quotes_from,
    receipt_standings,
)
from ..store.journal import Action
from ..store.ledger import was_handled_by_person, wordings_before_edits
from .answer import Verdict
from .checks import Checked
from .likeness import have_one_subject, keeps_all_of, says_more, shared_terms
from .support import unsupported
from .wording import Source, overlap, share_in

MODEL = "model"  # the actor in the ledger
MOST_RETIRED = 3  # by one answer; a rewording counts, as the old words go
UNSURE = "Your model wasn't sure that it lasts."
REWRITTEN = "You have put it in your own words."
REWORDS = "It would reword a fact in force."
SAME_REMARK = 0.4  # the share of words by which two facts from one quote are taken for one


@dataclass
class Tally:
    """What one run did to memory."""

    added: int = 0
    proposed: int = 0
    updated: int = 0
    superseded: int = 0
    conflicts: int = 0
    repeated: int = 0  # findings that memory already had, or had ruled out
    dropped: int = 0  # unfounded findings
    malformed: int = 0
    flaw: str | None = None  # what is wrong with the first of those
    guesses_dropped: int = 0


@dataclass(frozen=True)
class Outcome:
    """What became of one finding."""

    text: str  # the finding's; empty for a malformed one
    result: str  # in force, proposed, known, dropped or malformed
    fact: int | None = None
    why: str = ""


class Applier:
    """Applies one answer's findings. Use it inside `store.writing()`."""

    def __init__(
        self,
        action: Action,
        findings: Sequence[Checked],
        known: Mapping[int, Fact],
        guesses: Sequence[Fact],
        tally: Tally,
        by_agent: bool,
    ) -> None:
        self.action, self.store, self.known, self.tally = action, action.store, known, tally
        self.findings, self.by_agent = findings, by_agent
        self.guesses = {guess.id for guess in guesses}  # that no finding has confirmed yet
        self.own: set[int] = set()  # the facts that this answer gave
        self.retired = 0
        self.outcomes: list[Outcome] = []

    def apply(self, findings: Iterable[Checked]) -> None:
        now = self.action.at
        for found in sorted(findings, key=lambda found: found.receipts[-1].at):
            self.action.at = found.receipts[-1].at
            if self._was_rewritten(found):
                self.tally.repeated += 1
                self.outcomes.append(Outcome(found.finding.text, "known", why=REWRITTEN))
            else:
                self._apply(found)
        self.action.at = now

    def _apply(self, found: Checked) -> None:
        verdict, target, repeats = found.finding.verdict, self._target(found), self.tally.repeated
        if target and verdict is Verdict.NOTHING and may_clash(found.claim, target):
            # Taken for a repeat, it would be lost. Only a plain clash is worth a conflict.
            is_plain = compare(found.claim, target).relation is Relation.CLASH
            verdict, target = (Verdict.CONFLICT, target) if is_plain else (Verdict.ADD, None)
        if target and verdict in (Verdict.NOTHING, Verdict.UPDATE):
            fact, effect = self._again(target, found, adds=verdict is Verdict.UPDATE), ""
        else:
            twin = self._twin(found)
            fact = self._again(twin, found, adds=False) if twin else self._add(found)
            fact = get_fact(self.store, fact.id)
            effect = self._replace_or_dispute(fact, target, found) if target else ""
        self.own.add(fact.id)
        fact = get_fact(self.store, fact.id)
        if self.tally.repeated > repeats:
            result, why = "known", f"It is {fact.status}."
        elif fact.in_force:
            result, why = "in force", ""
        else:
            result, why = "proposed", found.doubt or (REWORDS if found.holds else UNSURE)
        self.outcomes.append(
            Outcome(found.finding.text, result, fact.id, f"{why} {effect}".strip())
        )

    def _was_rewritten(self, found: Checked) -> bool:
        """Whether the person has put an earlier reading of the same words in words of their own."""
        text = found.claim.text
        readings = [
            (_fit(wording, text), wording, is_old)
            for quote in found.grounds.quotes
            for fact_id, present, _ in quotes_from(self.store, quote.event)
            for wording, is_old in (
                (present, False),
                *((old, True) for old in wordings_before_edits(self.store, fact_id)),
            )
        ]
        _, wording, is_old = max(readings, default=(0, "", False))
        return is_old and overlap(wording, text) >= SAME_REMARK

    def _twin(self, found: Checked) -> Fact | None:
        """Returns an earlier reading of the same words: the distiller's, or the model's own."""
        earlier = [
            fact
            for quote in found.grounds.quotes
            for fact in facts_drawn_from(self.store, quote.event, [quote.words])
            if fact.id not in self.own and overlap(fact.text, found.claim.text) >= SAME_REMARK
        ]
        return max(earlier, key=lambda fact: _fit(fact.text, found.claim.text), default=None)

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
        fact = learn(self.action, statement, receipt, project_id, not found.holds)
        if fact.id > newest:
            self._cite(fact, found.receipts)
            self._count(fact, found)
        else:
            self.tally.repeated += 1
        self.guesses.discard(fact.id)
        return fact

    def _again(self, old: Fact, found: Checked, adds: bool) -> Fact:
        """Takes in a finding that says what a stored fact says, or that and more."""
        is_a_guess = old.id in self.guesses
        is_the_same = overlap(old.text, found.claim.text) >= SAME_REMARK
        if not is_the_same and (is_a_guess or not old.in_force):
            return self._add(found)
        self.guesses.discard(old.id)
        if old.status not in LIVE:
            self.tally.repeated += 1
        elif old.in_force and is_a_guess and not found.doubt and self._may_reword(old, found):
            self._reword(old, found.vouched())  # both readers found it
        elif not (old.in_force or self._is_curated(old)) and (is_a_guess or found.holds):
            self._reword(old, found)
        elif adds and found.holds and self._may_extend(old, found):
            self._reword(old, found)
            self.retired += 1
        elif adds:
            return self._add(found.doubted(f"It would reword: {old.text}"))
        else:
            if is_a_guess or not has_receipt(self.store, old.id, found.receipts[-1].event_id):
                # The model's word that it is a repeat gives the older wording no authority.
                backs = found.holds and found.supports(old.text)
                self._cite(old, found.receipts if backs else [*map(_as_inferred, found.receipts)])
                self.action.log("repeated", old, "")
            if is_a_guess and says_more(found.claim.text, old.text):
                return self._add(found)
            self.tally.repeated += 1
        return old

    def _may_reword(self, guess: Fact, found: Checked) -> bool:
        """Whether a rule, or what was dictated, stays whole in the findings from those turns."""
        if not (is_a_rule(guess) or was_dictated(self.store, guess)):
            return True
        turns = {receipt.event_id for receipt in found.receipts}
        beside = [
            other.claim.text
            for other in self.findings
            if other.holds and other.finding.verdict is Verdict.ADD
            if any(receipt.event_id in turns for receipt in other.receipts)
        ]
        return keeps_all_of(guess.text, [found.claim.text, *beside])

    def _reword(self, old: Fact, found: Checked) -> None:
        claim = found.claim
        if old.in_force and old.authority >= Authority.PERSON:
            claim = replace(
                claim,
                scope=old.scope,
                rationale=claim.rationale or old.rationale,
                alternatives=claim.alternatives or old.alternatives,
            )
        if self._is_barred(old):  # or the next answer could retire it
            claim = replace(claim, kind=Kind.RULE)
        status = Status.CURRENT if found.holds else Status.PROPOSED
        standing = {"status": status, "scope": claim.scope, "confidence": claim.confidence}
        self.action.change("facts", old.id, **claim_columns(claim), **standing)
        self._cite(old, found.receipts, anew=not old.in_force)
        fact = get_fact(self.store, old.id)
        if fact.text != old.text:
            self.action.log("edited", fact, f"Was: {old.text}")
        if old.in_force:
            self.tally.updated += fact.text != old.text
            self.tally.repeated += fact.text == old.text
            self.action.log("repeated", fact, "")
        else:
            self.action.log("accepted" if found.holds else "proposed", fact)
            if found.holds:
                settle_clashes(self.action, fact)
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
            self.action.log("doubted", fact, found.doubt or UNSURE)

    def _may_extend(self, old: Fact, found: Checked) -> bool:
        loses_nothing = not unsupported(old.text, Source(found.claim.text, found.claim.text))
        return loses_nothing and not may_clash(found.claim, old) and self._may_retire(old, found)

    def _replace_or_dispute(self, new: Fact, old: Fact, found: Checked) -> str:
        """Supersedes the old fact if that is allowed, or else disputes it. Says which it did."""
        if new.id == old.id or may_both_hold(self.store, new, old) or new.status not in LIVE:
            return ""
        if not old.in_force:
            return f"m{old.id} isn't in force, and stays {old.status}."
        is_a_change, by_rules = _announces_a_change(found), compare(new, old)
        is_rival = by_rules.relation is Relation.CLASH
        is_on_the_subject = is_rival or have_one_subject(new.text, old.text)
        # One word in common is too little to cast doubt on a rule.
        fewest = 2 if is_a_rule(old) and not is_a_change else 1
        if not is_on_the_subject and shared_terms(new.text, old.text) < fewest:
            return f"m{old.id} stays, as it is about something else."
        stands = found.holds and new.in_force
        # The person's correction disputes even as it waits.
        corrects = is_persons_word(self.store, new.id) and new.confirmed_at > old.confirmed_at
        if found.doubt or not (stands or corrects):
            return f"m{old.id} stays, as only a finding in force can replace it."
        is_asked = stands and found.finding.verdict is Verdict.SUPERSEDE
        is_borne_out = (is_rival and not by_rules.loose) or (is_on_the_subject and is_a_change)
        if (
            is_asked
            and is_borne_out
            and not old_says_more(new, old)
            and self._may_retire(old, found)
        ):
            supersede(self.action, old, new, found.receipts[-1].at, MODEL)
            self.tally.superseded += 1
            self.retired += 1
            return f"It replaces m{old.id}."
        record_clash(self.action, new, old, describe(new, old)[0], Party.MODEL)
        self.tally.conflicts += new.scope is old.scope
        return f"It conflicts with m{old.id}, until you settle that."

    def _is_curated(self, fact: Fact) -> bool:
        handled = was_handled_by_person(self.store, fact.id)
        return fact.authority is Authority.CURATED or fact.pinned or handled

    def _is_barred(self, fact: Fact) -> bool:
        """Whether it is a rule of the person's, and the answer an agent's, which can be steered."""
        return self.by_agent and is_a_rule(fact) and fact.authority >= Authority.PERSON

    def _may_retire(self, old: Fact, found: Checked) -> bool:
        last = found.receipts[-1]
        outranks = last.at >= old.confirmed_at and last.authority >= old.authority
        fits = self.retired < MOST_RETIRED and found.claim.scope is old.scope
        return fits and outranks and not (self._is_curated(old) or self._is_barred(old))


def _announces_a_change(found: Checked) -> bool:
    return any(r.speaker == PERSON and announces_change(r.quote) for r in found.receipts)


def _fit(first: str, second: str) -> float:
    return share_in(first, second) + share_in(second, first)


def _as_inferred(receipt: Receipt) -> Receipt:
    return replace(receipt, authority=Authority.INFERRED)
