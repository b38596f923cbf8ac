"""Stores a model's reading of a batch: its findings, its summaries, and what it passed over."""

from ..curate.facts import drop_clashes
from ..curate.guesses import drop_guess, guesses_from, is_explicit_rule, was_dictated
from ..model import Fact, Status
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.journal import Action
from ..store.model_calls import has_unread_receipt, note_progress, read_so_far
from ..store.sessions import save_model_summary
from .answer import Answer
from .apply import MODEL, Applier, Tally
from .batch import Batch
from .checks import check

PASSED_OVER = "Your model read the session, and didn't find it."


def store_reading(
    store: Store, batch: Batch, answer: Answer, tally: Tally, by_agent: bool = False
) -> bool:
    """Stores an answer as one action. False if what the model saw has changed meanwhile."""
    read = batch.worth_a_call
    # Checking takes time, so it comes before the lock.
    checked = [*filter(None, (check(f, batch.stretches, batch.known) for f in answer.findings))]
    with store.writing():
        if not batch.still_stands(store):
            return False
        tally.dropped += answer.malformed + len(answer.findings) - len(checked)
        guesses = [fact for s in read for fact in guesses_from(store, s.session.id, s.read_from)]
        action = Action(store, MODEL, agent=batch.stretches[0].session.host)
        applier, now = Applier(action, batch.known, guesses, tally), action.at
        for found in sorted(checked, key=lambda found: found.receipts[-1].at):
            applier.apply(found)
        for stretch in batch.stretches:
            session_id = stretch.session.id
            note_progress(store, session_id, max(stretch.read_to, read_so_far(store, session_id)))
        action.at = now
        for guess_id in sorted(applier.guesses, reverse=True):
            for guess in facts_by_id(store, [guess_id]):
                tally.guesses_dropped += _pass_over(action, guess, by_agent)
        for number, stretch in enumerate(read, 1):
            unnumbered = answer.summaries.get(None) if len(read) == 1 else None
            if summary := answer.summaries.get(number, unnumbered):
                save_model_summary(store, stretch.session.id, *summary)
    return True


def _pass_over(action: Action, guess: Fact, by_agent: bool) -> bool:
    """Drops a guess that the model didn't confirm, and says whether it did.

    A weak model misses things, so a rule in so many words waits in the inbox instead. An agent can
    be steered, so its silence lifts no such rule and no prohibition.
    """
    if has_unread_receipt(action.store, guess.id) or was_dictated(action.store, guess):
        return False
    is_explicit = is_explicit_rule(guess)
    if by_agent and (is_explicit or (guess.in_force and guess.negated)):
        return False
    if is_explicit:
        drop_clashes(action, guess)
        action.change("facts", guess.id, status=Status.PROPOSED)
        action.log("doubted", guess, PASSED_OVER)
        return False
    drop_guess(action, guess, PASSED_OVER)
    return True
