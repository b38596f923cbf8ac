"""Stores a statement as a new fact or as a repeat, and merges facts that say the same."""

from dataclasses import replace

from .. import clock
from ..model import (
    LIVE,
    PERSON,
    SURE,
    Authority,
    Claim,
    Fact,
    Kind,
    Receipt,
    Scope,
    Statement,
    Status,
)
from ..store.database import Store
from ..store.facts import (
    claim_columns,
    get_fact,
    has_another_line,
    has_receipt,
    list_receipts,
    merged_facts,
)
from ..store.journal import MEMTUI, Action
from ..store.ledger import was_reshaped_since
from ..store.listed import folded_lines
from ..store.view import NO_PROJECT, View
from ..text.sections import differ_in_heading, parts_named
from .compare import Relation, compare
from .gist import gist
from .neighbours import Neighbourhood, neighbours
from .settle import Ids, are_siblings, fold, may_correct, settle_clashes, settle_near


def learn(
    action: Action,
    statement: Statement,
    receipt: Receipt,
    project_id: int | None,
    only_propose: bool = False,
    among: Ids | None = None,
    nearby: Ids | None = None,
) -> Fact:
    """Stores one statement, and returns the fact that now holds it.

    With `among`, it can clash only with those facts. `nearby` are its neighbours' ids, for a caller
    that has looked them up already.
    """
    claim = statement.claim
    sure = claim.confidence >= SURE and not only_propose
    receipt = replace(receipt, announces_change=statement.announces_change and sure)
    near = Neighbourhood(action.store, claim, View(project_id or NO_PROJECT), nearby)
    twin = _twin_among(action.store, near, receipt, project_id)
    if twin is None:
        fact = _create(action, claim, receipt, project_id, sure)
    else:
        fact = _repeat(action, twin, claim, receipt, sure)
    if (fact.in_force and sure) or may_correct(fact):
        settle_near(action, fact, near, among)
    return get_fact(action.store, fact.id)


def merge_or_settle(action: Action, fact_id: int, vouched: bool = True) -> Fact:
    """Merges a fact that is newly in force or changed into its twin, or settles its clashes."""
    fact = get_fact(action.store, fact_id)
    project_id = fact.project_id if fact.scope is Scope.PROJECT else None
    for other in neighbours(action.store, fact, View(project_id or NO_PROJECT)):
        rivals = other.id != fact.id and other.in_force and other.scope is fact.scope
        if rivals and compare(fact, other).relation is Relation.SAME:
            if are_siblings(action.store, fact, other):
                continue
            return merge(action, fact, other, vouched=vouched and action.actor == PERSON)
    settle_clashes(action, fact)
    return get_fact(action.store, fact_id)


def find_twin(
    store: Store, claim: Claim, receipt: Receipt, project_id: int | None, nearby: Ids | None = None
) -> Fact | None:
    """Returns the fact that a claim repeats. Said again after it ended, it is a new fact."""
    near = Neighbourhood(store, claim, View(project_id or NO_PROJECT), nearby)
    return _twin_among(store, near, receipt, project_id)


def merge(
    action: Action, duplicate: Fact, kept: Fact, actor: str = MEMTUI, vouched: bool = True
) -> Fact:
    """Makes the duplicate and its own aliases into aliases of the kept fact."""
    if duplicate.listed:
        fold(action, duplicate, kept)
        return kept
    store = action.store
    for alias in (*merged_facts(store, duplicate.id), *folded_lines(store, duplicate.id)):
        action.change("facts", alias.id, superseded_by=kept.id)
    for receipt in list_receipts(action.store, duplicate.id):
        add_receipt(action, kept.id, receipt)
    _add_reason(action, kept.id, replace(duplicate, kind=kept.kind))
    vouching = {"curated_at": action.at} if vouched else {}
    action.change("facts", kept.id, pinned=kept.pinned or duplicate.pinned, **vouching)
    action.change(
        "facts", duplicate.id, status=Status.SUPERSEDED, superseded_by=kept.id, valid_to=None
    )
    action.log("merged", duplicate, f"The same as: {kept.text}", actor)
    return get_fact(action.store, kept.id)


def add_receipt(action: Action, fact_id: int, receipt: Receipt) -> None:
    """Adds a receipt to a fact, unless it has one from that event."""
    if not has_receipt(action.store, fact_id, receipt.event_id):
        columns = {name: value for name, value in vars(receipt).items() if name != "session"}
        action.add("receipts", {"fact_id": fact_id, **columns})


def _twin_among(
    store: Store, near: Neighbourhood, receipt: Receipt, project_id: int | None
) -> Fact | None:
    """A listed line is no twin, or its words would come into force. The person's rejection is."""
    claim = near.claim
    rejected = [line for line in near.listed if line.listed and line.status is Status.REJECTED]
    twins = [
        fact
        for fact in (*near.facts, *rejected)
        if fact.status in LIVE or _still_covers(fact, claim, receipt)
        # What holds in this project doesn't wait on a proposal to make it hold everywhere.
        if fact.in_force or claim.scope is Scope.GLOBAL or fact.project_id == project_id
        if says_again(store, near, fact) or _was_rejected_alike(near, fact, receipt)
        if not is_its_sibling(store, fact, claim, receipt)
    ]
    return min(twins, key=lambda f: (not f.in_force, f.scope is not claim.scope), default=None)


