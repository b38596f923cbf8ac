"""Makes vectors in the background. A process apart, so that capture never loads the model."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from ...core.errors import MemtuiError
from ...core.locking import try_lock
from ...core.paths import Home
from ...core.semantic.files import LAST_RUN, LOCK, is_on, made_model_folder, model_folder
from ...core.store.open import open_store
from ..spool import HANDED_LOCK, start_alone

# At most a tenth of one core, and only while agents are at work.
BUDGET_SECONDS = 30
REST_SECONDS = 300


def wake_embedding(home: Home) -> None:
    if is_on(home) and _is_rested(home) and (lock := _take_lock(home)) is not None:
        (model_folder(home) / LAST_RUN).touch(0o600)
        start_alone(lock, "memtui.hooks.background.vectors", str(home.data), str(home.settings))


def _is_rested(home: Home) -> bool:
    try:
        return not 0 <= time.time() - (model_folder(home) / LAST_RUN).stat().st_mtime < REST_SECONDS
    except FileNotFoundError:
        return True


def _take_lock(home: Home) -> int | None:
    return try_lock(str(made_model_folder(home) / LOCK))


def main(data: str, settings: str, handed: str = "") -> None:
    from ...core.semantic.vectors import embed_missing

    home = Home(Path(data), Path(settings))
    os.chdir(data)
    if not is_on(home) or (HANDED_LOCK if handed else _take_lock(home)) is None:
        return
    if sys.platform != "win32":
        os.nice(10)
    # A locked store is tried again later, and `doctor` finds a model that can't run.
    with suppress(MemtuiError), open_store(home) as store:
        embed_missing(store, BUDGET_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
