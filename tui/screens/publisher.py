"""Keeps published rules files current while the app is open. No key waits for it."""

from collections.abc import Callable
from dataclasses import replace

from textual.widget import Widget

from ...core.api import Memory
from ...core.errors import MemtuiError


class Publisher:
    """Takes the refresh after each write onto a thread. The vault's waits until the app closes."""

    def __init__(self, owner: Widget, memory: Memory, complain: Callable[[str], None]) -> None:
        self._owner, self._memory, self._complain = owner, memory, complain
        self._told: set[str] = set()
        memory.after_write = self.refresh
        memory.caller = replace(memory.caller, warn=self._warn)

    def refresh(self) -> None:
        if self._memory.brief.published():
            self._owner.run_worker(self._refresh, group="publish", thread=True)

    def _refresh(self) -> None:
        try:
            with self._memory.reopen() as memory:
                memory.refresh_published(vault=False)
        except MemtuiError as error:
            self._warn(f"A published file is out of date: {error}")

    def _warn(self, problem: str) -> None:
        """May be called on any thread. A problem that lasts is told once."""
        if problem not in self._told:
            self._told.add(problem)
            self._owner.call_later(self._complain, problem)
