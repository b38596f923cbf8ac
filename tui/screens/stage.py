"""Arranges the panes, keeps them up to date, and moves between them.

What the first frame doesn't need is imported where it is used.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from ...core.api import EVERYTHING, Counts, Memory, View
from ...core.model import Fact, Session
from ...core.text.display import printable
from ...hooks.health import resume_waiting_work
from ..keys import PANE_KEYS
from ..panes.base import Line, Pane, Restore
from ..panes.cached import Cached
from ..panes.moment import Travel
from ..panes.registry import TITLES, pane_classes
from ..panes.timeline import TimelinePane
from ..places import LastPlace
from ..widgets.bars import ButtonBar, key_button
from ..widgets.header import TopBar
from ..widgets.rows import Rows
from .first_run import Onboarding
from .main_keys import bar_buttons
from .publisher import Publisher
from .wizard_launch import Doorway

WIDE = 120
FURTHER_PANES = PANE_KEYS[4:]  # those that a narrow header has no room to name
WATCH_SECONDS = 0.5
LOCK_WAIT_SECONDS = 2.0  # the screen stands still meanwhile


@dataclass(frozen=True)
class Place:
    view: View
    pane: Pane
    focused: Widget | None
    restore: Restore


class Stage(Screen[None]):
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]

    def __init__(self, memory: Memory, is_demo: bool) -> None:
        super().__init__()
        self.memory, self.is_demo = memory, is_demo
        self.project_names: dict[int, str] = {}
        self.travel = Travel(memory)
        self.panes: list[Pane] = [TimelinePane(self)]
        self._completing = asyncio.Lock()
        self.pane: Pane = self.panes[0]
        self.trail: list[Place] = []
        self.header, self.key_bar = TopBar(is_demo), ButtonBar(id="keys")
        self.further = ButtonBar(id="further")
        self.onboarding = Onboarding(self, self.pane, is_demo)
        self.wizard = Doorway(self, self.pane.main, self.onboarding, self._after_wizard)
        self._counts = Cached(Memory.counts)
        self._version = memory.revision()[0]
        self._publisher = Publisher(self, memory, lambda problem: self.tell(problem, refused=True))
        memory.wait_for_locks(LOCK_WAIT_SECONDS)

    @property
    def view(self) -> View:
        return self.memory.view

    @view.setter
    def view(self, view: View) -> None:
        self.memory.view = view

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.further
        yield from self.panes
        yield self.onboarding
        yield self.key_bar

    def on_mount(self) -> None:
        self._show(self.pane)
        self.pane.enter()
        self.set_interval(WATCH_SECONDS, self.notice_outside_changes)
        self.onboarding.welcome()
        self._publisher.refresh()  # it mends what a crash left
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

    def notice_outside_changes(self) -> None:
        if self.wizard.is_open:
            return  # it may be rewriting the store, or deleting it
        if (version := self.memory.revision()[0]) != self._version:
            self._version = version
            self.reload()
        else:
            self.header.show_health(self.memory)

    def reload(self) -> None:
        """Only the pane in sight: the others read the store when they are shown."""
        self.project_names = {project.id: project.name for project in self.memory.projects.list()}
        self._show_header(self._counts(self.memory))
        self.pane.reload()
        self.header.show_health(self.memory)
        self.show_keys()

    def _show_header(self, counts: Counts) -> None:
        where = "all" if self.view == EVERYTHING else "global"
        self.header.update(
            self.project_names.get(self.view.project_id or 0, where),
            [*TITLES],
            self.pane.TITLE,
            counts,
        )
        self.further.set_class(self.pane is self.panes[0], "-home")
        self.further.show([], [key_button(binding, self) for binding in FURTHER_PANES])

    def tell(self, message: str, refused: bool = False) -> None:
        self.app.clear_notifications()
        self.notify(
            printable(message),
            severity="warning" if refused else "information",
            timeout=3 + 4 * refused + 2 * message.count("\n"),
            markup=False,
        )

    def go_to(self, target: Fact | Line) -> None:
        from ..panes.facts import FactsPane

        self.trail.append(self._here())
        facts, timeline = self.query_one(FactsPane), self.query_one(TimelinePane)
        for view in (self.view, EVERYTHING):  # a global fact's source may be in another project
            self.view = view
            self._show(facts if isinstance(target, Fact) else timeline)
            if facts.show_fact(target) if isinstance(target, Fact) else timeline.show_line(target):
                return
        self._return()
        self.tell("That is no longer in the store.", refused=True)

    def forget(self, subject: Session | Fact) -> None:
        self.wizard.forget(subject)

    def restore(self, session: Session, then: Callable[[], object]) -> None:
        self.wizard.restore(session, then)

    def _after_wizard(self) -> None:
        # The project in view may have been forgotten.
        if self.view.project_id and all(
            project.id != self.view.project_id for project in self.memory.projects.list()
        ):
            self.view, self.trail = EVERYTHING, []
        self.reload()

    async def action_pane(self, number: int) -> None:
        await self.complete()
        pane = self.panes[number - 1]
        if pane is not self.pane:
            # Only search is a detour that Escape comes back from.
            self.trail = [self._here()] if pane.TITLE == "Search" else []
            self._show(pane)
        pane.enter()

    def action_back(self) -> None:
        arrived_by_link = self.trail and self.pane.TITLE != "Search"
        if (arrived_by_link and not self.pane.main.marked) or not self.pane.step_back():
            if self.trail:
                self._return()
            else:
                self.pane.clear_filters()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "panel" or isinstance(self.focused, Rows)  # arrows move in a text box

    def action_panel(self, direction: int) -> None:
        panels = [
            panel for panel in self.pane.query(Rows) if panel.items or panel is self.pane.main
        ]
        if isinstance(self.focused, Rows) and self.focused in panels:
            place = panels.index(self.focused) + direction
            self.set_focus(panels[max(0, min(place, len(panels) - 1))])

    def on_descendant_focus(self) -> None:
        self.show_keys()

    def show_keys(self) -> None:
        self.key_bar.show(*bar_buttons(self.pane, bool(self.trail) or not self.pane.main.has_keys))

    def last_place(self) -> LastPlace:
        """A query isn't kept, so a search counts as the pane that it was started from."""
        pane = self.trail[-1].pane if self.trail and self.pane.TITLE == "Search" else self.pane
        name = pane.main.selected_key  # any but a number might hold stored text
        return LastPlace(pane.TITLE, name if type(name) is int else None, self.view.project_id)

    def resume(self, place: LastPlace) -> None:
        """What is no longer there is passed over."""
        if pane := next((pane for pane in self.panes if place.pane == pane.TITLE), None):
            if pane is not self.pane:
                self._show(pane)
                pane.enter()
            pane.main.select(place.selected)

    def _show(self, pane: Pane) -> None:
        for other in self.panes:
            other.display = other is pane
        self.pane = pane
        if not pane.has_class("travels"):
            self.travel.go(None)
        self.reload()

    def _here(self) -> Place:
        return Place(self.view, self.pane, self.focused, self.pane.bookmark())

    def _return(self) -> None:
        place = self.trail.pop()
        self.view = place.view
        self._show(place.pane)
        place.restore()
        self.set_focus(place.focused or place.pane.main)
