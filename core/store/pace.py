"""Long jobs write in short transactions, with gaps that let other writers in."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TypeVar

from ..locking import try_lock
from ..paths import Home

T = TypeVar("T")
Transaction = Callable[[], AbstractContextManager[object]]
Progress = Callable[[int, int], None]  # steps done, steps in all
WORK_SECONDS = 0.4
# A waiting writer tries again every 100 ms at the slowest, so no shorter gap is sure to let it in.
GAP_SECONDS = 0.11


class Pace:
    """Tells a long job when to leave a gap."""

    def __init__(self) -> None:
        self._rested = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self._rested >= WORK_SECONDS

    def rest(self) -> None:
        """Sleeps if a gap is due. Call it between transactions."""
        if self.is_due():
            time.sleep(GAP_SECONDS)
            self._rested = time.monotonic()


class Budget:
    """Paces steps whose number isn't known, for so many seconds at most."""

    def __init__(self, transaction: Transaction, seconds: float = math.inf) -> None:
        self._transaction, self._pace = transaction, Pace()
        self._deadline = time.monotonic() + seconds
        self.ran_out = False

    def allows_more(self) -> bool:
        if not self.ran_out:
            self._pace.rest()
        self.ran_out = time.monotonic() >= self._deadline
        return not self.ran_out

    def repeat(self, step: Callable[[], object]) -> None:
        """Runs the step, a transaction each time, until it finds nothing to do."""
        while self.allows_more():
            with self._transaction():
                if not step():
                    return


def in_batches(transaction: Transaction, items: Iterable[T], step: Callable[[T], object]) -> None:
    """Does the step for each item, as many to a transaction as fit between two gaps."""
    waiting, pace = deque(items), Pace()
    while waiting:
        pace.rest()
        with transaction():
            step(waiting.popleft())
            while waiting and not pace.is_due():
                step(waiting.popleft())


@contextmanager
def long_write(home: Home) -> Iterator[None]:
    """Marks a write that can't be split, so that other writers wait instead of failing."""
    if (lock := _try_long_write(home)) is None:  # a writer is looking, or another job has it
        time.sleep(GAP_SECONDS)
        lock = _try_long_write(home)
    try:
        yield
    finally:
        if lock is not None:
            os.close(lock)


@contextmanager
def long_turn(home: Home, transaction: Transaction) -> Iterator[None]:
    """Runs a transaction as a `long_write`, from when it has the lock until it has committed."""
    with ExitStack() as held, transaction():
        held.enter_context(long_write(home))
        yield


def in_a_long_write(home: Home) -> bool:
    if (lock := _try_long_write(home)) is not None:
        os.close(lock)
    return lock is None


def _try_long_write(home: Home) -> int | None:
    return try_lock(str(home.data / "long-write.lock"))
