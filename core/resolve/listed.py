"""Stores the lines of followed files as listed facts, which are compared but told to no agent.

Nothing here writes to a fact that isn't listed. That is why following a file changes nothing in
what an agent is told.
"""

from dataclasses import replace

from .. import clock
from ..model import LISTED, SURE, Claim, Fact, Receipt, Scope, Status
from ..store.conflicts import conflict_states
from ..store.database import Store
from ..store.facts import claim_columns, get_fact, list_receipts
from ..store.journal import Action
from ..store.listed import folded_lines, receipts_from_elsewhere, stranded_lines
from ..store.view import NO_PROJECT, View
from .compare import Relation
from .neighbours import Neighbourhood
from .resolver import add_receipt, is_its_sibling, merge_or_settle, says_again
from .settle import Ids, covers, fold, settle_near


def list_line(
    action: Action,
    claim: Claim,
    receipt: Receipt,
    project_id: int | None,
    nearby: Ids | None = None,
) -> Fact:
    """Stores a line, and returns the fact that stands for it.

    That may be a fact in force or an overruled one, which then doesn't even gain the receipt.
    """
    receipt = replace(receipt, announces_change=False)
    near = _neighbourhood(action.store, claim, project_id, nearby)
    if twin := _twin_of(action.store, near, [receipt]):
        if twin.is_listed:
            add_receipt(action, twin.id, receipt)
        return get_fact(action.store, twin.id)
    row = {"scope": claim.scope, "project_id": project_id, "confidence": claim.confidence}
    state = {"status": Status.PROPOSED, "listed": True, "learned_at": clock.now()}
    fact_id = action.add("facts", {**claim_columns(claim), **row, **state})
    add_receipt(action, fact_id, receipt)
    action.log(LISTED, fact := get_fact(action.store, fact_id))
    settle_near(action, fact, near)
    return get_fact(action.store, fact_id)


def relist(action: Action, fact_id: int, claim: Claim | None = None) -> Fact:
    """Lists a line again: in new words, or as it was. Returns the fact that stands for it."""
    store = action.store
    if not (was := get_fact(store, fact_id)).listed:
        return was
    words = claim_columns(claim or was)
    action.change(
        "facts", fact_id, **words, status=Status.PROPOSED, valid_to=None, superseded_by=None
    )
    fact = get_fact(store, fact_id)
    is_reworded = (fact.text, fact.paths) != (was.text, was.paths)
    if is_reworded:
        for conflict_id in conflict_states(store, fact_id):
            action.remove("conflicts", conflict_id)
    if is_reworded or not was.is_listed:
        action.log(LISTED, fact, f"Was: {was.text}" if fact.text != was.text else "")
    near = _neighbourhood(store, fact, fact.project_id)
    if twin := _twin_of(store, near, list_receipts(store, fact_id), besides=fact_id):
        fold(action, fact, twin)
        return twin
    settle_near(action, fact, near)
    return get_fact(store, fact_id)


def relist_stranded(action: Action) -> None:
    """Lists again each line that was folded into a fact which has since let go of it."""
    for fact_id in stranded_lines(action.store):
        relist(action, fact_id)


def heed(action: Action, fact_id: int, claim: Claim | None = None, source: str = "") -> Fact:
    """Puts a listed fact in force on the word of one file, `source`, and in its wording."""
    store = action.store
    if not (fact := get_fact(store, fact_id)).is_listed:
        return fact
    for receipt_id in receipts_from_elsewhere(store, fact_id, source):
        action.remove("receipts", receipt_id)
    state = {"status": Status.CURRENT, "listed": False, "confidence": max(fact.confidence, SURE)}
    action.change("facts", fact_id, **claim_columns(claim or fact), **state)
    action.log("accepted", get_fact(store, fact_id))
    return merge_or_settle(action, fact_id, vouched=False)


def _neighbourhood(
    store: Store, claim: Claim, project_id: int | None, nearby: Ids | None = None
) -> Neighbourhood:
    home = project_id if claim.scope is Scope.PROJECT else None
    return Neighbourhood(store, claim, View(home or NO_PROJECT), nearby)


def _twin_of(
    store: Store, near: Neighbourhood, receipts: list[Receipt], besides: int = 0
) -> Fact | None:
    """Returns the fact that a line repeats: one in force, else a listed or an overruled one.

    The wordings that the judge folded into a fact count too.
    """
    candidates = {
        fact.id: fact
        for fact in (*near.facts, *near.listed)
        if fact.id != besides and (fact.in_force or fact.is_listed or fact.overruled)
        if covers(fact, near.claim.scope, near.view.project_id)
        if not any(is_its_sibling(store, fact, near.claim, receipt) for receipt in receipts)
    }
    twins = [fact for fact in candidates.values() if says_again(store, near, fact)]
    twins += [
        candidates[line.superseded_by or 0]
        for line in folded_lines(store, *candidates)
        if near.verdict(line).relation is Relation.SAME
    ]
    return min(twins, key=lambda fact: (not fact.in_force, not fact.is_listed), default=None)
