"""Choosing a project, and from there merging two."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import work
from textual.app import App, ComposeResult
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from ...core.api import EVERYTHING, GLOBAL_ONLY, Memory, View
from ...core.api.projects import Projects
from ...core.errors import MemtuiError
from ...core.model import Project
from ...core.text.display import printable
from ..format.maintenance import merge_outcome, merge_plan
from ..keys import key
from ..threads import on_a_thread
from ..widgets.lines import muted, spread, text
from ..widgets.rows import Rows
from .base import dialog_box

if TYPE_CHECKING:
    from ...core.api.projects import ProjectMerge


@dataclass(frozen=True)
class Choice:
    name: str
    note: str
    view: View
    project: Project | None = None


ALL = Choice("All projects", "", EVERYTHING)
GLOBAL = Choice("Global", "facts that hold everywhere", GLOBAL_ONLY)
THIS_FOLDER = View(-1)  # not in the store until it is chosen


class ProjectPicker(ModalScreen[View]):
    """Lists projects to choose from. Given `memory`, it starts at its view and can merge two."""

    BINDINGS = [
        key("escape", "dismiss", "cancel", "Close without choosing.", "picker.cancel"),
        key("down", "step(1)", "down", "Move down.", "picker.down"),
        key("up", "step(-1)", "up", "Move up.", "picker.up"),
        key("ctrl+t", "merge", "merge", "Merge the project into another.", "picker.merge"),
    ]

    def __init__(self, title: str, choices: list[Choice], memory: Memory | None = None) -> None:
        super().__init__()
        self.heading, self.choices, self.memory = title, choices, memory
        self.rows: Rows[Choice] = Rows(_draw, identify=lambda choice: choice.view, id="choices")
        self.rows.can_focus = False

    def compose(self) -> ComposeResult:
        merge = " · ctrl+t merge into another" if self.memory else ""
        box = Input(placeholder="Type to narrow the list")
        yield dialog_box(self.heading, box, self.rows, keys=f"⏎ choose{merge} · esc cancel")

    def on_mount(self) -> None:
        self.rows.styles.height = min(max(len(self.choices), 2), 14)
        self.rows.show(self.choices)
        self.rows.select(self.memory and self.memory.view)

    def action_step(self, direction: int) -> None:
        self.rows.action_step(direction)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "merge" or self.memory is not None  # only when switching projects

    def action_merge(self) -> None:
        memory, choice = self.memory, self.rows.selected
        others = [other for other in self.choices if other.project and other != choice]
        if not (memory and choice and (source := choice.project) and others):
            advice = "Select the project to merge into another. It takes two projects."
            self.notify(advice, severity="warning")
            return

        def chosen(view: View | None) -> None:
            if into := next((other.project for other in others if other.view == view), None):
                self.app.push_screen(MergeProjects(memory, source, into), self._merged)

        title = f"Merge {source.name} into which project?"
        self.app.push_screen(ProjectPicker(title, others), chosen)

    def _merged(self, done: "ProjectMerge | None") -> None:
        if done:
            self.app.notify(printable(merge_outcome(done)), markup=False)
            self.dismiss(View(done.into.id))

    def on_input_changed(self, event: Input.Changed) -> None:
        typed = event.value.lower()
        found = [
            choice for choice in self.choices if typed in f"{choice.name} {choice.note}".lower()
        ]
        found.sort(key=lambda choice: typed not in choice.name.lower())
        self.rows.show(found, "No project has that name.", reset=bool(typed))

    def on_input_submitted(self) -> None:
        if self.is_active and (choice := self.rows.selected):
            self.dismiss(choice.view)

    def on_rows_opened(self) -> None:
        self.on_input_submitted()


def _draw(choice: Choice, width: int) -> list[Content]:
    room = max(8, min(width * 2 // 3 - 2, width - len(choice.name) - 3))
    note = choice.note if len(choice.note) <= room else "…" + choice.note[1 - room :]
    return [spread(text(choice.name), muted(note), width)]


def project_choices(memory: Memory) -> list[Choice]:
    return [
        Choice(project.name, project.path, View(project.id), project)
        for project in memory.projects.list()
    ]


def choose_project(
    app: App[Any], memory: Memory, then: Callable[[int | None], None], offer_global: bool
) -> None:
    """Calls `then` with the project that a fact is for (None: all). Asks if the view has none."""
    view = memory.view
    if view != EVERYTHING and (view != GLOBAL_ONLY or offer_global):
        then(view.project_id or None)
        return
    choices = project_choices(memory)
    with suppress(FileNotFoundError):  # the working folder may have been deleted
        known = memory.projects.at(folder := str(Path.cwd()))
        if known is None or all(choice.view != View(known.id) for choice in choices):
            choices.append(Choice("This folder", folder, THIS_FOLDER))

    def chosen(view: View | None) -> None:
        try:
            if view == THIS_FOLDER:
                then(memory.projects.add(folder).id)
            elif view:
                then(view.project_id or None)
        except MemtuiError as error:
            app.notify(str(error), severity="warning", markup=False)

    if offer_global:
        choices.append(GLOBAL)
    app.push_screen(ProjectPicker("For which project?", choices), chosen)


class MergeProjects(ModalScreen["ProjectMerge"]):
    """Shows what merging two projects would do, and does it on a yes."""

    BINDINGS = [
        key("y", "merge", "merge", "Merge the projects.", "merge_projects.yes"),
        key("escape,n", "cancel", "cancel", "Leave them apart.", "merge_projects.cancel"),
    ]

    def __init__(self, memory: Memory, source: Project, into: Project) -> None:
        super().__init__()
        self.memory, self.source, self.into = memory, source, into
        self.body = Static(muted("Comparing their facts…"))
        self.dialog = dialog_box("Merge two projects", self.body, keys="esc cancel")
        self.planned = self.merging = False

    def compose(self) -> ComposeResult:
        yield self.dialog

    @work
    async def on_mount(self) -> None:
        if plan := await self._run(Projects.plan_merge):
            self.body.update(text("\n".join(merge_plan(plan))))
            self.dialog.border_subtitle = "y merge · esc cancel"
            self.planned = True

    def action_merge(self) -> None:
        if self.planned:
            self.planned, self.merging = False, True
            self.body.update(muted("Merging…"))
            self.dialog.border_subtitle = None
            self._merge()

    def action_cancel(self) -> None:
        if self.is_active and not self.merging:
            self.dismiss()

    @work
    async def _merge(self) -> None:
        done = await self._run(Projects.merge)
        self.merging = False
        if done:
            self.dismiss(done)

    async def _run(
        self, step: Callable[[Projects, Project, Project], "ProjectMerge"]
    ) -> "ProjectMerge | None":
        """Plans or merges on a thread, since a large project takes seconds. Shows a refusal."""
        source, into = self.source, self.into
        try:
            return await on_a_thread(self.memory, lambda m: step(m.projects, source, into))
        except MemtuiError as error:
            self.body.update(text((str(error), "$text-warning")))
            self.dialog.border_subtitle = "esc close"
            return None
