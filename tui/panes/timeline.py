"""Sessions by day, and beside them the conversation."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input

from ...core.agents import agent_label
from ...core.api import GLOBAL_ONLY
from ...core.api.sessions import Summary
from ...core.errors import NotFoundError, RefusedError
from ...core.model import Event, Fact, Session
from ...core.text.display import one_line, plural
from ...hooks.memory import resumption_of
from ..format import words
from ..format.sessions import summary_rows
from ..keys import KEEP, key, real_names
from ..widgets.conversation import Told
from ..widgets.finder import FindBox, Finder
from ..widgets.lines import dotted, fit, muted, spread, text
from ..widgets.listing import Listing
from ..widgets.pickable import PickableConversation
from ..widgets.rows import Rows
from .base import Cached, Pane, PaneScreen, Restore, SessionLine

if TYPE_CHECKING:
    from ...core.api.facts import Draft, Kept
    from ...hooks.agents.resume import Resumption

EMPTY = "Sessions appear here. Press r to read your history, and C to capture it live."
NO_PROJECT = "Sessions belong to projects. Press w to choose one."
PICK = key(
    "v",
    "pick",
    "lines",
    "Move by lines, to keep one; again, to take several.",
    "timeline.pick",
    False,
)


class TimelinePane(Pane):
    TITLE = "Timeline"
    OFFERS_KEEP = True
    BINDINGS = [
        key(
            "enter",
            "open",
            "open",
            "Read the session; there, unfold or go to a fact.",
            "timeline.open",
        ),
        PICK,
        key("shift+down", "extend(1)", "more", "Pick the next line too.", "timeline.below", False),
        key("shift+up", "extend(-1)", "more", "Pick the line before too.", "timeline.above", False),
        key("space", "mark", "mark", "Mark the session, to archive it.", "timeline.mark"),
        key("f", "find", "find", "Find text within the session.", "timeline.find"),
        key("n", "match(1)", "next", "Go to the next match.", "timeline.next", False),
        key("N", "match(-1)", "previous", "Go to the match before.", "timeline.previous", False),
        key("o", "resume", "resume", "Resume the session in its own agent.", "timeline.resume"),
        key(
            "c",
            "copy_resume",
            "command",
            "Copy the command that resumes the session.",
            "timeline.command",
            False,
        ),
        key("R", "restore", "restore", "Restore an archived session.", "timeline.restore", False),
        key("X", "forget", "forget", "Erase the session for good.", "timeline.forget", False),
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.conversation = PickableConversation(self.memory, self._label)
        self.rows: Rows[Session] = Rows(self._draw, self._moved, id="sessions")
        self.find_box = FindBox()
        self.finder: Finder | None = None
        self.count = 0
        self._session_times = Cached(lambda memory: memory.sessions.times())
        self.sought: SessionLine | None = None  # where a link led, to land there after a restore

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.conversation
        yield self.find_box

    def reload(self) -> None:
        sessions = self._session_times(self.memory)
        items = Listing(self.memory.sessions.get_many)
        items.add_by_day(sessions)
        self.count = len(sessions)
        self.rows.show(items, NO_PROJECT if self.memory.view == GLOBAL_ONLY else EMPTY)

    def show_line(self, line: SessionLine) -> bool:
        """Goes to a line of a session. Returns False if the session isn't in view."""
        try:
            session = self.memory.sessions.get(line.session_id)
        except NotFoundError:
            return False
        if not self.rows.select(session.parent_id or session.id):
            return False
        self._stop_finding()
        self.give_focus(self.conversation)
        if line.told and not line.event_id:
            self.conversation.land_on_told(line.told)
        else:
            self.conversation.land_on(line.session_id, line.event_id, line.phrases)
        self.sought = line
        return True

    def action_mark(self) -> None:
        self.rows.toggle_marks({self.rows.require("There is no session to mark.").id})
        if self.rows.has_keys:
            self.rows.action_step(1)

    def action_pick(self) -> None:
        self._enter_conversation()
        self.conversation.begin_picking()

    def action_extend(self, direction: int) -> None:
        self._enter_conversation()
        self.conversation.step_pick(direction, extend=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "extend" or self.screen.focused is not self.find_box

    def _enter_conversation(self) -> None:
        self.rows.require("There is no session to keep a line of.")
        self.give_focus(self.conversation)

    @property
    def has_marks(self) -> bool:
        return super().has_marks or bool(self.conversation.pick and self.conversation.has_keys)

    def draft(self) -> "Draft | None":
        """From the list of sessions there is no line yet, so the person first picks one."""
        if self.rows.has_keys:
            self.action_pick()
            return None
        self._seek()
        if (block := self.conversation.selected) and isinstance(block.subject, Fact):
            return self.draft_of(block.subject)
        return self.memory.facts.draft(*self.conversation.pointed_at())

    def kept(self, kept: "Kept") -> None:
        self.conversation.end_range()
        super().kept(kept)

    def action_restore(self) -> None:
        session, line = self.rows.selected, self.sought
        if not (session and session.archived):
            raise RefusedError("Only an archived session can be restored.")
        self.main_screen.restore(session, lambda: line and self.show_line(line))

    def action_find(self) -> None:
        session = self.rows.require("There is no session to look in.")
        self.app.clear_notifications()  # a toast would cover the box
        self.finder = self.finder or Finder(self.memory, session)
        self.find_box.value, self.find_box.display = self.finder.sought, True
        self.give_focus(self.find_box)

    def on_input_changed(self, _: Input.Changed) -> None:
        self._seek()

    def on_descendant_blur(self) -> None:
        self.find_box.display = self.screen.focused is self.find_box

    def action_match(self, direction: int) -> None:
        if not (self.finder and self.finder.sought):
            raise RefusedError("Press f to find text in this session first.")
        self.finder.step(direction)
        self.give_focus(self.conversation)
        self.conversation.show_found(self.finder.sought, self.finder.current)
        self._label()

    def step_back(self) -> bool:
        if self.conversation.pick and self.conversation.has_keys:
            self.conversation.stop_picking()
            return True
        if self.finder is None:
            return super().step_back()
        self._stop_finding()
        self.give_focus(self.conversation)
        return True

    def _seek(self) -> None:
        """Finds the box's latest text, so that keys typed meanwhile cost one search."""
        if self.finder and self.finder.sought != self.find_box.value:
            self.finder.seek(self.find_box.value)
            self.conversation.show_found(self.finder.sought, self.finder.current)
            self._label()

    def _stop_finding(self) -> None:
        if self.finder:
            if self.screen.focused is self.find_box:
                self.give_focus(self.conversation)
            self.finder = None
            self.conversation.show_found("", None)
            self._label()

    def action_resume(self) -> None:
        from ..programs import resume

        self.report(resume(self.app, self._resumption()))

    def action_copy_resume(self) -> None:
        from ..programs import copy

        self.report(copy(self.app, self._resumption().line))

    def _resumption(self) -> "Resumption":
        if self.main_screen.is_demo:
            raise RefusedError("The demo's sessions are made up, so no agent can resume them.")
        return resumption_of(self.memory, self.rows.require("There is no session to resume."))

    def action_open(self) -> None:
        block = self.conversation.selected
        if self.screen.focused is self.find_box:
            self._seek()
            self.give_focus(self.conversation)
        elif block is None:
            self.tell("There is no session to open.", refused=True)
        elif not self.conversation.has_keys:
            self.give_focus(self.conversation)
        elif isinstance(block.subject, Fact):
            self.main_screen.go_to(block.subject)
        elif block.name == "archived":
            self.action_restore()
        else:
            self.conversation.toggle(block.name)

    def copied_text(self) -> str | None:
        block, session = self.conversation.selected, self.rows.selected
        if self.conversation.pick and self.conversation.has_keys:
            return self.conversation.pick.text
        match block.subject if block and self.conversation.has_keys else None:
            case Summary() as summary:
                rows = summary_rows(summary, whole=True)
                return "\n".join(f"{label}: {said}" for label, said in rows)
            case Told() as told:
                return "\n".join(fact.text for fact in told.facts)
            case list() as events:
                return "\n".join(event.text for event in events)
            case Event(text=said) | Fact(text=said) | Session(title=said):
                return said
        return session.native_id if session else None

    def copied_markdown(self) -> str | None:
        from ..format import markdown

        block, session = self.conversation.selected, self.rows.selected
        subject = block.subject if block and self.conversation.has_keys else None
        if block and isinstance(subject, Event | list):
            events = subject if isinstance(subject, list) else [subject]
            return markdown.events_markdown(events, block.host)
        if isinstance(subject, Fact | Told):
            return markdown.facts_markdown(
                [subject] if isinstance(subject, Fact) else subject.facts
            )
        if isinstance(subject, Summary):
            return markdown.summary_markdown(subject)
        session = subject if isinstance(subject, Session) else session
        return markdown.session_markdown(self.memory, session) if session else None

    def bookmark(self) -> Restore:
        select_session = super().bookmark()
        folds, block = self.conversation.folds, self.conversation.selected_key

        def restore() -> None:
            if select_session():
                self.conversation.folds = folds
                self.conversation.load(self.rows.selected)
                self.conversation.select(block)

        return restore

    def _moved(self) -> None:
        session = self.rows.selected
        self.rows.show_count(plural(self.count, "session"))
        if session != self.conversation.session:
            self.sought = None
        if self.finder and not (session and session.id == self.finder.session.id):
            self._stop_finding()
        self.conversation.load(session)
        self._label()

    def _label(self) -> None:
        session, finder = self.rows.selected, self.finder
        self.conversation.border_title = text(session.title) if session else None
        self.conversation.border_subtitle = text(self._about(session)) if session else None
        self.find_box.border_title = finder.count if finder and finder.sought else None
        if finder and finder.sought:
            found = dotted(f"“{one_line(finder.sought, 16)}”", finder.count, "n/N")
            self.conversation.border_subtitle = text(found)
        if self.conversation.pick:
            self.conversation.border_subtitle = text(self._picking_keys())

    def _picking_keys(self) -> str:
        keep, pick = real_names(KEEP, self)[0], real_names(PICK, self)[0]
        more = "one line" if self.conversation.is_extending else "more lines"
        return dotted(f"{keep} keep", f"{pick} {more}", "esc done")

    def _about(self, session: Session) -> str:
        project = self.main_screen.project_names.get(session.project_id, "")
        when = words.moment(session.started_at)
        return dotted(project, session.branch, when, "scripted" if session.scripted else "")

    def _draw(self, session: Session, width: int) -> list[Content]:
        agent, project = agent_label(session.host), self.project_label(session.project_id)
        if width > 44:
            indent, about = "      ", dotted(agent, project, session.branch)
        else:
            indent, about = "", dotted(agent.split()[0], project)
        archived = ("□ archived " if session.archived else "", "$text-warning")
        facts = plural(session.fact_count, "fact") if session.fact_count else ""
        return [
            fit(text(muted(words.time_of_day(session.started_at)), " ", session.title), width),
            spread(text(indent, archived, muted(about)), text((facts, "$text-success")), width),
        ]
