"""Keeps published rules files current while the app is open. No key waits for it."""

from collections.abc import Callable
from dataclasses import replace

from textual.widget import Widget

from ...core.api import Memory
from ...core.errors import MemtuiError
from ..threads import on_a_thread


class Publisher:
    """Refreshes the rules files on a thread after each write. The vault waits for the app's end."""

    def __init__(self, owner: Widget, memory: Memory, complain: Callable[[str], None]) -> None:
        self._owner, self._memory, self._complain = owner, memory, complain
        self._told: set[str] = set()
        memory.after_write = self.refresh
        memory.caller = replace(memory.caller, warn=self._warn)

    def refresh(self) -> None:
        if self._memory.brief.published():
            self._owner.run_worker(self._refresh(), group="publish")

    async def _refresh(self) -> None:
        try:
            problems = await on_a_thread(self._memory, lambda m: m.refresh_published(vault=False))
        except MemtuiError as error:
            self._warn(f"A published file is out of date: {error}")
        else:
            self._told.intersection_update(problems)

    def _warn(self, problem: str) -> None:
        """Shows a problem, only once while it lasts. Any thread may call this."""
        if problem not in self._told:
            self._told.add(problem)
            self._owner.call_later(self._complain, problem)
