"""Answering a suggestion, as the caller saw it. Each answer is one step of undo."""

import json

from ..curate import conflicts, facts
from ..curate.remember import typed_statement
from ..errors import RefusedError
from ..model import PERSON, Authority, EventKind, Fact, Kind, Receipt, Scope, Status
from ..resolve.resolver import add_receipt, merge_or_settle
from ..store.database import Store
from ..store.facts import claim_columns, get_fact
from ..store.journal import Action
from .recurrences import Recurrence
from .scan import is_open
from .suggestions import Move, Suggestion

MOST_RECEIPTS = 10
DISMISSALS = {
    Move.MERGE: "Not the same as: {other}",
    Move.PROMOTE: "Not for all projects.",
    Move.CONFIRM: "Left as it is, unconfirmed.",
    Move.DRIFT: "Its line is left in the file.",
}


def accept(store: Store, suggestion: Suggestion) -> Fact:
    """Does what a suggestion proposes, and returns the fact that results."""
    if suggestion.recurrence:
        return _make_rule(store, suggestion.recurrence, suggestion.text, None)
    if suggestion.conflict:
        kept = conflicts.keep_suggested(store, suggestion.conflict)
        return get_fact(store, kept.id)
    first, *others = suggestion.facts
    if suggestion.move is Move.PROPOSAL:
        return facts.accept(store, [first])[0]
    if suggestion.move is Move.CONFIRM:
        return facts.confirm(store, [first])[0]
    return facts.merge(store, first, others, everywhere=suggestion.move is Move.PROMOTE)


def accept_as(store: Store, suggestion: Suggestion, text: str, kind: Kind | None = None) -> Fact:
    """Accepts a suggestion in the person's own words. Not for a merge or a promotion."""
    if suggestion.recurrence:
        return _make_rule(store, suggestion.recurrence, text, kind)
    if suggestion.conflict:
        return conflicts.rewrite(store, suggestion.conflict, text)
    _refuse_a_line(suggestion)
    if len(suggestion.facts) > 1:
        raise RefusedError("One of its wordings stays. Accept it, then edit that fact.")
    (fact,) = suggestion.facts
    if (text.strip(), kind or fact.kind) == (fact.text, fact.kind):
        return accept(store, suggestion)
    return facts.edit(store, fact, text, kind)


def dismiss(store: Store, suggestion: Suggestion) -> None:
    """Turns a suggestion down. A proposal or a candidate rule is rejected, to keep it away."""
    if suggestion.conflict:
        conflicts.dismiss(store, suggestion.conflict)
        return
    if suggestion.move is Move.PROPOSAL:
        reject(store, suggestion)
        return
    with store.writing():
        action = Action(store)
        if suggestion.recurrence:
            fact = _store_rule(action, suggestion.recurrence, suggestion.text, None)
            action.change("facts", fact.id, status=Status.REJECTED, valid_to=action.at)
            action.log("dismissed", fact, "Not a rule.")
            return
        facts.require_unchanged(store, suggestion.facts)
        ids = json.dumps(sorted(fact.id for fact in suggestion.facts))
        # Leaving a line as it is and leaving a fact as it is are one kind of row.
        move = Move.CONFIRM if suggestion.move is Move.DRIFT else suggestion.move
        action.add("dismissals", {"move": move, "fact_ids": ids, "at": action.at})
        why = DISMISSALS[suggestion.move].format(other=suggestion.facts[-1].text)
        action.log("dismissed", suggestion.facts[0], why)


def reject(store: Store, suggestion: Suggestion) -> None:
    """Rejects what a suggestion is about, as not holding at all."""
    _refuse_a_line(suggestion)
    if suggestion.recurrence:
        dismiss(store, suggestion)
    elif suggestion.conflict:
        conflicts.keep_neither(store, suggestion.conflict)
    else:
        facts.reject(store, suggestion.facts)


def _refuse_a_line(suggestion: Suggestion) -> None:
    if suggestion.lines:
        raise RefusedError("Memory has overruled that line already. Mend its file, or dismiss it.")


def _make_rule(store: Store, recurrence: Recurrence, text: str, kind: Kind | None) -> Fact:
    with store.writing():
        action = Action(store)
        fact = _store_rule(action, recurrence, text, kind)
        facts.vouch(action, fact)
        action.log("accepted", fact)
        return merge_or_settle(action, fact.id)


def _store_rule(action: Action, recurrence: Recurrence, text: str, kind: Kind | None) -> Fact:
    """Stores a candidate rule as a proposal, with where it recurred as its receipts."""
    store = action.store
    claim = typed_statement(text, kind or recurrence.kind).claim
    sightings = recurrence.sightings[-MOST_RECEIPTS:]
    if not is_open(store, recurrence):  # or what was forgotten meanwhile would be written back
        raise RefusedError("That suggestion has just changed elsewhere, so nothing was done.")
    row = {
        **claim_columns(claim),
        "scope": Scope.PROJECT if recurrence.project_id else Scope.GLOBAL,
        "project_id": sightings[-1].project_id,
        "status": Status.PROPOSED,
        "confidence": claim.confidence,
        "learned_at": action.at,
    }
    fact_id = action.add("facts", row)
    asked = recurrence.source is EventKind.PROMPT
    for seen in sightings:
        receipt = Receipt(
            quote=seen.quote,
            speaker=PERSON if asked else seen.agent,
            authority=Authority.PERSON if asked else Authority.INFERRED,
            agent=seen.agent,
            at=seen.at,
            event_id=seen.event_id,
            session_id=seen.session_id,
        )
        add_receipt(action, fact_id, receipt)
    return get_fact(store, fact_id)
