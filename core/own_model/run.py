"""One run: a call for each batch that waits, until the cap or a fault. No lock spans a call."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ..capture.clean import safe_text
from ..config import load_config
from ..curate.undo import STANDING, Undone, undo
from ..errors import ModelError, NotFoundError, RefusedError
from ..model import PERSON
from ..store.database import Store
from ..store.journal import Action
from ..store.view import EVERYTHING, View
from ..summary.keeping import take_models_words
from ..text import count_tokens, one_line
from .answer import Answer, read_answer
from .applying import MODEL, Applier, Tally
from .batch import Batch, next_batch
from .calls import begin_call, end_call
from .queue import Waiting, due, note_progress, waiting
from .request import request_for
from .settings import ModelSettings

Ask = Callable[[ModelSettings, str], str]  # raises ModelError


@dataclass
class Run:
    calls: int = 0
    tokens: int = 0
    capped: bool = False
    fault: str | None = None
    tally: Tally = field(default_factory=Tally)


def run_in_background(store: Store, ask: Ask, closed: Collection[str] = ()) -> Run:
    run = Run()
    while not (run.fault or run.capped) and (queue := due(store, store.config.model, closed)):
        _read(store, store.config.model, queue[0], ask, run, by_hand=False)
    return run


def run_by_hand(
    store: Store,
    settings: ModelSettings,
    ask: Ask,
    view: View = EVERYTHING,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Run:
    """It doesn't wait for sessions to fall quiet, or for the pause after a fault."""
    run = Run()
    while not (run.fault or run.capped) and store.config.model.is_on:
        if not (queue := waiting(store, settings, view)):
            break
        progress(run.calls, run.calls + len(queue))
        _read(store, settings, queue[0], ask, run, by_hand=True)
    return run


def undo_last_batch(store: Store, actor: str = PERSON) -> Undone:
    """Batches from the background stay off the person's own undo, which they would bury."""
    with store.writing():
        (action_id,) = store.db.execute(
            f"""SELECT max(a.id) FROM ledger JOIN actions a ON a.id = action_id WHERE actor = ?
            AND {STANDING} AND EXISTS (SELECT 1 FROM changes WHERE action_id = a.id)""",
            (MODEL,),
        ).fetchone()
        if action_id is None:
            raise RefusedError("Your model has changed nothing that is left to undo.")
        return undo(store, actor, action_id)


def _read(
    store: Store, settings: ModelSettings, session: Waiting, ask: Ask, run: Run, by_hand: bool
) -> None:
    try:
        batch = next_batch(store, session, settings.batch_tokens)
    except NotFoundError:  # forgotten a moment ago
        return
    if not batch.is_worth_a_call:
        with store.writing():
            note_progress(store, session.session_id, batch.read_to)
        return
    request = request_for(batch)
    sent = count_tokens(len(request))
    if (call_id := begin_call(store, settings.daily_calls, sent)) is None:
        run.capped = True
        return
    text, answer = "", None
    try:
        answer = read_answer(text := ask(settings, request))
    except ModelError as error:
        run.fault = one_line(safe_text(str(error)), 300)
    received = count_tokens(len(text))
    run.calls, run.tokens = run.calls + 1, run.tokens + sent + received
    store.config = load_config(store.home)  # the model may have been turned off meanwhile
    with store.writing():
        end_call(store, call_id, received, run.fault)
        if answer is None:
            note_progress(store, session.session_id, session.read_to, session.failures + 1)
        elif store.config.model.is_on and batch.still_stands(store):
            _store(store, batch, answer, run.tally, by_hand)


def _store(store: Store, batch: Batch, answer: Answer, tally: Tally, by_hand: bool) -> None:
    action = Action(store, MODEL, agent=batch.session.host)
    tally.dropped += answer.malformed
    before = store.db.total_changes
    for finding in answer.findings:
        Applier(action, batch, tally).apply(finding)
    if by_hand and store.db.total_changes > before:  # then it is the person's last change
        store.db.execute("UPDATE actions SET undoable = 1 WHERE id = ?", (action.id,))
    if answer.goal and answer.outcome:
        take_models_words(store, batch.session.id, answer.goal, answer.outcome)
    note_progress(store, batch.session.id, batch.read_to)
