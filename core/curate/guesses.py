"""The offline distiller's guesses: uncurated facts, which a better reading may drop."""

from collections import defaultdict

from ..capture.learn import SCRIPT, exchange_before
from ..model import PERSON, Fact, Kind
from ..resolve.settle import reinstate, settle_clashes
from ..store.database import Store
from ..store.events import events_by_id, withdrawn
from ..store.facts import (
    KEPT_BOTH,
    get_fact,
    list_receipts,
    receipt_ids,
    replaced_facts,
    select_facts,
)
from ..store.journal import MEMTUI, Action
from ..store.tombstones import BLANK
from ..store.view import View
from ..text.patterns import pattern
from .facts import drop_clashes

QUOTE_START = 40  # characters
# Conditions on `fact_view f`. Made by the distiller, and never touched by anyone since:
IS_UNCURATED = f"""status != 'rejected' AND (status != 'superseded' OR valid_to)
    AND authority < 5 AND aliases = '[]' AND NOT listed
    AND (SELECT min(actor IN ('{PERSON}', '{SCRIPT}', '{MEMTUI}') AND NOT a.undoable
            AND action NOT IN ('pinned', 'annotated', 'demoted', 'imported'))
        FROM ledger JOIN actions a ON a.id = action_id WHERE fact_id = f.id)
    AND NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id
        AND (event_id IS NULL OR source != '' OR instr(quote, '{BLANK}')))
    AND NOT EXISTS (SELECT 1 FROM conflicts WHERE fact_a = f.id AND ({KEPT_BOTH} OR marked))
    AND NOT EXISTS (SELECT 1 FROM conflicts WHERE fact_b = f.id AND ({KEPT_BOTH} OR marked))"""
# And from logs that are still here and whole:
IS_A_GUESS = f"""{IS_UNCURATED} AND NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id
    AND NOT EXISTS (SELECT 1 FROM events e
        WHERE id = event_id AND NOT instr(text, '{BLANK}') AND NOT {withdrawn("e")}))"""
_DICTATED = pattern(r"\bremember(?: that|:|,)|^\W*remember\b(?! to\b)")
_STANDING = pattern(r"\b(?:always|never|ever|from now on|going forward)\b")


def is_explicit_rule(guess: Fact) -> bool:
    """Whether it is in force and says that it lasts. Such a one is worth a question."""
    return guess.in_force and bool(_STANDING.search(guess.text))


def is_a_rule(fact: Fact) -> bool:
    """Whether it is in force, and binds or forbids."""
    return is_explicit_rule(fact) or (fact.in_force and (fact.negated or fact.kind is Kind.RULE))


def was_dictated(store: Store, guess: Fact) -> bool:
    """Whether the person asked for it to be remembered, which makes it no guess."""
    receipts = list_receipts(store, guess.id) if guess.in_force else []
    events = events_by_id(store, [receipt.event_id for receipt in receipts if receipt.event_id])
    is_asked = any(exchange_before(store, event).asks_to_remember() for event in events)
    return is_asked or any(_DICTATED.search(receipt.quote) for receipt in receipts)


def guesses_from(store: Store, session_id: int, after_event: int = 0) -> list[Fact]:
    """Returns the guesses that rest, at least in part, on a session's later events."""
    said = "id IN (SELECT fact_id FROM receipts WHERE session_id = ? AND event_id > ?)"
    return select_facts(store, f"{said} AND {IS_A_GUESS}", (session_id, after_event))


def proposed_guess_ids(store: Store, view: View) -> list[int]:
    waiting = f"id IN (SELECT id FROM facts f WHERE status = 'proposed' AND {view.facts('f')})"
    return store.column(f"SELECT id FROM fact_view f WHERE {waiting} AND {IS_A_GUESS}")


def guessed_quotes(store: Store, session_id: int) -> dict[int, list[str]]:
    """Returns the start of each line that a guess quotes from a session, by its event's id."""
    quotes: dict[int, list[str]] = defaultdict(list)
    for guess in guesses_from(store, session_id):
        for receipt in list_receipts(store, guess.id):
            lines = (" ".join(line.replace("**", "").split()) for line in receipt.quote.split("\n"))
            quotes[receipt.event_id or 0] += [line[:QUOTE_START] for line in lines if line]
    return quotes


def drop_guess(action: Action, guess: Fact, why: str) -> None:
    """Removes a guess, and brings back what it replaced. Undo and the ledger keep it.

    A rejection would also keep out the same words when the person does mean them.
    """
    store = action.store
    replaced = replaced_facts(store, guess.id)
    for old in replaced:
        if guess.superseded_by:
            action.change("facts", old.id, superseded_by=guess.superseded_by)
        else:
            reinstate(action, old, f"No longer replaced by: {guess.text}")
    drop_clashes(action, guess, settled_too=True)
    action.log("dropped", guess, why)
    for receipt_id in receipt_ids(store, guess.id):
        action.remove("receipts", receipt_id)
    action.remove("facts", guess.id)
    for old in replaced:
        if (back := get_fact(store, old.id)).in_force:
            settle_clashes(action, back)
