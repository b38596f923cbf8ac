"""The model's worker. It is a process apart from capture's, which so never waits for a call."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ....core.errors import MemtuiError, RefusedError
from ....core.exporters.rules_file import refresh_published
from ....core.llm.queue import due
from ....core.llm.run import run_in_background
from ....core.locking import try_lock
from ....core.paths import Home
from ....core.store.database import Store
from ....core.store.open import open_store
from ... import spool
from ...spool import HANDED_LOCK, start_alone
from ..local_models import wake_local_models

MODULE = "memtui.hooks.background.model.worker"
LOOK_SECONDS = 0.2


def take_model_lock(home: Home) -> int | None:
    return try_lock(str(home.data / "model.lock"))


def wake_model(store: Store, closed: Collection[str] = ()) -> None:
    """Starts the model's worker if a batch is due and it isn't running."""
    home = store.home
    if due(store, store.config.model, closed) and (lock := take_model_lock(home)) is not None:
        start_alone(lock, MODULE, str(home.data), str(home.settings), " ".join(closed))


@contextmanager
def holding_model_lock(home: Home, held_up: Callable[[], None] | None = None) -> Iterator[None]:
    """Holds the model's lock for a run that the person asked for.

    If it is taken, this refuses, or else waits and keeps calling `held_up`.
    """
    while (lock := take_model_lock(home)) is None:
        if held_up is None:
            raise RefusedError(
                "Your model is at work in the background. Try again when it is done."
            )
        held_up()
        time.sleep(LOOK_SECONDS)
    try:
        with _ending_cleanly():
            yield
    finally:
        os.close(lock)


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    """Turns signals into an exit, so that the agent, in a session of its own, is ended too."""
    names = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    if threading.current_thread() is not threading.main_thread():  # only that may handle them
        names = []
    earlier = {
        name: signal.signal(name, lambda number, _: sys.exit(128 + number)) for name in names
    }
    try:
        yield
    finally:
        for name, handler in earlier.items():
            signal.signal(name, handler)


def main(data: str, settings: str, closed: str = "", handed: str = "") -> None:
    from .agent import ask  # capture's worker imports this module, and needs no HTTP

    home = Home(Path(data), Path(settings))
    os.chdir(data)
    if (HANDED_LOCK if handed else take_model_lock(home)) is None:
        return
    try:
        # A locked store or a bad config is capture's to report, and the work stays queued.
        with suppress(MemtuiError), _ending_cleanly(), open_store(home) as store:
            if run_in_background(store, partial(ask, home), closed.split()).calls:
                wake_local_models(store)
                refresh_published(store)
    except Exception as error:
        spool.note_fault(data, f"Distilling with your model failed: {type(error).__name__}")


if __name__ == "__main__":
    main(*sys.argv[1:])