def is_its_sibling(store: Store, fact: Fact, claim: Claim, receipt: Receipt) -> bool:
    """Whether the claim's own file has the fact under another heading, so they stay two."""
    return differ_in_heading(fact, claim) and has_another_line(store, fact.id, receipt)


def says_again(store: Store, near: Neighbourhood, fact: Fact) -> bool:
    """Whether the claim repeats a fact, in its own words or those of an alias."""
    wordings = (fact, *(merged_facts(store, fact.id) if fact.aliases else ()))
    return any(near.verdict(wording).relation is Relation.SAME for wording in wordings)


def _was_rejected_alike(near: Neighbourhood, fact: Fact, receipt: Receipt) -> bool:
    """Whether a rejection covers this other wording. The person's later words are exempt."""
    is_covered = receipt.authority < Authority.PERSON or receipt.at < (fact.valid_to or 0)
    is_rejected = fact.status is Status.REJECTED
    return is_rejected and is_covered and near.verdict(fact).relation is Relation.ALIKE


def _still_covers(retired: Fact, claim: Claim, receipt: Receipt) -> bool:
    """Whether a retired fact absorbs the claim, instead of the claim becoming a new fact.

    A rejection holds until the person announces the change after all, or says it more widely.
    """
    if receipt.at < (retired.valid_to or 0):
        return True
    wider = claim.scope is Scope.GLOBAL and retired.scope is Scope.PROJECT
    is_news = receipt.authority >= Authority.PERSON and (receipt.announces_change or wider)
    return retired.status is Status.REJECTED and not is_news


def _create(
    action: Action, claim: Claim, receipt: Receipt, project_id: int | None, sure: bool
) -> Fact:
    row = {
        **claim_columns(claim),
        "scope": claim.scope,
        "project_id": project_id,
        "status": Status.CURRENT if sure else Status.PROPOSED,
        "confidence": claim.confidence,
        "learned_at": clock.now(),
    }
    fact_id = action.add("facts", row)
    add_receipt(action, fact_id, receipt)
    fact = get_fact(action.store, fact_id)
    if not sure:
        verb = "proposed"
    elif claim.kind is Kind.DECISION:
        verb = "decided"
    else:
        verb = "remembered" if receipt.event_id is None else "learned"
    action.log(verb, fact)
    return fact


def _repeat(action: Action, fact: Fact, claim: Claim, receipt: Receipt, sure: bool) -> Fact:
    """Adds the receipt to a known fact, and accepts or promotes the fact if the person said it."""
    add_receipt(action, fact.id, receipt)
    revived = fact.status is Status.REJECTED and receipt.authority is Authority.CURATED
    verb = "repeated"
    if sure and receipt.authority >= fact.authority:
        _widen(action, fact, claim)
    if fact.status is Status.PROPOSED and fact.authority <= Authority.AGENT < receipt.authority:
        action.change("facts", fact.id, **claim_columns(claim))  # or the agent's reason gains it
    confirms = sure and receipt.authority >= Authority.PERSON and (fact.status in LIVE or revived)
    # Earlier words that are read late don't take back the scope or kind that the person chose.
    if confirms and not (fact.in_force and was_reshaped_since(action.store, fact.id, receipt.at)):
        if fact.authority <= Authority.AGENT or fact.listed:
            # The person's word mustn't come to cover what an agent or a file added to its version.
            action.change("facts", fact.id, **claim_columns(claim), listed=False)
        if not fact.in_force:  # it comes into force only as widely as this statement says
            action.change("facts", fact.id, status=Status.CURRENT, valid_to=None, scope=claim.scope)
            verb = "accepted"
        elif claim.scope is Scope.GLOBAL and action.change("facts", fact.id, scope=claim.scope):
            verb = "promoted"
        action.change("facts", fact.id, confidence=max(fact.confidence, claim.confidence))
        if _add_reason(action, fact.id, claim) and claim.kind is Kind.DECISION:
            verb = "decided"
    elif fact.status is Status.PROPOSED and claim.confidence < SURE:
        action.change("facts", fact.id, confidence=max(fact.confidence, claim.confidence))
    fact = get_fact(action.store, fact.id)
    action.log(verb, fact, None if verb in ("decided", "accepted") else "")
    return fact


def _widen(action: Action, fact: Fact, claim: Claim) -> None:
    """A fact that was said under "Backend" is said again: under another heading, or under none."""
    ours, theirs = parts_named(fact), parts_named(claim)
    if ours and not (theirs and theirs <= ours):
        context = f"{fact.context} / {claim.context}" if theirs else claim.context
        action.change("facts", fact.id, **claim_columns(replace(fact, context=context)))


def _add_reason(action: Action, fact_id: int, claim: Claim) -> bool:
    """Adds the claim's reason and rejected options to a fact. Returns whether any was new."""
    fact = get_fact(action.store, fact_id)
    is_known = " ".join(gist(claim.rationale).words) in " ".join(gist(fact.rationale).words)
    reasons = (fact.rationale, "" if is_known else claim.rationale)
    fuller = replace(
        fact,
        kind=Kind.DECISION if claim.kind is Kind.DECISION else fact.kind,
        rationale="; ".join(filter(None, reasons)),
        alternatives=tuple(dict.fromkeys((*fact.alternatives, *claim.alternatives))),
    )
    return action.change("facts", fact.id, **claim_columns(fuller))
