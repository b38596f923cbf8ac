"""Now and then the worker looks for sessions that no hook reported, and clears old leftovers."""

import time
from collections.abc import Callable
from contextlib import suppress

from ..core.capture.ingest import ingest
from ..core.clock import DAY
from ..core.paths import Home
from ..core.store.database import Store
from .hosts import history_folders

EVERY_SECONDS = 300
LEFTOVERS = {"told/*": 60 * DAY, "set-aside/*": 30 * DAY, "spool/.*": 60}


def catch_up(store: Store, between_steps: Callable[[], object]) -> list[str]:
    """Reads what was written since the day before capture began, and returns its problems.

    Older history is read only when the person asks.
    """
    began, looked = store.home.data / "capture-began", store.home.data / "caught-up"
    if not began.exists():
        began.touch(0o600)
    if looked.exists() and 0 <= time.time() - looked.stat().st_mtime < EVERY_SECONDS:
        return []
    looked.touch(0o600)

    def progress(*_: int) -> None:
        between_steps()

    return ingest(store, history_folders(), progress, began.stat().st_mtime - DAY).problems


def tidy(home: Home) -> None:
    for pattern, lifetime in LEFTOVERS.items():
        for path in home.data.glob(pattern):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > lifetime:
                    path.unlink()
