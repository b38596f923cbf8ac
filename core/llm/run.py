"""One run: a call for each batch that waits, until the cap or a fault. No lock spans a call."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from ..capture.clean import safe_text
from ..config.load import load_config
from ..config.model import ModelSettings
from ..curate.undo import Undone, undo
from ..errors import MemtuiError, NotFoundError, RefusedError
from ..store.database import Store
from ..store.history_readings import last_answer
from ..store.journal import Job, close_if_all_undone, last_action_by, undo_step
from ..store.model_calls import begin_call, end_call, note_progress
from ..store.view import EVERYTHING, View
from ..text.display import count_tokens, one_line
from .answer import read_answer
from .apply import MODEL, Tally
from .batch import Batch, next_batch
from .queue import Waiting, due, waiting
from .reading import store_reading
from .request import request_for

Ask = Callable[[ModelSettings, str], str]  # raises ModelError


@dataclass
class Run:
    calls: int = 0
    tokens: int = 0
    capped: bool = False
    fault: str | None = None
    tally: Tally = field(default_factory=Tally)


def run_in_background(store: Store, ask: Ask, closed: Collection[str] = ()) -> Run:
    """Reads each batch that is due. `closed` names sessions that just ended."""
    run = Run()
    while not (run.fault or run.capped) and (queue := due(store, store.config.model, closed)):
        _read(store, store.config.model, queue, ask, run)
    return run


def run_by_hand(
    store: Store,
    settings: ModelSettings,
    ask: Ask,
    view: View = EVERYTHING,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Run:
    """Reads all that waits, even sessions that go on, and even in the pause after a fault."""
    run = Run()
    with undo_step(Job.MODEL):
        while not (run.fault or run.capped) and store.config.model.is_on:
            if not (queue := waiting(store, settings, view)):
                break
            progress(run.calls, run.calls + len(queue))
            _read(store, settings, queue, ask, run)
    return run


def undo_last_batch(store: Store) -> Undone:
    """Undoes the model's last batch. Background ones stay off the person's own undo."""
    with store.writing():
        # An answer from before the upgrade, or for a forgotten session, is only in the ledger.
        if not (action_id := max(last_answer(store) or 0, last_action_by(store, MODEL) or 0)):
            raise RefusedError("Your model has changed nothing that is left to undo.")
        undone = undo(store, action_id)
        close_if_all_undone(store, Job.MODEL, action_id)
        return undone


def _read(
    store: Store, settings: ModelSettings, queue: Sequence[Waiting], ask: Ask, run: Run
) -> None:
    """Makes one call for the start of the queue, and counts it towards the daily cap."""
    if (batch := batch_to_send(store, settings, queue)) is None:
        return
    request = request_for(batch)
    if (call_id := begin_call(store, settings.daily_calls, count_tokens(len(request)))) is None:
        run.capped = True
        return

    def is_still_on() -> bool:
        store.config = load_config(store.home)
        return store.config.model.is_on

    received = make_call(store, settings, queue[0], batch, request, ask, run, is_still_on)
    with store.writing():
        end_call(store, call_id, received, run.fault)


def batch_to_send(store: Store, settings: ModelSettings, queue: Sequence[Waiting]) -> Batch | None:
    """Returns the start of the queue. If that isn't worth a call, it only notes it as read."""
    try:
        batch = next_batch(store, queue, settings.batch_size)
    except NotFoundError:  # forgotten a moment ago
        return None
    if batch.worth_a_call:
        return batch
    with store.writing():
        for stretch in batch.stretches:
            note_progress(store, stretch.session.id, stretch.read_to)
    return None


def make_call(
    store: Store,
    settings: ModelSettings,
    first: Waiting,
    batch: Batch,
    request: str,
    ask: Ask,
    run: Run,
    is_still_wanted: Callable[[], bool] = lambda: True,
) -> int:
    """Asks, stores the answer and adds it to the run. Returns the answer's tokens."""
    text = ""
    try:
        answer = read_answer(text := ask(settings, request))
        if is_still_wanted():
            store_reading(store, batch, answer, run.tally)
    except MemtuiError as error:
        run.fault = one_line(safe_text(str(error)), 300)
    except Exception as error:  # unless it counts as a fault, every hook would pay for it again
        run.fault = f"memtui couldn't use its answer: {type(error).__name__}."
    received = count_tokens(len(text))
    run.calls, run.tokens = run.calls + 1, run.tokens + count_tokens(len(request)) + received
    if run.fault:  # the next try sends less, and that session alone
        with store.writing():
            note_progress(store, first.session_id, first.read_to, first.failures + 1)
    return received
