"""Judges new facts and makes vectors. A process apart, so that nothing else waits for a model."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from ...core.errors import MemtuiError, StoreError
from ...core.judging.waiting import is_judging_due, note_fault
from ...core.locking import try_lock
from ...core.paths import Home
from ...core.semantic.files import LAST_RUN, LOCK, is_on, made_model_folder, model_folder
from ...core.store.database import Store, as_store_errors
from ...core.store.open import open_store
from ...core.store.published import last_action
from ..spool import HANDED_LOCK, start_alone

MODULE = "memtui.hooks.background.local_models"
# The turns' vectors get at most a tenth of one core, and only while agents are at work.
BUDGET_SECONDS = 30
REST_SECONDS = 300


def wake_local_models(store: Store, for_turns: bool = False) -> None:
    """Starts the process if a fact waits for the judge, or `for_turns` once it has rested."""
    home = store.home
    is_due = is_judging_due(store) or (for_turns and is_on(home) and _is_rested(home))
    if is_due and (lock := _take_lock(home)) is not None:
        start_alone(lock, MODULE, str(home.data), str(home.settings))


def _is_rested(home: Home) -> bool:
    try:
        return not 0 <= time.time() - (model_folder(home) / LAST_RUN).stat().st_mtime < REST_SECONDS
    except FileNotFoundError:
        return True


def _take_lock(home: Home) -> int | None:
    return try_lock(str(made_model_folder(home) / LOCK))


def main(data: str, settings: str, handed: str = "") -> None:
    home = Home(Path(data), Path(settings))
    os.chdir(data)
    if not is_on(home) or (lock := HANDED_LOCK if handed else _take_lock(home)) is None:
        return
    if sys.platform != "win32":
        os.nice(10)
    work(home, lock)


def work(home: Home, lock: int | None) -> None:
    """Works until no fact waits, and releases the lock."""
    # A locked store is tried again after the next write, and `doctor` finds a broken embedder.
    with suppress(MemtuiError), open_store(home) as store:
        while lock is not None:
            try:
                is_sound = _judge(store)
                if is_sound and _is_rested(home):
                    _embed(store)
            finally:
                os.close(lock)
            # A fact that came just before the lock was released has started no process.
            lock = _take_lock(home) if is_sound and is_judging_due(store) else None


def _judge(store: Store) -> bool:
    """Returns False if the judge failed."""
    if not is_judging_due(store):
        return True
    from ...core.exporters.rules_file import refresh_published, refresh_rules_files
    from ...core.judging.run import judge_all

    first = published = last_action(store)

    def publish() -> None:
        nonlocal published
        if published != (published := last_action(store)):
            refresh_rules_files(store)

    try:
        with as_store_errors(store.home.store):
            judge_all(store, pause=publish)
    except StoreError:
        raise
    except Exception as error:
        note_fault(store.home, error)
        return False
    finally:
        if last_action(store) != first:
            refresh_published(store)
    return True


def _embed(store: Store) -> None:
    from ...core.semantic.vectors import embed_missing

    seen = store.outside_changes()

    def give_way(done: int, total: int) -> None:
        nonlocal seen
        if seen != (seen := store.outside_changes()):
            _judge(store)

    (model_folder(store.home) / LAST_RUN).touch(0o600)
    embed_missing(store, BUDGET_SECONDS, give_way)


if __name__ == "__main__":
    main(*sys.argv[1:])
