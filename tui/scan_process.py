"""Scans for suggestions in a process of its own. A thread would make the app wait for the GIL."""

import asyncio
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.api import Memory, View
from ..core.api.review import Scan
from ..core.errors import MemtuiError
from ..core.paths import Home
from ..hooks.memory import local_caller, open_memory

if TYPE_CHECKING:  # the scanning process has no use for Textual
    from textual.widget import Widget

ALL_PROJECTS = "all"
REST_SECONDS = 30.0  # between scans, while capture keeps changing the store


class Scans:
    """The latest scan of each view. One runs at a time, and only once the store has changed."""

    def __init__(self, owner: "Widget", memory: Memory, done: Callable[[str], None]) -> None:
        """`done` is given what went wrong, if anything did."""
        self.owner, self.memory, self.done = owner, memory, done
        self._found: dict[View, Scan] = {}
        self._view: View | None = None
        self._own_writes = self._outside_changes = 0
        self._ended_at, self._is_running = 0.0, False

    def latest(self, view: View, rest: float = REST_SECONDS) -> Scan | None:
        outside, own = self.memory.revision()
        rested = time.monotonic() - self._ended_at >= rest
        due = (view, own) != (self._view, self._own_writes)
        if (due or (rested and outside != self._outside_changes)) and not self._is_running:
            self._view, self._own_writes, self._outside_changes = view, own, outside
            self._is_running = True
            self.owner.run_worker(self._run(view), group="scan")
        return self._found.get(view)

    def overlooking(self, change: Callable[[], str]) -> str:
        """Runs a change that is no reason to scan again."""
        before = self.memory.revision()[1]
        outcome = change()
        self._own_writes += self.memory.revision()[1] - before
        return outcome

    async def _run(self, view: View) -> None:
        problem = ""
        try:
            self._found[view] = await _scan_apart(self.memory.home, view)
        except MemtuiError as error:
            self._found.setdefault(view, Scan())
            problem = str(error)
        self._ended_at, self._is_running = time.monotonic(), False
        self.done(problem)


async def _scan_apart(home: Home, view: View) -> Scan:
    """Cancelling it ends the process, which writes nothing."""
    project = ALL_PROJECTS if view.project_id is None else str(view.project_id)
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, home.data, home.settings, project),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        answer, complaint = await child.communicate()
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.terminate()
            await child.communicate()
    if child.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise MemtuiError(f"The search for suggestions failed: {cause or 'it was stopped'}")
    found: Scan = pickle.loads(answer)
    return found


def _main(data: str, settings: str, project: str) -> None:
    try:
        view = View(None if project == ALL_PROJECTS else int(project))
        with open_memory(Home(Path(data), Path(settings)), local_caller(), view) as memory:
            found = memory.review.scan()
    except MemtuiError as error:
        sys.exit(str(error))
    pickle.dump(found, sys.stdout.buffer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
