"""The main screen: it arranges the panes, keeps them current, and acts on the shared keys.

What the first frame doesn't need is imported where it is used.
"""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from ...core.api import EVERYTHING, Memory, View
from ...core.errors import MemtuiError, RefusedError, UndoBlockedError
from ...core.model import Conflict, Fact, Session
from ...core.text.display import printable
from ...hooks.health import capture_health, resume_waiting_work
from ..format import words
from ..keys import PANE_KEYS
from ..panes.base import AsOf, Cached, Pane, Restore, SessionLine
from ..panes.registry import pane_classes
from ..panes.timeline import TimelinePane
from ..places import LastPlace
from ..widgets.bars import ButtonBar, key_button
from ..widgets.header import TopBar
from ..widgets.rows import Rows
from .clean_up import CleanUp
from .file_edits import FileEdits
from .first_run import FirstRun
from .main_keys import EVERYWHERE, bar_buttons, key_groups
from .publisher import Publisher

if TYPE_CHECKING:
    from ...core.api.transfer import Outcome
    from ..wizard.steps import AppState, Next

WIDE = 120
FURTHER_PANES = PANE_KEYS[4:]  # those that a narrow header has no room to name
WATCH_SECONDS = 0.5
LOCK_WAIT_SECONDS = 2.0  # the screen stands still meanwhile


