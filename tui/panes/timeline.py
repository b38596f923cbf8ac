"""Sessions by day, and beside them the conversation."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from ...core.errors import NotFoundError
from ...core.model import Event, Fact, Session
from ...core.store.sessions import get_session, session_times, sessions_by_id
from ...core.store.view import GLOBAL_ONLY
from ...core.summary import Summary
from ...core.text import plural
from ...core.transcripts.labels import agent_label
from .. import words
from ..keys import key
from ..summary_words import summary_rows
from ..widgets.conversation import Conversation
from ..widgets.lines import fit, muted, spread, text
from ..widgets.listing import Listing
from ..widgets.rows import Rows
from ..widgets.told import Told
from .base import Frame, Line, Pane, Restore, dotted

EMPTY = "Sessions appear here. Press r to read your history, and C to capture it live."
NO_PROJECT = "Sessions belong to projects. Press w to choose one."


class TimelinePane(Pane):
    TITLE = "Timeline"
    BINDINGS = [
        key(
            "enter",
            "open",
            "open",
            "Read the session; there, unfold or go to a fact.",
            "timeline.open",
        ),
        key("space", "mark", "mark", "Mark the session, to archive it.", "timeline.mark"),
        key("R", "restore", "restore", "Restore an archived session.", "timeline.restore", False),
        key("X", "forget", "forget", "Erase the session for good.", "timeline.forget", False),
    ]

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.conversation = Conversation(self.store)
        self.sessions: Rows[Session] = Rows(self._draw, lambda s: s.id, self._moved, id="sessions")
        self.count = 0
        self.sought: Line | None = None  # where a link led, to land there once it is restored

    @property
    def main(self) -> Rows[Session]:
        return self.sessions

    def compose(self) -> ComposeResult:
        yield self.sessions
        yield self.conversation

    def reload(self) -> None:
        sessions = session_times(self.store, self.frame.view)
        items = Listing(partial(sessions_by_id, self.store))
        items.add_by_day(sessions)
        self.count = len(sessions)
        self.sessions.show(items, NO_PROJECT if self.frame.view == GLOBAL_ONLY else EMPTY)

    def show_line(self, line: Line) -> bool:
        try:
            session = get_session(self.store, line.session_id)
        except NotFoundError:
            return False
        if not self.sessions.select(session.parent_id or session.id):
            return False
        self.give_focus(self.conversation)
        if line.told and not line.event_id:
            self.conversation.land_on_told(line.told)
        else:
            self.conversation.land_on(line.session_id, line.event_id, line.phrases)
        self.sought = line
        return True

    def action_mark(self) -> None:
        if session := self.sessions.selected:
            self.sessions.marked ^= {session.id}
            self.sessions.repaint()
            self._moved()
            if self.sessions.has_keys:
                self.sessions.action_step(1)

    def action_restore(self) -> None:
        session, line = self.sessions.selected, self.sought
        if session and session.archived:
            self.frame.restore(session, lambda: line and self.show_line(line))
        else:
            self.frame.tell("Only an archived session can be restored.", refused=True)

    def action_open(self) -> None:
        block = self.conversation.selected
        if block is None:
            self.frame.tell("There is no session to open.", refused=True)
        elif not self.conversation.has_keys:
            self.give_focus(self.conversation)
        elif isinstance(block.subject, Fact):
            self.frame.go_to(block.subject)
        else:
            self.conversation.toggle(block.name)

    def copied_text(self) -> str | None:
        block, session = self.conversation.selected, self.sessions.selected
        if not (block and self.conversation.has_keys) or isinstance(block.subject, str):
            return session.native_id if session else None
        if isinstance(block.subject, Summary):
            rows = summary_rows(block.subject, whole=True)
            return "\n".join(f"{label}: {said}" for label, said in rows)
        if isinstance(block.subject, Told):
            return "\n".join(fact.text for fact in block.subject.facts)
        if isinstance(block.subject, list):
            return "\n".join(event.text for event in block.subject)
        return (
            block.subject.text if isinstance(block.subject, Event | Fact) else block.subject.title
        )

    def bookmark(self) -> Restore:
        select_session = super().bookmark()
        reading, block = self.conversation.reading, self.conversation.selected_key

        def restore() -> None:
            if select_session():
                self.conversation.reading = reading
                self.conversation.load(self.sessions.selected)
                self.conversation.select(block)

        return restore

    def _moved(self) -> None:
        session, marked = self.sessions.selected, len(self.sessions.marked)
        self.sessions.border_title = dotted(
            plural(self.count, "session"), f"{marked} marked" * bool(marked)
        )
        if session != self.conversation.session:
            self.sought = None
        self.conversation.load(session)
        self.conversation.border_title = text(session.title) if session else None
        self.conversation.border_subtitle = text(self._about(session)) if session else None

    def _about(self, session: Session) -> str:
        project = self.frame.project_names.get(session.project_id, "")
        when = words.moment(session.started_at)
        return dotted(project, session.branch, when, "scripted" * session.scripted)

    def _draw(self, session: Session, width: int) -> list[Content]:
        facts = text(
            (plural(session.fact_count, "fact") * bool(session.fact_count), "$text-success")
        )
        agent = agent_label(session.host)
        about = dotted(
            agent if width > 44 else agent.split()[0],
            self.project_label(session.project_id),
            session.branch,
        )
        archived = ("□ archived " * session.archived, "$text-warning")
        return [
            fit(text(muted(words.time_of_day(session.started_at)), " ", session.title), width),
            spread(text("      " * (width > 44), archived, muted(about)), facts, width),
        ]
