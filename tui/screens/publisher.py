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
        self._problems: list[str] = []
        memory.after_write = self.refresh
        # A write on a thread refreshes by itself. If it warns, a second try says what is wrong.
        memory.caller = replace(memory.caller, warn=self._try_again)

    def refresh(self) -> None:
        if self._memory.brief.published():
            self._owner.run_worker(self._refresh(), group="publish")

    def _try_again(self, _: str) -> None:
        self._owner.call_later(self.refresh)

    async def _refresh(self) -> None:
        problems: list[str] = []

        def refresh(memory: Memory) -> None:
            memory.caller = replace(memory.caller, warn=problems.append)
            memory.refresh_published(vault=False)

        try:
            await on_a_thread(self._memory, refresh)
        except MemtuiError as error:
            problems.append(f"A published file is out of date: {error}")
        if problems and problems != self._problems:  # one that lasts is told once
            self._complain(problems[0])
        self._problems = problems