@dataclass(frozen=True)
class Bookmark:
    """Where Escape returns to, after a link or a search."""

    view: View
    pane: Pane
    focused: Widget | None
    restore: Restore


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS = [*EVERYWHERE]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]

    def __init__(self, memory: Memory, is_demo: bool) -> None:
        super().__init__()
        self.memory, self.is_demo = memory, is_demo
        self.project_names: dict[int, str] = {}
        self.as_of = AsOf(memory)
        self.timeline = TimelinePane(self)
        self.panes: list[Pane] = [self.timeline]
        self.pane: Pane = self.timeline
        self.trail: list[Bookmark] = []
        self.header, self.key_bar = TopBar(is_demo), ButtonBar(id="keys")
        self.further = ButtonBar(id="further")
        self.first_run = FirstRun(self, self.timeline)
        self._clean_up = CleanUp(self, self)
        self._files = FileEdits(memory)
        self._completing = asyncio.Lock()
        self._wizard_is_open = False
        self._counts = Cached(Memory.counts)
        self._outside_changes = memory.revision()[0]
        self._publisher = Publisher(self, memory, lambda problem: self.tell(problem, refused=True))
        memory.wait_for_locks(LOCK_WAIT_SECONDS)

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.further
        yield self.first_run.past_sessions  # at the top, where no toast covers it
        yield self.first_run.local_models
        yield from self.panes
        yield self.first_run
        yield self.key_bar

    def on_mount(self) -> None:
        self._show(self.pane)
        self.pane.enter()
        self.set_interval(WATCH_SECONDS, self.notice_outside_changes)
        self.first_run.welcome()
        resume_waiting_work(self.memory.home)

    async def complete(self) -> None:
        """Adds the panes that the first frame does without. Any key that may need one waits."""
        async with self._completing:
            if len(self.panes) == 1:
                later = [pane(self) for pane in (await asyncio.to_thread(pane_classes))[1:]]
                for pane in later:
                    pane.display = False
                await self.mount_all(later, after=self.pane)
                self.panes += later
                self._count_drift()
                self._publisher.refresh()  # it mends what a crash left
                self._clean_up.start()
                self.first_run.follow_files()
                self.first_run.past_sessions.offer_to_go_on()
                self.first_run.mention_local_models()

    def notice_outside_changes(self) -> None:
        if self._wizard_is_open:
            return  # it may be rewriting the store, or deleting it
        if (changes := self.memory.revision()[0]) != self._outside_changes:
            self._outside_changes = changes
            self.reload()
            self.first_run.past_sessions.notice_changes()
        else:
            self.header.show_health(self.memory)
        self._clean_up.mention()

    def reload(self) -> None:
        """Reads the header and the pane in sight again. The others read when they are shown."""
        self.project_names = {project.id: project.name for project in self.memory.projects.list()}
        view = self.memory.view
        where = "all" if view == EVERYTHING else "global"
        project = self.project_names.get(view.project_id or 0, where)
        self._count_drift()
        self.header.update(project, self.pane.TITLE, self._counts(self.memory))
        self.further.set_class(self.pane is self.timeline, "-home")
        self.further.show([], [key_button(binding, self) for binding in FURTHER_PANES])
        self.pane.reload()
        self.header.show_health(self.memory)
        self._show_keys()

    def _count_drift(self) -> None:
        if len(self.panes) > 1:  # the first frame does without it
            self.header.drift = self._files.count()
            self.header.refresh()

    def report(self, news: str) -> None:
        """Shows memory as a change has left it, and says what was done and what is left to mend."""
        before = self._files.overruled
        self.reload()
        self.tell("\n".join(filter(None, (news, self._files.offer(before, self.pane)))))

    def tell(self, message: str, refused: bool = False) -> None:
        """Shows a toast, in place of any other."""
        self.app.clear_notifications()
        self.notify(
            printable(message),
            severity="warning" if refused else "information",
            timeout=(7 if refused else 3) + 2 * message.count("\n"),
            markup=False,
        )

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """Shows an error as a toast. It reloads too, as the cause may be a change elsewhere."""
        try:
            yield
        except MemtuiError as error:
            self.reload()
            self.tell(str(error), refused=True)

    def on_descendant_focus(self) -> None:
        self._show_keys()

    def _show_keys(self) -> None:
        self.key_bar.show(*bar_buttons(self.pane, bool(self.trail) or self.pane.can_step_back))

    # Moving between panes

    def go_to(self, target: Fact | Conflict | SessionLine) -> None:
        """Shows a fact, a conflict or a session's line in its pane. Escape comes back."""
        self.trail.append(self._bookmark())
        for view in (self.memory.view, EVERYTHING):  # a global fact's source may be elsewhere
            self.memory.view = view
            if self._reach(target):
                return
        self._go_back()
        self.tell("That is no longer in the store.", refused=True)

    def _reach(self, target: Fact | Conflict | SessionLine) -> bool:
        from ..panes.conflicts import ConflictsPane
        from ..panes.facts import FactsPane

        if isinstance(target, Fact):
            self._show(facts := self.query_one(FactsPane))
            return facts.show_fact(target)
        if isinstance(target, Conflict):
            self._show(conflicts := self.query_one(ConflictsPane))
            conflicts.enter()
            return conflicts.rows.select(target.id)
        self._show(self.timeline)
        return self.timeline.show_line(target)

    async def action_pane(self, number: int) -> None:
        await self.complete()
        pane = self.panes[number - 1]
        if pane is not self.pane:
            # Only search is a detour that Escape comes back from.
            self.trail = [self._bookmark()] if pane.TITLE == "Search" else []
            self._show(pane)
        pane.enter()

    def action_back(self) -> None:
        arrived_by_link = self.trail and self.pane.TITLE != "Search"
        if (arrived_by_link and not self.pane.has_marks) or not self.pane.step_back():
            if self.trail:
                self._go_back()
            else:
                self.pane.clear_filters()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "panel" or isinstance(self.focused, Rows)  # arrows move in a text box

    def action_panel(self, direction: int) -> None:
        panels = self.pane.panels()
        if isinstance(self.focused, Rows) and self.focused in panels:
            place = panels.index(self.focused) + direction
            self.set_focus(panels[max(0, min(place, len(panels) - 1))])

    def last_place(self) -> LastPlace:
        """Returns where to start next time. A search counts as the pane that it began from."""
        pane = self.trail[-1].pane if self.trail and self.pane.TITLE == "Search" else self.pane
        name = pane.rows.selected_key  # any but a number might hold stored text
        selected = name if type(name) is int else None
        return LastPlace(pane.TITLE, selected, self.memory.view.project_id)

    def resume(self, place: LastPlace) -> None:
        """Goes to where the person left off, as far as that is still there."""
        if pane := next((pane for pane in self.panes if place.pane == pane.TITLE), None):
            if pane is not self.pane:
                self._show(pane)
                pane.enter()
            pane.rows.select(place.selected)

    def _show(self, pane: Pane) -> None:
        for other in self.panes:
            other.display = other is pane
        self.pane = pane
        if not pane.SHOWS_THE_PAST:
            self.as_of.go(None)
        self.reload()

    def _bookmark(self) -> Bookmark:
        return Bookmark(self.memory.view, self.pane, self.focused, self.pane.bookmark())

    def _go_back(self) -> None:
        bookmark = self.trail.pop()
        self.memory.view = bookmark.view
        self._show(bookmark.pane)
        bookmark.restore()
        self.set_focus(bookmark.focused or bookmark.pane.rows)

    # The other keys that work in every pane

    def action_undo(self) -> None:
        self.as_of.require_present()
        try:
            undone = self.memory.undo()
        except UndoBlockedError as error:
            raise RefusedError(f"{error} U lets it stand, to undo earlier ones.") from None
        self.reload()
        self.first_run.past_sessions.notice_changes()
        self.pane.return_to(undone.fact_ids)  # or the next key would act on something else
        self.tell(f"Undone: {undone.summary}")

    def action_skip_undo(self) -> None:
        self.as_of.require_present()
        self.tell(f"Left as it is: {self.memory.skip_undo()}")
        self.reload()

    def action_keep(self) -> None:
        from ..dialogs.keep import KeepDialog

        self.as_of.require_present()
        if draft := self.pane.draft():
            self.app.clear_notifications()
            self.app.push_screen(KeepDialog(self.memory, draft, self.pane.kept))

    def action_mend(self) -> None:
        self.as_of.require_present()
        self._files.mend(self.pane)

    def mend_selected(self) -> None:
        self._files.mend(self.pane, only_selected=True)

    def action_write(self) -> None:
        self.as_of.require_present()
        self._files.write(self.pane)

    def action_copy(self) -> None:
        self._copy(self.pane.copied_text(), "There is nothing here to copy.")

    def action_copy_markdown(self) -> None:
        self._copy(self.pane.copied_markdown(), "There is nothing here to copy as Markdown.")

    def _copy(self, copied: str | None, otherwise: str) -> None:
        from ..programs import copy

        self.tell(copy(self.app, copied) if copied else otherwise, refused=not copied)

    def action_switch_project(self) -> None:
        from ..dialogs.projects import ALL, GLOBAL, ProjectPicker, project_choices

        def switch(view: View | None) -> None:
            if view and view != self.memory.view:
                self.memory.view, self.trail = view, []
                self.pane.rows.show([], reset=True)
                self.reload()

        choices = [ALL, GLOBAL, *project_choices(self.memory)]
        self.app.push_screen(ProjectPicker("Switch project", choices, self.memory), switch)

    def action_help(self) -> None:
        from ..dialogs.help import Help

        self.app.clear_notifications()  # a toast would cover the line that says how to close it
        self.app.push_screen(Help(key_groups(type(self.pane))))

    def action_read_history(self) -> None:
        self.first_run.read()

    def action_connect(self) -> None:
        self.first_run.connect()

    def action_model(self) -> None:
        self.as_of.require_present()
        self.first_run.offer_model()

    def action_read_past(self) -> None:
        if not self.first_run.past_sessions.is_reading:
            self.as_of.require_present()
        self.first_run.offer_or_stop_past()

    def action_local_models(self) -> None:
        self.first_run.local_models.offer_or_cancel()

    def action_import(self) -> None:
        from ..dialogs.imports import ImportDialog
        from ..format.maintenance import import_summary

        def report(outcome: "Outcome | None") -> None:
            if outcome:
                self.reload()
                self.tell(f"Imported: {import_summary(outcome)}. u takes it back.")

        self.as_of.require_present()
        if not (self.memory.view.project_id or os.path.isdir(self.memory.caller.working_folder)):
            raise RefusedError("The working folder is gone. Press w to choose a project.")
        self.app.push_screen(ImportDialog(self.memory), report)

    def action_health(self) -> None:
        health = capture_health(self.memory.home)
        rows = words.health_rows(self.memory, health)
        self.tell("\n".join(f"{name}: {row}" for name, row in rows.items()), health.failing)

    # The ways into the wizard

    def action_wizard(self) -> None:
        from ..wizard.menu import menu

        def unmark() -> None:
            self.timeline.rows.marked.clear()
            self.reload()

        self.as_of.require_present()
        self._open_wizard(menu, unmark)

    def forget(self, subject: Session | Fact) -> None:
        from ..wizard.forget import forget_one

        self._open_wizard(lambda state: forget_one(state, subject), lambda: None)

    def restore(self, session: Session, then: Callable[[], object]) -> None:
        from ..wizard.archive import restore_session

        self._open_wizard(lambda state: restore_session(state, session), then)

    def _open_wizard(
        self, first_step: Callable[["AppState"], "Next"], after_a_change: Callable[[], object]
    ) -> None:
        from ..wizard.screen import Wizard
        from ..wizard.steps import AppState

        def closed(news: str | None) -> None:
            self._wizard_is_open = False
            project_id = self.memory.view.project_id  # which may have been forgotten
            if project_id and all(p.id != project_id for p in self.memory.projects.list()):
                self.memory.view, self.trail = EVERYTHING, []
            self.reload()
            if wizard.changed:
                after_a_change()
            if news:
                self.tell(news)

        if not self._wizard_is_open:
            marked = [name for name in self.timeline.rows.marked if isinstance(name, int)]
            is_reading = self.first_run.is_reading or self.first_run.past_sessions.is_reading
            is_downloading = self.first_run.local_models.is_downloading
            state = AppState(self.memory, marked, self.is_demo, is_reading, is_downloading)
            self._wizard_is_open = True
            wizard = Wizard(self.memory, first_step(state))
            self.app.push_screen(wizard, closed)
