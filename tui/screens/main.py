"""The screen that arranges the panes, with the keys that work in all of them.

What the first frame doesn't need is imported where it is used.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widget import Widget

from ...core.errors import MemtuiError
from ...core.model import Fact, Session
from ...core.store.counts import Counts, count_memory
from ...core.store.database import Store
from ...core.store.projects import list_projects
from ...core.store.view import EVERYTHING, View
from ...core.text import one_line, printable
from ...hooks.health import capture_health, resume_waiting_work
from .. import words
from ..keys import BRIEF, CODE, REFLECT, REVIEW, declared, key
from ..onboarding import Onboarding
from ..panes.base import Line, Pane, Restore
from ..panes.roster import MAIN_TITLES, TITLES, pane_classes
from ..panes.timeline import TimelinePane
from ..travel import Travel
from ..widgets.bars import ButtonBar, key_button
from ..widgets.header import TopBar
from ..widgets.rows import Rows
from ..wizard.doorway import Doorway

WIDE = 120
WATCH_SECONDS = 0.5
LOCK_WAIT_SECONDS = 2.0  # the screen stands still meanwhile
UNDO = key("u", "undo", "undo", "Undo your last change, even after a restart.", "undo")
HELP = key("question_mark", "help", "help", "Show these keys.", "help")
BACK = key("escape", "back", "back", "Step out, go back, or clear marks and filters.", "back")


@dataclass(frozen=True)
class Place:
    view: View
    pane: Pane
    focused: Widget | None
    restore: Restore


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]
    BINDINGS = [
        *(
            key(str(n), f"pane({n})", title, f"Go to {title}.", f"pane.{title.lower()}", False)
            for n, title in enumerate(MAIN_TITLES, 1)
        ),
        REVIEW,
        REFLECT,
        BRIEF,
        CODE,
        BACK,
        key("slash", "pane(5)", "search", "Search.", "search"),
        key("y", "copy", "copy", "Copy what is selected.", "copy"),
        key("w", "switch_project", "project", "Switch project: one, all, or global.", "project"),
        key("A", "wizard", "archive", "Archive, back up, forget or uninstall.", "wizard"),
        key("r", "read_history", "read", "Read what is new in your agents' history.", "read"),
        key("C", "connect", "connect", "Connect your agents, for live capture.", "connect"),
        key("O", "model", "model", "Distil with your own model, or see its calls.", "model", False),
        key("I", "import", "import", "Import rules or another tool's memory.", "import", False),
        key("H", "health", "health", "Show capture's health and last fault.", "health"),
        UNDO,
        key(
            "U",
            "skip_undo",
            "skip",
            "Let your last change stand, and undo past it.",
            "undo.skip",
            False,
        ),
        key("l,right", "panel(1)", "right", "Go to the next panel.", "panel.next", False),
        key("h,left", "panel(-1)", "left", "Go to the panel before.", "panel.previous", False),
        HELP,
        key("ctrl+p", "app.command_palette", "palette", "Open the command palette.", "palette"),
        key("q", "app.quit", "quit", "Quit.", "quit"),
    ]

    def __init__(self, store: Store, view: View, is_demo: bool) -> None:
        super().__init__()
        self.store, self.view, self.is_demo = store, view, is_demo
        self.project_names: dict[int, str] = {}
        self.travel = Travel(store)
        self.panes: list[Pane] = [TimelinePane(self)]
        self._completing = asyncio.Lock()
        self.pane: Pane = self.panes[0]
        self.trail: list[Place] = []
        self.header, self.key_bar = TopBar(is_demo), ButtonBar(id="keys")
        self.onboarding = Onboarding(self, self.pane, is_demo)
        self.wizard = Doorway(self, self.pane.main, self.onboarding, self._after_wizard)
        self._version = store.outside_changes()
        store.wait_for_locks(LOCK_WAIT_SECONDS)

    def compose(self) -> ComposeResult:
        yield self.header
        yield from self.panes
        yield self.onboarding
        yield self.key_bar

    def on_mount(self) -> None:
        self._show(self.pane)
        self.pane.enter()
        self.set_interval(WATCH_SECONDS, self.notice_outside_changes)
        self.onboarding.welcome()
        resume_waiting_work(self.store.home)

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
        if (version := self.store.outside_changes()) != self._version:
            self._version = version
            self.reload()
        else:
            self.header.show_health(self.store, self.view)

    def reload(self) -> None:
        """Only the pane in sight: the others read the store when they are shown."""
        self.project_names = {project.id: project.name for project in list_projects(self.store)}
        self._show_header(count_memory(self.store, self.view))
        self.pane.reload()
        self.header.show_health(self.store, self.view)
        self._show_keys()

    def _show_header(self, counts: Counts) -> None:
        where = "all" if self.view == EVERYTHING else "global"
        self.header.update(
            self.project_names.get(self.view.project_id or 0, where),
            [*TITLES],
            self.pane.TITLE,
            counts,
        )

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

    def _refused_in_the_past(self) -> bool:
        if refusal := self.travel.refusal():
            self.tell(refusal, refused=True)
        return bool(refusal)

    def action_wizard(self) -> None:
        if self._refused_in_the_past():
            return
        self.wizard.start()

    def _after_wizard(self) -> None:
        # The project in view may have been forgotten.
        if self.view.project_id and all(
            project.id != self.view.project_id for project in list_projects(self.store)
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

    def action_undo(self) -> None:
        from ...core.curate.undo import UndoBlockedError, undo

        if self._refused_in_the_past():
            return
        try:
            undone = undo(self.store)
        except MemtuiError as error:
            advice = " U lets it stand, to undo earlier ones." * isinstance(error, UndoBlockedError)
            self.tell(f"{error}{advice}", refused=True)
            return
        self.reload()
        self.pane.return_to(undone.fact_ids)  # or the next key would act on something else
        self.tell(f"Undone: {undone.summary}")

    def action_skip_undo(self) -> None:
        from ...core.curate.undo import skip

        if self._refused_in_the_past():
            return
        self.pane.change(lambda: f"Left as it is: {skip(self.store)}")

    def action_copy(self) -> None:
        import pyperclip

        if not (copied := self.pane.copied_text()):
            self.tell("There is nothing here to copy.", refused=True)
            return
        try:
            pyperclip.copy(copied)
            self.tell(f"Copied: {one_line(copied, 50)}")
        except (pyperclip.PyperclipException, OSError):
            self.app.copy_to_clipboard(copied)  # OSC 52, which a terminal may ignore
            self.tell(f"Sent to the terminal's clipboard: {one_line(copied, 40)}")

    def action_switch_project(self) -> None:
        from .projects import ALL, GLOBAL, ProjectPicker, project_choices

        def switch(view: View | None) -> None:
            if view and view != self.view:
                self.view, self.trail = view, []
                self.pane.main.show([], reset=True)
                self.reload()

        choices = [ALL, GLOBAL, *project_choices(self.store)]
        self.app.push_screen(ProjectPicker("Switch project", choices, self.view), switch)

    def action_help(self) -> None:
        from .help import Help

        self.app.push_screen(Help(key_groups(type(self.pane))))

    def action_read_history(self) -> None:
        self.onboarding.read()

    def action_connect(self) -> None:
        self.onboarding.connect()

    def action_model(self) -> None:
        if self._refused_in_the_past():
            return
        self.onboarding.offer_model()

    def action_import(self) -> None:
        from ...core.exchange.outcome import Outcome
        from ..import_words import summary
        from .importing import ImportDialog

        if self._refused_in_the_past():
            return

        def report(outcome: Outcome | None) -> None:
            if outcome:
                self.reload()
                self.tell(f"Imported: {summary(outcome)}. u takes it back.")

        self.app.push_screen(ImportDialog(self.store, self.view), report)

    def action_health(self) -> None:
        health = capture_health(self.store.home)
        rows = words.health_rows(self.store, health)
        self.tell("\n".join(f"{name}: {row}" for name, row in rows.items()), health.failing)

    def on_descendant_focus(self) -> None:
        self._show_keys()

    def _show_keys(self) -> None:
        typing = not isinstance(self.focused, Rows)
        can_go_back = self.trail or not self.pane.main.has_keys

        def useful(binding: Binding) -> bool:
            if binding is BACK:
                return bool(can_go_back)
            usable = not typing or binding.key in ("enter", "ctrl+p")
            return binding.show and usable and binding not in (UNDO, HELP)

        own = [key_button(b, self.pane) for b in declared(self.pane.BINDINGS) if useful(b)]
        shared = [key_button(b, self) for b in declared(self.BINDINGS) if useful(b)]
        self.key_bar.show(
            own + shared, [] if typing else [key_button(b, self) for b in (UNDO, HELP)]
        )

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


def key_groups(first: type[Pane] = TimelinePane) -> dict[str, list[Binding]]:
    """Every key by where it works, starting with one pane's."""
    return {
        first.TITLE: declared(first.BINDINGS),
        "Everywhere": declared(MainScreen.BINDINGS),
        "In a list": declared(Rows.BINDINGS),
        **{pane.TITLE: declared(pane.BINDINGS) for pane in pane_classes()},
    }
