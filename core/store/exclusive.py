"""The lock for jobs that change both the store and its files, such as archiving and forgetting."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import RefusedError
from ..locking import Lock
from ..paths import Home
from .database import explained

UPKEEP_WAIT_SECONDS = 30.0


@contextmanager
def exclusively(home: Home, wait: float = UPKEEP_WAIT_SECONDS) -> Iterator[None]:
    """Runs the block once no other such job is running. Refuses after `wait` seconds."""
    busy = RefusedError("Another archive, backup or erasure is running. Try later.")
    with explained(home.store), Lock(home.data / "upkeep.lock", wait, busy):
        yield
