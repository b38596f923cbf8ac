"""Finding text within one session, its sub-agents and whatever is folded away."""

import re
from bisect import bisect_left

from textual.content import Content
from textual.widgets import Input

from ...core.api import Memory
from ...core.model import Event, Session
from .lines import MATCH


class FindBox(Input):
    DEFAULT_CSS = """
    FindBox, FindBox:focus { dock: bottom; border: round $primary; background: $background; }
    """

    def __init__(self) -> None:
        super().__init__(placeholder="Find in this session", id="find")
        self.display = False
        self.border_subtitle = "⏎ keep · esc cancel"


class Finder:
    """The matches in one session: the messages and tool events that hold a text, in any case."""

    def __init__(self, memory: Memory, session: Session) -> None:
        self.memory, self.session = memory, session
        self.sought = ""
        self.matches: list[Event] = []
        self.place = 0
        self._lines: list[tuple[str, Event]] = []
        self._revision: tuple[int, int] | None = None

    @property
    def current(self) -> Event | None:
        return self.matches[self.place] if self.matches else None

    @property
    def count(self) -> str:
        return f"{self.place + 1:,} of {len(self.matches):,}" if self.matches else "no match"

    def seek(self, sought: str) -> None:
        self.sought, self.place, wanted = sought, 0, sought.lower()
        if self._revision != self.memory.revision():
            self._read()
        self.matches = [event for said, event in self._lines if wanted and wanted in said]

    def step(self, direction: int) -> None:
        """Goes to the next match or the one before, round at the ends. It sees new events too."""
        if self._revision != self.memory.revision():
            was = self.current
            self.seek(self.sought)
            if was:
                self.place = bisect_left(self.matches, _order(was), key=_order)
            else:
                direction = min(direction, 0)
        self.place = (self.place + direction) % max(len(self.matches), 1)

    def _read(self) -> None:
        self._revision = self.memory.revision()
        sessions = [self.session, *self.memory.sessions.subagents(self.session)]
        events = [event for session in sessions for event in self.memory.sessions.events(session)]
        self._lines = [(event.text.lower(), event) for event in sorted(events, key=_order)]


def _order(event: Event) -> tuple[float, int]:
    return event.at, event.id


def highlight_found(line: Content, sought: str) -> Content:
    for found in re.finditer(re.escape(sought), line.plain, re.IGNORECASE):
        line = line.stylize(MATCH, *found.span())
    return line
