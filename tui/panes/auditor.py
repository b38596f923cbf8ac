"""Keeps the Brief pane's audit current, so that no key waits for a long file.

An audit runs on a thread. Comparing a file's new lines can take many seconds, so that is left to a
child process, and their marks come with a later audit.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from textual.widget import Widget

from ...core.api import Memory, View
from ...core.api.brief import Audit
from ...core.errors import MemtuiError
from ...core.text.display import printable
from .. import processes
from ..threads import on_a_thread

REST_SECONDS = 2.0  # between audits, while capture keeps changing the store


class Subject(NamedTuple):
    project_id: int
    agent: str
    folder: str  # empty for the project's own


class Auditor:
    """One audit runs at a time, and only once the subject, the store or a file has changed."""

    def __init__(self, owner: Widget, memory: Memory, done: Callable[[], None]) -> None:
        self._owner, self._memory, self._done = owner, memory, done
        self.audit: Audit | None = None
        self.problem = ""
        self.is_following = False
        self._subject: Subject | None = None
        self._revision = 0, 0
        self._stamps: dict[str, object] = {}
        self._tried: dict[str, object] = {}  # some files are never followed, so each is tried once
        self._ended_at = 0.0
        self._is_due = self._is_running = False

    def look(self, subject: Subject | None = None, anew: bool = False) -> None:
        """Starts an audit if one is due. The last one stays at hand, unless its subject differs."""
        if subject and subject != self._subject:
            self._subject, self.audit, anew = subject, None, True
        outside, own = self._memory.revision()
        rested = time.monotonic() - self._ended_at >= REST_SECONDS and not self._is_running
        if anew or own != self._revision[1] or (rested and self._has_changed(outside)):
            self._revision, self._is_due = (outside, own), True
            if not self._is_running:
                self._is_running = True
                self._owner.run_worker(self._run(), group="audit")

    def _has_changed(self, outside: int) -> bool:
        stamps = self._stamps.items()
        return outside != self._revision[0] or any(_stamp(file) != was for file, was in stamps)

    async def _run(self) -> None:
        while self._is_due and (subject := self._subject):
            self._is_due, self.problem = False, ""
            try:
                audit = await on_a_thread(self._memory, partial(_audit, subject))
            except MemtuiError as error:
                self.problem, self._stamps = str(error), {}
            else:
                if subject == self._subject:
                    self._take(audit)
        self._ended_at, self._is_running = time.monotonic(), False
        self._done()

    def _take(self, audit: Audit) -> None:
        files = {*audit.unread, *(source.file for source in (*audit.sources, *audit.lacking))}
        self.audit, self._stamps = audit, {file: _stamp(file) for file in files if file}
        unread = {file: self._stamps[file] for file in audit.unread}
        if not (self.is_following or unread.items() <= self._tried.items()):
            self._tried |= unread
            self.is_following = True
            self._owner.run_worker(self._follow(View(audit.brief.project_id)), group="audit")

    async def _follow(self, view: View) -> None:
        try:
            await processes.follow_view(self._memory.within(view))
        except MemtuiError as error:
            self._owner.notify(printable(str(error)), severity="warning", markup=False)
        self.is_following = False
        self.look(anew=True)


def _audit(subject: Subject, memory: Memory) -> Audit:
    there = memory.within(View(subject.project_id))
    return there.brief.audit(subject.agent, folder=subject.folder, follow=False)


def _stamp(file: str) -> object:
    with suppress(OSError):
        found = os.stat(file)
        return found.st_mtime_ns, found.st_size
    return None
