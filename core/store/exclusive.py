"""Archiving, restoring, forgetting and backing up each touch the store and files, so take turns."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import RefusedError
from ..locking import try_lock
from ..paths import Home
from .database import explained

WAIT_SECONDS = 30.0


@contextmanager
def exclusively(home: Home, wait: float = WAIT_SECONDS) -> Iterator[None]:
    deadline = time.monotonic() + wait
    with explained(home.store):
        while (lock := try_lock(str(home.data / "upkeep.lock"))) is None:
            if time.monotonic() >= deadline:
                raise RefusedError("Another archive, backup or erasure is running. Try later.")
            time.sleep(0.05)
        try:
            yield
        finally:
            os.close(lock)
