"""Stores a model's reading of a batch: its findings, its summaries, and what it passed over."""

from ..curate.facts import drop_clashes
from ..curate.guesses import drop_guess, guesses_from, is_a_rule, is_explicit_rule, was_dictated
from ..model import Fact, Status
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.history_readings import note_sent
from ..store.journal import Action
from ..store.model_calls import has_unread_receipt, note_progress, read_so_far
from ..store.sessions import save_model_summary
from .answer import Answer, Summary
from .apply import MODEL, Applier, Outcome, Tally
from .batch import Batch
from .checks import Checked, check
from .summaries import is_fair

PASSED_OVER = "Your model read the session, and didn't find it."
UNFOUNDED = "Its quote isn't in the session, isn't about it, or is from someone who can't set it."
UNUSABLE = "It holds something that was redacted or forgotten."


def store_reading(
    store: Store, batch: Batch, answer: Answer, tally: Tally, by_agent: bool = False
) -> list[Outcome] | None:
    """Stores an answer as one action. None if what the model saw has changed meanwhile."""
    read = batch.worth_a_call
    # Checking takes time, so it comes before the lock.
    results = {finding: check(finding, batch.stretches, batch.known) for finding in answer.findings}
    checked = [*filter(None, results.values())]
    summaries = _fair_summaries(answer, batch)
    with store.writing():
        if not batch.still_stands(store):
            return None
        dropped = [Outcome(f.text, "dropped", why=UNFOUNDED) for f in results if not results[f]]
        dropped += [Outcome("", "dropped", why=UNUSABLE)] * answer.unusable
        tally.dropped += len(dropped)
        tally.malformed += len(answer.flaws)
        tally.flaw = tally.flaw or next(iter(answer.flaws), None)
        guesses = [fact for s in read for fact in guesses_from(store, s.session.id, s.read_from)]
        action = Action(store, MODEL, agent=batch.stretches[0].session.host)
        applier = Applier(action, checked, batch.known, guesses, tally, by_agent)
        applier.apply(found for found in checked if not _is_disowned(found))
        for stretch in batch.stretches:
            session_id = stretch.session.id
            so_far = read_so_far(store, session_id)
            note_progress(store, session_id, read_to := max(stretch.read_to, so_far))
            note_sent(store, action.id, session_id, so_far, read_to)
        # A malformed finding may have been about any guess.
        for guess_id in () if answer.flaws else sorted(applier.guesses, reverse=True):
            for guess in facts_by_id(store, [guess_id]):
                tally.guesses_dropped += _pass_over(action, guess, by_agent)
        applier.apply(filter(_is_disowned, checked))  # last, as they confirm no guess
        for session_id, summary in summaries.items():
            save_model_summary(store, session_id, *summary)
    malformed = (Outcome("", "malformed", why=f"It {flaw}.") for flaw in answer.flaws)
    return [*applier.outcomes, *dropped, *malformed]


def _is_disowned(found: Checked) -> bool:
    """Whether it waits because its words were taken back, or may be someone else's."""
    own = found.grounds.own
    return bool(found.doubt and own and (own.is_taken_back or own.voice))


def _fair_summaries(answer: Answer, batch: Batch) -> dict[int, Summary]:
    """Returns the summaries that pass their check, by the session's id."""
    read = batch.worth_a_call
    unnumbered = answer.summaries.get(None) if len(read) == 1 else None
    return {
        stretch.session.id: summary
        for number, stretch in enumerate(read, 1)
        if (summary := answer.summaries.get(number, unnumbered)) and is_fair(summary, stretch)
    }


def _pass_over(action: Action, guess: Fact, by_agent: bool) -> bool:
    """Drops a guess that the model didn't confirm, and says whether it did.

    A weak model misses things, so a rule in so many words waits in the inbox instead. An agent can
    be steered, so its silence lifts no rule and no prohibition.
    """
    if has_unread_receipt(action.store, guess.id) or was_dictated(action.store, guess):
        return False
    if by_agent and is_a_rule(guess):
        return False
    if is_explicit_rule(guess):
        drop_clashes(action, guess)
        action.change("facts", guess.id, status=Status.PROPOSED)
        action.log("doubted", guess, PASSED_OVER)
        return False
    drop_guess(action, guess, PASSED_OVER)
    return True
