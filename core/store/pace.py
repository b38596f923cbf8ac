"""Long jobs write in short transactions, with gaps that let other writers in."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import TypeVar

T = TypeVar("T")
WORK_SECONDS = 0.4
# A waiting writer tries again every 100 ms at the slowest, so no shorter gap is sure to let it in.
GAP_SECONDS = 0.11


class Pace:
    def __init__(self) -> None:
        self._rested = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self._rested >= WORK_SECONDS

    def rest(self) -> None:
        """Call between transactions. It sleeps only when a gap is due."""
        if self.is_due():
            time.sleep(GAP_SECONDS)
            self._rested = time.monotonic()


def in_turns(
    transaction: Callable[[], AbstractContextManager[object]],
    items: Iterable[T],
    step: Callable[[T], object],
) -> None:
    """Does the step for each item, as many to a transaction as fit between two gaps."""
    waiting, pace = deque(items), Pace()
    while waiting:
        pace.rest()
        with transaction():
            step(waiting.popleft())
            while waiting and not pace.is_due():
                step(waiting.popleft())
