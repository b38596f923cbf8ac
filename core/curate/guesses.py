"""The offline distiller's guesses: uncurated facts, which a better reading may drop."""

from ..capture.learn import SCRIPT
from ..model import PERSON, Fact
from ..resolve.resolver import reinstate, settle_clashes
from ..store.events import withdrawn
from ..store.facts import get_fact, receipt_ids, replaced_facts
from ..store.journal import MEMTUI, Action
from ..store.tombstones import BLANK
from .facts import drop_clashes

# A condition on `fact_view f`: made by the distiller from logs that are still here and whole, and
# never touched by anyone since.
IS_A_GUESS = f"""status != 'rejected' AND (status != 'superseded' OR valid_to)
    AND authority < 5 AND aliases = '[]'
    AND (SELECT min(actor IN ('{PERSON}', '{SCRIPT}', '{MEMTUI}') AND NOT a.undoable
        AND action != 'pinned') FROM ledger JOIN actions a ON a.id = action_id WHERE fact_id = f.id)
    AND NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id
        AND (instr(quote, '{BLANK}') OR NOT EXISTS (SELECT 1 FROM events e
            WHERE id = event_id AND NOT instr(text, '{BLANK}') AND NOT {withdrawn("e")})))
    AND NOT EXISTS (SELECT 1 FROM conflicts WHERE fact_a = f.id AND (state = 'both' OR marked))
    AND NOT EXISTS (SELECT 1 FROM conflicts WHERE fact_b = f.id AND (state = 'both' OR marked))"""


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
