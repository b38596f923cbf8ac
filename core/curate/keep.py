"""Stores a draft as the person's own fact, with the receipt of the turn that it came from."""

from dataclasses import dataclass, replace

from ..model import Authority, Claim, Fact, Kind, Receipt, Scope, Status
from ..resolve.compare import Relation, compare
from ..resolve.resolver import add_receipt, find_twin, merge, merge_or_settle
from ..store.database import Store
from ..store.facts import claim_columns, get_fact
from ..store.journal import Action
from ..store.sessions import get_session
from ..text.stems import stems
from .drafts import Draft, as_it_stands, facts_given
from .facts import drop_clashes, reword, vouch
from .remember import own_receipt, typed_statement

COVERED = 0.75  # of a guess's words, for the kept words to take its place


@dataclass(frozen=True)
class Kept:
    fact: Fact
    settled: bool = False  # it was waiting in the inbox
    known: bool = False  # it was in force already


def keep(store: Store, draft: Draft, text: str, kind: Kind | None, everywhere: bool | None) -> Kept:
    """Keeps the draft in these words, as one step of undo.

    None leaves the kind or scope as drafted. What the same words gave before is reworded or
    merged, so that nothing is there twice.
    """
    as_drafted = text.strip() == draft.text or bool(stems(text) & stems(draft.text))
    why = (draft.reason, draft.alternatives) if as_drafted else ("", ())
    statement = typed_statement(text, kind or draft.kind, *why)
    is_global = draft.everywhere if everywhere is None else everywhere
    claim = replace(statement.claim, scope=Scope.GLOBAL if is_global else Scope.PROJECT)
    with store.writing():
        turns = [replace(turn, event=as_it_stands(store, turn.event)) for turn in draft.turns]
        project_id = get_session(store, turns[-1].event.session_id).project_id
        given = [*dict.fromkeys(fact for turn in turns for fact in facts_given(store, turn))]
        action = Action(store)
        guesses = _replaced(given, claim)
        guess = guesses[0] if guesses else None
        twin = find_twin(store, claim, own_receipt(action, text), project_id)
        before = guess or twin
        fact_id = before.id if before else _add(action, claim, project_id)
        for turn in turns:
            if receipt := turn.receipt:
                changes = statement.announces_change
                said = replace(receipt, session_id=turn.event.session_id, announces_change=changes)
                _give_receipt(action, fact_id, said)
        if before and before.in_force and not guess:
            _confirm(action, before, kind, claim.scope)
        else:
            _take_over(action, get_fact(store, fact_id), claim, project_id, is_new=not before)
        for double in guesses[1:]:
            merge(action, double, get_fact(store, fact_id))
        fact = merge_or_settle(action, fact_id)
        settled = bool(before and before.status is Status.PROPOSED)
        return Kept(fact, settled, known=bool(before and before.in_force and not guess))


def _replaced(given: list[Fact], claim: Claim) -> list[Fact]:
    """Returns the uncurated facts that the claim takes the place of, the closest first.

    The closest proposal is settled however it is reworded. Any other must be held by the new words.
    """

    def share(fact: Fact) -> float:
        its = stems(fact.text)
        return len(its & stems(claim.text)) / max(len(its), 1)

    guesses = sorted((f for f in given if f.authority < Authority.CURATED), key=share, reverse=True)
    # One that other sessions also gave isn't this line's to reword.
    own = [fact for fact in guesses if not fact.in_force or fact.times_said == 1]
    covered = [fact for fact in own if share(fact) >= COVERED]
    return covered or [fact for fact in own if fact.status is Status.PROPOSED][:1]


def _add(action: Action, claim: Claim, project_id: int) -> int:
    row = {"scope": claim.scope, "project_id": project_id, "status": Status.PROPOSED}
    return action.add(
        "facts", {**claim_columns(claim), **row, "confidence": 1.0, "learned_at": action.at}
    )


def _give_receipt(action: Action, fact_id: int, receipt: Receipt) -> None:
    """Adds the receipt. One from the same event gains the quote, so that `forget` finds it."""
    query = "SELECT id, quote FROM receipts WHERE fact_id = ? AND event_id = ?"
    for receipt_id, quote in action.store.tuples(query, (fact_id, receipt.event_id)):
        if receipt.quote not in quote:
            both = receipt.quote if quote in receipt.quote else f"{quote}\n{receipt.quote}"
            action.change("receipts", receipt_id, quote=both)
    add_receipt(action, fact_id, receipt)


def _confirm(action: Action, fact: Fact, kind: Kind | None, scope: Scope) -> None:
    """Vouches for a fact that says the same. Its words stay, and its scope can only widen."""
    action.change("facts", fact.id, **claim_columns(replace(fact, kind=kind or fact.kind)))
    promoted = scope is Scope.GLOBAL and action.change("facts", fact.id, scope=scope)
    vouch(action, fact)
    action.log("promoted" if promoted else "confirmed", get_fact(action.store, fact.id), "")


def _take_over(action: Action, fact: Fact, claim: Claim, project_id: int, is_new: bool) -> None:
    """Puts a fact in force in the person's words, kind and scope."""
    reword(action, fact, replace(claim, alternatives=claim.alternatives or fact.alternatives))
    action.change("facts", fact.id, scope=claim.scope, project_id=project_id)
    drop_clashes(action, fact, settled_too=compare(fact, claim).relation is not Relation.SAME)
    kept = get_fact(action.store, fact.id)
    if is_new:
        action.log("decided" if claim.kind is Kind.DECISION else "remembered", kept)
        return
    action.log("confirmed" if fact.in_force else "accepted", kept)
    if kept.text != fact.text:
        action.log("edited", kept, f"Was: {fact.text}")
