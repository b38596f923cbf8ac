"""Choosing a project, and from there merging two."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import App, ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input

from ...core.api import EVERYTHING, GLOBAL_ONLY, Memory, View
from ...core.errors import MemtuiError
from ...core.model import Project
from ...core.text.display import printable
from ..format.projects import merge_outcome
from ..keys import key
from ..widgets.lines import muted, spread, text
from ..widgets.rows import Rows
from .merge_projects import MergeProjects

if TYPE_CHECKING:
    from ...core.api.projects import ProjectMerge


@dataclass(frozen=True)
class Choice:
    name: str
    note: str
    view: View
    memory: Memory | None = None  # that holds it, if it is a project

    @property
    def project(self) -> Project:
        return Project(self.view.project_id or 0, self.note, self.name)


ALL = Choice("All projects", "", EVERYTHING)
GLOBAL = Choice("Global", "facts that hold everywhere", GLOBAL_ONLY)
THIS_FOLDER = View(-1)  # not in the store until it is chosen


class ProjectPicker(ModalScreen[View]):
    BINDINGS = [
        key("escape", "dismiss", "cancel", "Close without choosing.", "picker.cancel"),
        key("down", "step(1)", "down", "Move down.", "picker.down"),
        key("up", "step(-1)", "up", "Move up.", "picker.up"),
        key("ctrl+t", "merge", "merge", "Merge the project into another.", "picker.merge"),
    ]

    def __init__(self, title: str, choices: list[Choice], current: View | None = None) -> None:
        super().__init__()
        self.heading, self.choices, self.current = title, choices, current
        self.rows: Rows[Choice] = Rows(_draw, lambda choice: choice.view, id="choices")
        self.rows.can_focus = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = text(self.heading)
            merge = " · ctrl+t merge into another" * (self.current is not None)
            dialog.border_subtitle = f"⏎ choose{merge} · esc cancel"
            yield Input(placeholder="Type to narrow the list")
            yield self.rows

    def on_mount(self) -> None:
        self.rows.styles.height = min(max(len(self.choices), 2), 14)
        self.rows.show(self.choices)
        self.rows.select(self.current)

    def action_step(self, direction: int) -> None:
        self.rows.action_step(direction)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "merge" or self.current is not None  # only when switching projects

    def action_merge(self) -> None:
        source = self.rows.selected
        others = {other.view: other for other in self.choices if other.memory and other != source}
        if not (source and (memory := source.memory) and others):
            advice = "Select the project to merge into another. It takes two projects."
            self.notify(advice, severity="warning")
            return

        def chosen(view: View | None) -> None:
            if view:
                dialog = MergeProjects(memory, source.project, others[view].project)
                self.app.push_screen(dialog, self._merged)

        title = f"Merge {source.name} into which project?"
        self.app.push_screen(ProjectPicker(title, [*others.values()]), chosen)

    def _merged(self, done: ProjectMerge | None) -> None:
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
        Choice(project.name, project.path, View(project.id), memory)
        for project in memory.projects.list()
    ]


def choose_home(
    app: App[Any], memory: Memory, then: Callable[[int | None], None], offer_global: bool
) -> None:
    """Finds out which project a fact is for (None: all), and asks only if the view doesn't say."""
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

    app.push_screen(ProjectPicker("For which project?", choices + [GLOBAL] * offer_global), chosen)
